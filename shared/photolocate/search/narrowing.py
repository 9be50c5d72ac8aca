"""Matching more strictly as more photos are searched."""

import math
from dataclasses import replace

from photolocate.methods import Method

CHANCE_PHOTOS = 2000  # However many are searched, chance matches about as often as among this many.
CHANCE_PER_BIT = 1.75  # Each further bit that may differ multiplies chance matches by this.
PROBED_PHOTOS = 16_384  # Up to here, every probe is worth its time.


def narrowed(method: Method, photos: int) -> Method:
    """The settings for a search of so many photos, in all its shards together.

    A point shares its vote among its matches, so more of them by chance would drown the true one.
    And the farther probes seldom match, so their time is better spent on more photos.
    """
    bits = round(math.log(max(photos / CHANCE_PHOTOS, 1), CHANCE_PER_BIT))
    share = min(max(PROBED_PHOTOS / max(photos, 1), 0.5), 1)
    return replace(
        method,
        max_hamming=max(method.max_hamming - bits, 1),
        probes=max(round(method.probes * share), 1),
    )

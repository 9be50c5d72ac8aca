"""Recognition rates, and how far they could move with other queries."""

from collections.abc import Sequence

import numpy as np

from photolocate.compiled import Mask
from photolocate.inputs.source import Source

RESAMPLES = 2000


class Rates:
    """Queries are resampled within each place, since the rate gives every place the same weight.

    Every method is scored on the same resamples, so that differences are paired.
    """

    def __init__(self, queries: Sequence[Source]) -> None:
        places, random = (
            np.array([query.place or "" for query in queries]),
            np.random.default_rng(0),
        )
        self._weights, self._resampled = np.empty(len(places)), np.empty((RESAMPLES, len(places)))
        for place in (distinct := np.unique(places)):
            count = np.count_nonzero(own := places == place)
            self._weights[own] = weight = 100 / (len(distinct) * count)
            draws = random.multinomial(count, np.full(count, 1 / count), RESAMPLES)
            self._resampled[:, own] = weight * draws

    def average(self, right: Mask) -> float:
        """Equations 8 and 9, in percent. Queries without labels count as one place."""
        return float(self._weights @ right)

    def interval(self, right: Mask) -> str:
        low, high = np.percentile(self._resampled @ right, [2.5, 97.5])
        return f"{self.average(right):.1f} ({low:.1f} to {high:.1f})"

    def change(self, right: Mask, before: Mask) -> str:
        changes = self._resampled @ right - self._resampled @ before
        low, high = np.percentile(changes, [2.5, 97.5])
        return f"{self.average(right) - self.average(before):+.1f} ({low:+.1f} to {high:+.1f})"

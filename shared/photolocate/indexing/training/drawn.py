"""Drawn pictures, for a library that is too small to train on."""

import cv2
import numpy as np

from photolocate.compiled import Bytes
from photolocate.extract.describers import POINT_KINDS
from photolocate.extract.descriptors import DESCRIPTOR_SIZE
from photolocate.extract.patches import Patches, describe_patches
from photolocate.methods import Method

MIN_VECTORS = 25_000


def topped_up(sample: list[Bytes], method: Method, random: np.random.Generator) -> list[Bytes]:
    if method.features == "none":  # A vocabulary of one word, which no photo has.
        return [np.zeros((1, DESCRIPTOR_SIZE), np.uint8)]
    padded, kind = list(sample), POINT_KINDS[method.features]
    while sum(map(len, padded)) < MIN_VECTORS or len(padded) < 2:
        padded.append(kind(_drawn_picture(random), Method()).describe().descriptors)
    return padded


def drawn_patches(method: Method, random: np.random.Generator) -> Patches:
    return describe_patches(np.dstack([_drawn_picture(random)] * 3), method)


def _drawn_picture(random: np.random.Generator) -> Bytes:
    """Overlapping shapes of all sizes (a "dead leaves" image), which has a photo's statistics."""
    picture = np.zeros((300, 400), np.uint8)
    for size in np.sort(3 / random.uniform(0.02, 1, 1500))[::-1]:
        corner, shade = random.integers((400, 300)), int(random.integers(256))
        outline = corner + random.normal(0, size, (4, 2))
        cv2.fillConvexPoly(picture, outline.astype(np.int32), (shade,), cv2.LINE_AA)
    return picture

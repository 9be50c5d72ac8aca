"""Describing points: RootSIFT's 4 x 4 x 8 histogram, read from gradients pooled once a level.

Pooling first makes a descriptor sixteen look-ups, so describing the same points again as if the
photo were turned costs very little.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from photolocate.compiled import Bytes, Floats, Ints, kernel
from photolocate.extract.patches import Patches
from photolocate.extract.points import LEVEL_STEP, detect_points
from photolocate.methods import Method

DESCRIPTOR_SIZE = 128
CELL_PX = 5.0
POOLING_BLUR = 0.45 * CELL_PX / 2  # In pooled pixels, which are two of the level's.
SOFT_CONTRAST = 4.0  # Gradients above this count by their root, so one hard edge cannot dominate.

_GRID = np.array([(x, y) for y in range(4) for x in range(4)], np.float32) - np.float32(1.5)
_CELL_WEIGHTS = np.exp(-(_GRID**2).sum(axis=1) / 8)


@dataclass(frozen=True)
class LocalFeatures:
    """Described points, strongest first."""

    frames: Floats  # (n, 3): x and y in working pixels; scale in octaves
    strength: Floats  # (n,)
    descriptors: Bytes  # (n, 128)
    colour_texture: Floats | None = None  # (215,), of the whole picture, if the method needs it
    regions: Floats | None = None  # (n, 2): the centre of each point's stable region, likewise
    patches: Patches | None = None  # Likewise.


class Describer:
    """The points of one picture, ready to be described at any turn."""

    def __init__(self, working: Bytes, method: Method) -> None:
        self._points = detect_points(working, method.points)
        self._pooled = [
            np.asarray(cv2.GaussianBlur(_orientations(image), (7, 7), POOLING_BLUR), np.float32)
            for image in self._points.pyramid
        ]

    def describe(self, turn_deg: float = 0, limit: int | None = None) -> LocalFeatures:
        """The strongest `limit` points, as they would be with the picture turned clockwise."""
        points = self._points
        cos, sin = np.cos(np.radians(turn_deg)), np.sin(np.radians(turn_deg))
        rotation = np.array([[cos, -sin], [sin, cos]], np.float32)
        offsets = CELL_PX * _GRID @ rotation
        level, frames = points.level[:limit], points.frames[:limit].copy()
        frames[:, :2] = frames[:, :2] @ rotation.T
        descriptors = np.empty((len(level), DESCRIPTOR_SIZE), np.uint8)
        for number, pooled in enumerate(self._pooled):
            _describe(pooled, number, level, points.local, offsets, -turn_deg / 45 % 8, descriptors)
        return LocalFeatures(frames, points.strength[:limit], descriptors)


@kernel("float32[:, :]")
def _orientations(image: Floats) -> Floats:
    """Gradient strength along 8 directions, summed over 2 x 2 pixels: (height/2, width/2, 8).

    A gradient splits exactly into a part along an axis and a part along the nearest diagonal,
    which bins it softly without an arctangent.
    """
    height, width = (image.shape[0] - 2) // 2, (image.shape[1] - 2) // 2
    pooled = np.empty((height, width, 8), np.float32)
    gx, gy = np.empty((2, 2 * width), np.float32), np.empty((2, 2 * width), np.float32)
    sums = np.empty(2 * width, np.float32)
    zero, root2 = np.float32(0), np.float32(np.sqrt(2))
    for y in range(height):
        for r in range(2):
            up, row, down = image[2 * y + r], image[2 * y + r + 1], image[2 * y + r + 2]
            for x in range(2 * width):
                dx, dy = row[x + 2] - row[x], down[x + 1] - up[x + 1]
                gain = np.float32(1) / np.sqrt(
                    np.sqrt(dx * dx + dy * dy) + np.float32(SOFT_CONTRAST)
                )
                gx[r, x], gy[r, x] = dx * gain, dy * gain
        for quarter in range(4):
            for x in range(2 * width):
                sums[x] = max(zero, gx[0, x] - abs(gy[0, x])) + max(zero, gx[1, x] - abs(gy[1, x]))
            for x in range(width):
                pooled[y, x, 2 * quarter] = sums[2 * x] + sums[2 * x + 1]
            for x in range(2 * width):
                sums[x] = max(zero, min(gx[0, x], gy[0, x])) + max(zero, min(gx[1, x], gy[1, x]))
            for x in range(width):
                pooled[y, x, 2 * quarter + 1] = root2 * (sums[2 * x] + sums[2 * x + 1])
            for r in range(2):
                for x in range(2 * width):
                    gx[r, x] = -gx[r, x]
            gx, gy = gy, gx  # With the negation above, a quarter turn of every gradient.
    return pooled


@kernel(
    "float32[:, :, :]", "int64", "int32[:]", "float32[:, :]", "float32[:, :]", "float64",
    "out uint8[:, :]",
)  # fmt: skip
def _describe(
    pooled: Floats, number: int, level: Ints, local: Floats, offsets: Floats, shift: float,
    descriptors: Bytes,
) -> None:  # fmt: skip
    """Fill in the points of level `number`, with directions moved on by `shift` bins."""
    height, width, _ = pooled.shape
    flat, stride = pooled.reshape(-1), np.uint64(8 * width)
    whole, part, one = int(shift), np.float32(shift % 1), np.float32(1)
    cells, turned = np.empty(DESCRIPTOR_SIZE, np.float32), np.empty(DESCRIPTOR_SIZE, np.float32)
    for point in range(len(level)):
        if level[point] != number:
            continue
        size = LEVEL_STEP ** local[point, 2]
        for cell in range(16):
            x = min(max((local[point, 0] + offsets[cell, 0] * size - 1.5) / 2, 0), width - 1.001)
            y = min(max((local[point, 1] + offsets[cell, 1] * size - 1.5) / 2, 0), height - 1.001)
            right, low = np.float32(x - int(x)), np.float32(y - int(y))
            for direction in range(8):
                at, on = np.uint64(8 * (int(y) * width + int(x)) + direction), np.uint64(8)
                top = flat[at] * (one - right) + flat[at + on] * right
                bottom = flat[at + stride] * (one - right) + flat[at + stride + on] * right
                cells[8 * cell + direction] = (top + (bottom - top) * low) * _CELL_WEIGHTS[cell]
        if shift:
            for n in range(DESCRIPTOR_SIZE):
                first, second = cells[n & ~7 | (n + whole) & 7], cells[n & ~7 | (n + whole + 1) & 7]
                turned[n] = first + (second - first) * part
            cells, turned = turned, cells
        gain = np.float32(512**2) / (cells.sum() + np.float32(1e-6))
        out = descriptors[point]
        for n in range(DESCRIPTOR_SIZE):
            out[n] = np.int32(min(np.sqrt(abs(cells[n]) * gain), np.float32(255)))

"""Finding points: blobs and saddles, where |det Hessian| peaks in position and scale."""

from dataclasses import dataclass

import cv2
import numpy as np

from photolocate.compiled import Bytes, Floats, Ints, kernel

LEVELS_PER_OCTAVE = 3
LEVEL_STEP = 2 ** (1 / LEVELS_PER_OCTAVE)
SMALLEST_LEVEL_PX = 32  # A descriptor spans about 25 px of its level.
DETECTION_BLUR_PX = 1.4
BORDER_PX = 5
MIN_STRENGTH = 0.03  # Just above what rounding to 8 bits leaves in a smooth sky.


@dataclass(frozen=True)
class Points:
    """Points of one picture, strongest first, with the pyramid they were found in."""

    pyramid: list[Floats]
    level: Ints  # (n,)
    local: Floats  # (n, 3): x and y in the level's pixels; scale in levels, within half of one
    frames: Floats  # (n, 3): x and y in the first level's pixels; scale in octaves
    strength: Floats  # (n,)


def detect_points(working: Bytes, limit: int) -> Points:
    pyramid = _build_pyramid(working)
    responses = [_hessian(_blur(image)) for image in pyramid]
    nothing = np.zeros((1, 1), np.float32)
    nearby = [nothing, *(_largest_nearby(response) for response in responses), nothing]
    peaks = [_peaks(response, *nearby[n : n + 3]) for n, response in enumerate(responses)]
    found = np.concatenate([np.zeros((0, 4), np.float32), *peaks])
    best = np.argsort(-found[:, 3], kind="stable")[:limit]
    level = np.repeat(np.arange(len(peaks), dtype=np.int32), [len(p) for p in peaks])[best]
    local = np.ascontiguousarray(found[best, :3])
    sizes = np.array([image.shape[::-1] for image in pyramid], np.float32).reshape(-1, 2)
    frames = np.empty_like(local)
    frames[:, :2] = (local[:, :2] + 0.5) * sizes[:1] / sizes[level]
    frames[:, 2] = (level + local[:, 2]) / LEVELS_PER_OCTAVE
    return Points(pyramid, level, local, frames, found[best, 3])


def _build_pyramid(working: Bytes) -> list[Floats]:
    (height, width), scale = working.shape, 1.0
    pyramid: list[Floats] = []
    while min(size := (round(width * scale), round(height * scale))) >= SMALLEST_LEVEL_PX:
        if not pyramid:
            image: cv2.typing.MatLike = working
        elif len(pyramid) % LEVELS_PER_OCTAVE:
            image = cv2.resize(pyramid[-1], size)
        else:
            image = cv2.resize(pyramid[-LEVELS_PER_OCTAVE], size)
        pyramid.append(np.asarray(image, np.float32))
        scale /= LEVEL_STEP
    return pyramid


def _blur(image: Floats) -> Floats:
    return np.asarray(cv2.GaussianBlur(image, (9, 9), DETECTION_BLUR_PX), np.float32)


def _largest_nearby(response: Floats) -> Floats:
    return np.asarray(cv2.dilate(response, np.ones((3, 3), np.uint8)), np.float32)


@kernel("float32[:, :]")
def _hessian(image: Floats) -> Floats:
    height, width = image.shape
    response = np.zeros((height, width), np.float32)
    for y in range(1, height - 1):
        up, row, down, out = image[y - 1], image[y], image[y + 1], response[y]
        for x in range(width - 2):
            twice = row[x + 1] + row[x + 1]
            xy = (up[x] + down[x + 2] - up[x + 2] - down[x]) * np.float32(0.25)
            out[x + 1] = abs(
                (row[x] + row[x + 2] - twice) * (up[x + 1] + down[x + 1] - twice) - xy * xy
            )
    return response


@kernel("float32", "float32", "float32")
def _summit(before: float, peak: float, after: float) -> float:
    """Where the parabola through three samples peaks, relative to the middle one."""
    return 0.5 * (after - before) / max(2 * peak - before - after, 1e-6)


@kernel("float32[:, :]", "float32[:, :]", "float32[:, :]", "float32[:, :]")
def _peaks(response: Floats, finer: Floats, here: Floats, coarser: Floats) -> Floats:
    """Rows of x, y, scale and strength. The last three arguments are 3 x 3 running maxima."""
    height, width = response.shape
    found = np.empty((height * width // 4, 4), np.float32)
    count = 0
    for y in range(BORDER_PX, height - BORDER_PX):
        row, largest = response[y], here[y]
        below = finer[int((y + 0.5) * finer.shape[0] / height)]
        above = coarser[int((y + 0.5) * coarser.shape[0] / height)]
        for x in range(BORDER_PX, width - BORDER_PX):
            value = row[x]
            if value < max(largest[x], np.float32(MIN_STRENGTH)):
                continue
            low = below[int((x + 0.5) * len(below) / width)]
            high = above[int((x + 0.5) * len(above) / width)]
            if value < max(low, high) or count == len(found):
                continue
            found[count, 0] = x + _summit(row[x - 1], value, row[x + 1])
            found[count, 1] = y + _summit(response[y - 1, x], value, response[y + 1, x])
            found[count, 2] = _summit(low, value, high) if min(low, high) > 0 else 0.0
            found[count, 3] = value
            count += 1
    return found[:count].copy()

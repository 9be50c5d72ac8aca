"""Visual word groups and position descriptors (TIP 2015, sections V-B and V-C)."""

from dataclasses import dataclass

import numpy as np

from photolocate.compiled import Floats, Ints, Positions, kernel
from photolocate.extract.vocabulary import nearest_centres

SCALE_STEPS_PER_OCTAVE = 16
MAX_SHIFTS = 300


@dataclass(frozen=True)
class WordGroups:
    centres: Floats  # (groups, 2), in working pixels
    group: Ints  # (n,): each word's group
    positions: Positions  # (n, 3): each word's position descriptor


def group_words(frames: Floats, bandwidth_px: float) -> WordGroups:
    """Group words by where they lie, and describe each one's position in its group.

    The paper's descriptor is a quadrant and near-or-far. This one is the offset from the group's
    centre in pixels, and the point's scale, so that it can be compared across a zoom.
    """
    if not len(frames):
        return WordGroups(frames[:, :2].copy(), np.zeros(0, np.int32), frames.astype(np.int8))
    xy = np.ascontiguousarray(frames[:, :2])
    centres = mean_shift(xy, bandwidth_px)
    group = nearest_centres(xy, centres, 1)[:, 0]
    positions = np.column_stack([xy - centres[group], frames[:, 2] * SCALE_STEPS_PER_OCTAVE])
    return WordGroups(centres, group, positions.round().clip(-127, 127).astype(np.int8))


def mean_shift(xy: Floats, bandwidth_px: float) -> Floats:
    """Modes of a flat kernel (equation 2), seeded on a grid, fullest first: (groups, 2)."""
    cells = np.unique(np.round(xy / bandwidth_px).view(np.complex64))
    modes = cells.view(np.float32).reshape(-1, 2) * np.float32(bandwidth_px)
    members = _climb(xy[:, 0].copy(), xy[:, 1].copy(), bandwidth_px, modes)
    order = np.lexsort((modes[:, 1], modes[:, 0], members))[::-1]
    return _distinct(modes[order[members[order] > 0]], bandwidth_px)


@kernel("float32[:]", "float32[:]", "float32", "out float32[:, :]")
def _climb(xs: Floats, ys: Floats, bandwidth: float, modes: Floats) -> Ints:
    """Move each seed to its mode, and return how many points lie within reach of it."""
    members = np.zeros(len(modes), np.int32)
    for seed in range(len(modes)):
        for _ in range(MAX_SHIFTS):
            x, y = modes[seed, 0], modes[seed, 1]
            count = shift_x = shift_y = np.float32(0)
            for n in range(len(xs)):
                dx, dy = xs[n] - x, ys[n] - y
                inside = np.float32(dx * dx + dy * dy <= bandwidth * bandwidth)
                count += inside
                shift_x += inside * dx
                shift_y += inside * dy
            members[seed] = count
            if not count:
                break
            modes[seed, 0], modes[seed, 1] = x + shift_x / count, y + shift_y / count
            if np.hypot(shift_x, shift_y) <= 1e-3 * bandwidth * count:
                break
    return members


@kernel("float32[:, :]", "float32")
def _distinct(modes: Floats, bandwidth: float) -> Floats:
    """Drop each mode that lies within the bandwidth of an earlier one that was kept."""
    kept = np.empty_like(modes)
    count = 0
    for n in range(len(modes)):
        for other in range(count):
            if np.hypot(modes[n, 0] - kept[other, 0], modes[n, 1] - kept[other, 1]) <= bandwidth:
                break
        else:
            kept[count, 0], kept[count, 1] = modes[n, 0], modes[n, 1]
            count += 1
    return kept[:count]

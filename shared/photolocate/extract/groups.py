"""Visual word groups and position descriptors (TIP 2015, sections V-B and V-C)."""

from dataclasses import dataclass

import numpy as np

from photolocate.compiled import Floats, Ints, Positions, Words, kernel
from photolocate.extract.positions import relative_area, relative_distance, word_arrangement
from photolocate.extract.vocabulary import nearest_centres
from photolocate.methods import PAIR_RANKINGS, Method

SCALE_STEPS_PER_OCTAVE = 16
MAX_SHIFTS = 300
_BITS = {"pd": slice(0, 5), "ra": slice(0, 4), "rd": slice(4, 5)}


@dataclass(frozen=True)
class WordGroups:
    centres: Floats  # (groups, 2), in working pixels
    group: Ints  # (n,): each word's group
    positions: Positions  # (n, 3) for offsets: each word's position descriptor


def group_words(
    frames: Floats, words: Words, method: Method, regions: Floats | None = None
) -> WordGroups:
    """Group words, and describe each one's position, in the ways that the method names."""
    xy = np.ascontiguousarray(frames[:, :2])
    if method.groups == "mser":
        assert regions is not None
        centres, region = np.unique(regions, axis=0, return_inverse=True)
        group = region.astype(np.int32)
    else:
        centres, group = _nearest_modes(xy, method.bandwidth_px)
    if method.centre == "mean":
        sums = np.column_stack([np.bincount(group, axis, len(centres)) for axis in xy.T])
        sizes = np.maximum(np.bincount(group, minlength=len(centres)), 1)
        centres = (sums / sizes[:, None]).astype(np.float32)
    offsets = xy - centres[group]
    if method.ranking not in PAIR_RANKINGS:
        return WordGroups(centres, group, _offsets_and_scales(offsets, frames))
    if method.position == "wsa":
        return WordGroups(centres, group, word_arrangement(xy, words))
    bits = np.hstack([relative_area(offsets), relative_distance(offsets, group)])
    return WordGroups(centres, group, bits[:, _BITS[method.position]].copy())


def one_group(summary: Floats, words: int) -> WordGroups:
    """For comparing whole photos. In place of a centre, the group holds the photo's `summary`."""
    return WordGroups(summary[None], np.zeros(words, np.int32), np.zeros((words, 0), np.int8))


def _offsets_and_scales(offsets: Floats, frames: Floats) -> Positions:
    """The default position descriptor, which unlike the paper's can be compared across a zoom."""
    positions = np.column_stack([offsets, frames[:, 2] * SCALE_STEPS_PER_OCTAVE])
    return np.asarray(positions.round().clip(-127, 127), np.int8)


def _nearest_modes(xy: Floats, bandwidth_px: float) -> tuple[Floats, Ints]:
    """The groups' centres, and each point's group. With no bandwidth, a point is a group."""
    if not (len(xy) and bandwidth_px):
        return xy, np.arange(len(xy), dtype=np.int32)
    centres = mean_shift(xy, bandwidth_px)
    return centres, nearest_centres(xy, centres, 1)[:, 0]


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

"""Scoring matched group pairs by their position descriptors (TIP 2015, section VII)."""

from collections.abc import Sequence

import numpy as np

from photolocate.compiled import Floats, Ints, Positions, kernel
from photolocate.extract.groups import SCALE_STEPS_PER_OCTAVE, WordGroups
from photolocate.search.matches import WordMatches
from photolocate.search.segment import Segment

MAX_MATCHES = 256  # Scoring is quadratic, and a photo with more than this is beyond doubt.
ZOOM_TOLERANCE_OCTAVES = 0.8
SLACK_PX = 4.0
SLACK_PER_PX = 0.3  # Perspective moves distant words further apart than close ones.
# Words this close overlap, so they agree by chance more often than words of different groups do.
WITHIN_PAIR = 0.25
OWN_SUPPORT = 0.03
_SIDE = "int32[:]", "int32[:]", "float32[:, :]", "int8[:, :]"  # One photo's half of `_frames`.


def score_group_pairs(
    groups: WordGroups, segment: Segment, matches: WordMatches, photos: Sequence[int]
) -> Floats:
    """The evidence for some of a segment's photos from each query group: (photos, groups).

    A query group and a reference group that share a word are a matched pair. Two of a pair's words
    agree when their position descriptors differ alike in both photos, allowing for zoom; words of
    different pairs agree likewise, through the groups' centres. A word scores its weight times the
    root of the support of those that agree with it. A match of no weight is left out.
    """
    return _score_photos(
        *_frames(groups, segment, matches.points, matches.postings), matches.weights,
        matches.starts, np.array(photos, np.int32),
    )  # fmt: skip


def count_agreeing(groups: WordGroups, segment: Segment, points: Ints, postings: Ints) -> Floats:
    """How many of the other matches agree with each. Those of its own pair count for less."""
    return _score(*_frames(groups, segment, points, postings), np.ones(len(points), np.float32))[1]


def _frames(
    groups: WordGroups, segment: Segment, points: Ints, postings: Ints
) -> tuple[Ints, Ints, Floats, Positions, Ints, Ints, Floats, Positions]:
    return (
        points, groups.group, groups.centres, groups.positions,
        postings, segment.groups, segment.group_centres, segment.positions,
    )  # fmt: skip


@kernel(*_SIDE)
def _unpack(
    chosen: Ints, groups: Ints, centres: Floats, positions: Positions
) -> tuple[Ints, Floats, Floats, Floats]:
    """The chosen words' group, x, y and scale in octaves."""
    group, frames = np.empty(len(chosen), np.int32), np.empty((3, len(chosen)), np.float32)
    for n, word in enumerate(chosen):
        group[n] = groups[word]
        frames[0, n] = centres[group[n], 0] + positions[word, 0]
        frames[1, n] = centres[group[n], 1] + positions[word, 1]
        frames[2, n] = positions[word, 2] / SCALE_STEPS_PER_OCTAVE
    return group, frames[0], frames[1], frames[2]


@kernel(*_SIDE, *_SIDE, "float32[:]")
def _score(
    points: Ints, query_groups: Ints, query_centres: Floats, query_positions: Positions,
    postings: Ints, groups: Ints, centres: Floats, positions: Positions, weights: Floats,
) -> tuple[Floats, Floats]:  # fmt: skip
    """Each query group's evidence, and each match's support."""
    q_group, q_x, q_y, q_scale = _unpack(points, query_groups, query_centres, query_positions)
    r_group, r_x, r_y, r_scale = _unpack(postings, groups, centres, positions)
    zoom, stretch, voice = np.empty_like(q_x), np.empty_like(q_x), np.empty_like(q_x)
    for n in range(len(points)):
        zoom[n] = r_scale[n] - q_scale[n]
        stretch[n], voice[n] = 2 ** (zoom[n] / 4), np.sqrt(weights[n])
    evidence, supports = np.zeros(len(query_centres), np.float32), np.empty_like(q_x)
    for a in range(len(points)):
        support = np.float32(OWN_SUPPORT)
        for b in range(len(points)):
            half = stretch[a] * stretch[b]  # Each photo is zoomed halfway towards the other.
            dx, dy = (q_x[a] - q_x[b]) * half, (q_y[a] - q_y[b]) * half
            miss_x, miss_y = (r_x[a] - r_x[b]) / half - dx, (r_y[a] - r_y[b]) / half - dy
            slack = np.float32(SLACK_PX) + np.float32(SLACK_PER_PX) * np.sqrt(dx * dx + dy * dy)
            agrees = (
                (miss_x * miss_x + miss_y * miss_y < slack * slack)
                & (abs(zoom[a] - zoom[b]) < np.float32(ZOOM_TOLERANCE_OCTAVES))
                & (points[a] != points[b])
                & (postings[a] != postings[b])
            )
            same_pair = (q_group[a] == q_group[b]) & (r_group[a] == r_group[b])
            share = np.float32(WITHIN_PAIR) if same_pair else np.float32(1)
            support += np.float32(agrees) * share * voice[b]
        evidence[q_group[a]] += weights[a] * np.sqrt(support)
        supports[a] = support
    return evidence, supports


@kernel(*_SIDE, *_SIDE, "float32[:]", "int32[:]", "int32[:]")
def _score_photos(
    points: Ints, query_groups: Ints, query_centres: Floats, query_positions: Positions,
    postings: Ints, groups: Ints, centres: Floats, positions: Positions, weights: Floats,
    starts: Ints, photos: Ints,
) -> Floats:  # fmt: skip
    evidence = np.empty((len(photos), len(query_centres)), np.float32)
    for row, photo in enumerate(photos):
        own = starts[photo] + np.flatnonzero(weights[starts[photo] : starts[photo + 1]])
        if len(own) > MAX_MATCHES:
            own = own[np.argsort(-weights[own], kind="mergesort")[:MAX_MATCHES]]
        evidence[row] = _score(
            points[own], query_groups, query_centres, query_positions,
            postings[own], groups, centres, positions, weights[own],
        )[0]  # fmt: skip
    return evidence

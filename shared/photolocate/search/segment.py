"""The inverted file (TIP 2015, section VI), in immutable pieces."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from photolocate.compiled import Floats, Ints, Positions, Signatures, Words, kernel
from photolocate.extract.features import Features


@dataclass(frozen=True)
class Segment:
    """The postings of some photos of one cluster, sorted by word."""

    words: Words  # (postings,)
    signatures: Signatures  # (postings, 2)
    positions: Positions  # (postings, 3): position descriptors
    groups: Ints  # (postings,): index into the two arrays below
    group_centres: Floats  # (groups, 2), unless photos are compared whole: see `one_group`
    group_photos: Ints  # (groups,): index into `numbers`
    numbers: NDArray[np.int64]  # (photos,): their numbers in the catalogue

    @cached_property
    def word_starts(self) -> Ints:
        """The postings of word w are word_starts[w]:word_starts[w + 1]."""
        return _word_starts(self.words)


@kernel("uint16[:]")
def _word_starts(words: Words) -> Ints:
    starts = np.zeros(2**16 + 1, np.int32)
    for posting in range(len(words)):
        starts[words[posting] + 1] = posting + 1
    for word in range(2**16):
        starts[word + 1] = max(starts[word + 1], starts[word])
    return starts


def photo_segment(number: int, features: Features) -> Segment:
    """One reference as a segment of its own."""
    order, groups = np.argsort(features.words[:, 0], kind="stable"), features.groups
    return Segment(
        features.words[order, 0],
        features.signatures[order, 0],
        groups.positions[order],
        groups.group[order],
        groups.centres,
        np.zeros(len(groups.centres), np.int32),
        np.array([number], np.int64),
    )


def merge_segments(segments: Sequence[Segment]) -> Segment:
    words = np.concatenate([s.words for s in segments])
    order = np.argsort(words, kind="stable")
    groups, group_photos = [], []
    first_group = first_photo = 0
    for segment in segments:
        groups.append(segment.groups + first_group)
        group_photos.append(segment.group_photos + first_photo)
        first_group += len(segment.group_photos)
        first_photo += len(segment.numbers)
    return Segment(
        words[order],
        np.concatenate([s.signatures for s in segments]).take(order, axis=0),
        np.concatenate([s.positions for s in segments]).take(order, axis=0),
        np.concatenate(groups)[order],
        np.concatenate([s.group_centres for s in segments]),
        np.concatenate(group_photos),
        np.concatenate([s.numbers for s in segments]),
    )


def keep_photos(segment: Segment, numbers: Collection[int]) -> Segment:
    """The segment with only the photos whose catalogue numbers are given."""
    photos = np.isin(segment.numbers, list(numbers))
    groups = photos[segment.group_photos]
    postings = groups[segment.groups]
    return Segment(
        segment.words[postings],
        segment.signatures[postings],
        segment.positions[postings],
        (np.cumsum(groups, dtype=np.int32) - 1)[segment.groups[postings]],
        segment.group_centres[groups],
        (np.cumsum(photos, dtype=np.int32) - 1)[segment.group_photos[groups]],
        segment.numbers[photos],
    )

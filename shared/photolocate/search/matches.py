"""Looking a query's words up in one segment."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from photolocate.compiled import (
    Doubles,
    Floats,
    Ints,
    Mask,
    Signatures,
    Words,
    count_bits,
    kernel,
    prefetch,
)
from photolocate.extract.features import Features
from photolocate.extract.vocabulary import SIGNATURE_BITS
from photolocate.search.segment import Segment

PREFETCH_LOOKUPS = 12  # A large index is far from the cache, so ask for postings ahead of time.
HAMMING_SIGMA = 28.0
LIKENESS = np.exp(-((np.arange(SIGNATURE_BITS + 1, dtype=np.float32) / HAMMING_SIGMA) ** 2))


@dataclass(frozen=True)
class Lookups:
    """Every word that a query's points probe, sorted by word."""

    words: Words
    signatures: Signatures
    idf: Floats
    points: Ints

    @classmethod
    def of(cls, features: Features) -> Self:
        order = np.argsort(features.words.ravel(), kind="stable")
        if features.patch_groups:  # Their spare probes have no idf.
            order = order[features.idf.ravel()[order] > 0]
        return cls(
            features.words.ravel()[order],
            features.signatures.reshape(-1, 2).take(order, axis=0),
            features.idf.ravel()[order],
            (order // features.words.shape[1]).astype(np.int32),
        )


@dataclass(frozen=True)
class WordMatches:
    """Query points matched to postings. Those of photo p are starts[p]:starts[p + 1]."""

    starts: Ints
    points: Ints
    postings: Ints
    weights: Floats


def match_words(
    lookups: Lookups, segment: Segment, allowed: Mask, max_hamming: int, point_totals: Doubles
) -> WordMatches:
    """Find postings that share a word with a query point and have a similar signature.

    A match's likeness is idf x exp(-(h / 28)^2). Its weight is the likeness squared, times its
    share of the likeness of its posting, and of its point within that photo: so a row of identical
    windows counts about once. Each point's summed likeness is added to `point_totals`.
    """
    asked, count = (lookups.words, lookups.signatures), 4096 + 32 * len(allowed)
    found = np.empty((0, 3), np.int32)
    while count > len(found):
        found = np.empty((count, 3), np.int32)
        count = _scan(*asked, segment.words, segment.signatures, max_hamming, found)
    matches = _weigh(
        found[:count], lookups.idf, lookups.points, segment.groups, segment.group_photos,
        allowed, point_totals,
    )  # fmt: skip
    return WordMatches(*matches)


@kernel("uint16[:]", "uint16[:]")
def _first_postings(words: Words, asked: Words) -> NDArray[np.uint32]:
    """Like `np.searchsorted`, with the searches in step so that their cache misses overlap."""
    firsts, size = np.zeros(len(asked), np.uint32), len(words)
    while size:
        step = np.uint32((size + 1) // 2)
        ahead = words[step - 1 :]
        for n in range(len(asked)):
            firsts[n] += step * np.uint32(ahead[firsts[n]] < asked[n])
        size //= 2
    return firsts


@kernel(
    "uint16[:]", "uint64[:, :]", "uint16[:]", "uint64[:, :]", "int64", "out int32[:, :]"
)  # fmt: skip
def _scan(
    asked: Words, asked_signatures: Signatures, words: Words, signatures: Signatures,
    max_hamming: int, found: Ints,
) -> int:  # fmt: skip
    """Count all matches. Write those that fit, by posting, as (lookup, posting, distance)."""
    firsts, halves = _first_postings(words, asked), signatures.reshape(-1)
    last = np.uint64(max(len(asked) - 1, 0))
    count, first, one = 0, np.uint64(0), np.uint64(1)
    while first < np.uint64(len(asked)):
        word, end = asked[first], first
        while end < np.uint64(len(asked)) and asked[end] == word:
            soon = firsts[min(end + np.uint64(PREFETCH_LOOKUPS), last)]
            prefetch(words, soon)
            for line in range(3):
                prefetch(halves, 2 * soon + 8 * line)
            end += one
        posting = np.uint64(firsts[first])
        while posting < np.uint64(len(words)) and words[posting] == word:
            low, high, n = halves[posting + posting], halves[posting + posting + one], first
            while n < end:
                hamming = count_bits(asked_signatures[n, 0] ^ low)
                hamming += count_bits(asked_signatures[n, 1] ^ high)
                if hamming < max_hamming:
                    if count < len(found):
                        found[count, 0], found[count, 1], found[count, 2] = n, posting, hamming
                    count += 1
                n += one
            posting += one
        first = end
    return count


@kernel("int32[:, :]")
def _posting_shares(found: Ints) -> Floats:
    """Each match's share of its posting's likeness. One word's matches share an idf."""
    shares = np.empty(len(found), np.float32)
    first = 0
    while first < len(found):
        total, end = np.float32(0), first
        while end < len(found) and found[end, 1] == found[first, 1]:
            total += LIKENESS[found[end, 2]]
            end += 1
        for match in range(first, end):
            shares[match] = LIKENESS[found[match, 2]] / total
        first = end
    return shares


@kernel(
    "int32[:, :]", "float32[:]", "int32[:]", "int32[:]", "int32[:]", "boolean[:]", "out float64[:]"
)  # fmt: skip
def _weigh(
    found: Ints, idf: Floats, asking: Ints, groups: Ints, group_photos: Ints, allowed: Mask,
    point_totals: Doubles,
) -> tuple[Ints, Ints, Ints, Floats]:  # fmt: skip
    """Sort the allowed photos' matches by photo, and share out their likeness."""
    owners, starts = np.empty(len(found), np.int32), np.zeros(len(allowed) + 1, np.int32)
    for match in range(len(found)):
        owners[match] = group_photos[groups[found[match, 1]]]
    for owner in owners:
        starts[owner + 1] += allowed[owner]
    for photo in range(len(allowed)):
        starts[photo + 1] += starts[photo]
    free, count, shares = starts.copy(), starts[-1], _posting_shares(found)
    points, postings = np.empty(count, np.int32), np.empty(count, np.int32)
    likeness, weights = np.empty(count, np.float32), np.empty(count, np.float32)
    for match, owner in enumerate(owners):
        if allowed[owner]:
            at, lookup = free[owner], found[match, 0]
            free[owner] += 1
            points[at], postings[at] = asking[lookup], found[match, 1]
            likeness[at], weights[at] = idf[lookup] * LIKENESS[found[match, 2]], shares[match]
    of_point = np.zeros(len(point_totals), np.float32)
    for photo in range(len(allowed)):
        first, end = starts[photo], starts[photo + 1]
        for at in range(first, end):
            of_point[points[at]] += likeness[at]
            point_totals[points[at]] += likeness[at]
        for at in range(first, end):
            weights[at] *= likeness[at] ** 3 / of_point[points[at]]
        for at in range(first, end):
            of_point[points[at]] = 0
    return starts, points, postings, weights

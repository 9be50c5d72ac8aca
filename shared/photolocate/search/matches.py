"""Looking a query's words up in one segment."""

from dataclasses import dataclass
from typing import Self

import numpy as np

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

PREFETCH_LOOKUPS = 6  # A large index is far from the cache, so ask for postings ahead of time.
LINE_HALVES = 8  # Halves of a signature in a cache line.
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
    def of(cls, features: Features, probes: int) -> Self:
        """With each point's nearest `probes`."""
        order = np.argsort(features.words.ravel(), kind="stable")
        if probes < features.words.shape[1]:
            order = order[order % features.words.shape[1] < probes]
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
        count = _scan(*asked, segment.word_starts, segment.signatures, max_hamming, found)
    shares = _posting_shares(found[:count], lookups.words, segment.word_starts)
    matches = _weigh(
        found[:count], shares, lookups.idf, lookups.points, segment.groups, segment.group_photos,
        allowed, point_totals,
    )  # fmt: skip
    return WordMatches(*matches)


@kernel("uint16[:]", "uint64[:, :]", "int32[:]", "uint64[:, :]", "int64", "out int32[:, :]")
def _scan(
    asked: Words, asked_signatures: Signatures, starts: Ints, signatures: Signatures,
    max_hamming: int, found: Ints,
) -> int:  # fmt: skip
    """Count all matches. Write those that fit, by lookup, as (lookup, posting, distance)."""
    halves, count, last = signatures.reshape(-1), 0, len(asked) - 1
    for n in range(len(asked)):
        prefetch(starts, asked[min(n + 2 * PREFETCH_LOOKUPS, last)])
        soon = asked[min(n + PREFETCH_LOOKUPS, last)]
        for half in range(2 * starts[soon], 2 * starts[soon + 1] + LINE_HALVES - 1, LINE_HALVES):
            prefetch(halves, half)
        low, high = asked_signatures[n, 0], asked_signatures[n, 1]
        for posting in range(np.uint64(starts[asked[n]]), np.uint64(starts[asked[n] + 1])):
            hamming = count_bits(signatures[posting, 0] ^ low)
            hamming += count_bits(signatures[posting, 1] ^ high)
            if hamming < max_hamming:
                if count < len(found):
                    found[count, 0], found[count, 1], found[count, 2] = n, posting, hamming
                count += 1
    return count


@kernel("int32[:, :]", "uint16[:]", "int32[:]")
def _posting_shares(found: Ints, asked: Words, starts: Ints) -> Floats:
    """Each match's share of its posting's likeness. One word's matches share an idf."""
    places, longest = np.empty(len(found), np.int32), 0  # Each posting's, among its word's.
    for match in range(len(found)):
        places[match] = found[match, 1] - starts[asked[found[match, 0]]]
        longest = max(longest, places[match] + 1)
    shares, totals, first = np.empty(len(found), np.float32), np.zeros(longest, np.float32), 0
    while first < len(found):
        word, end = asked[found[first, 0]], first
        while end < len(found) and asked[found[end, 0]] == word:
            totals[places[end]] += LIKENESS[found[end, 2]]
            end += 1
        for match in range(first, end):
            shares[match] = LIKENESS[found[match, 2]] / totals[places[match]]
        for match in range(first, end):
            totals[places[match]] = 0
        first = end
    return shares


@kernel(
    "int32[:, :]", "float32[:]", "float32[:]", "int32[:]", "int32[:]", "int32[:]",
    "boolean[:]", "out float64[:]",
)  # fmt: skip
def _weigh(
    found: Ints, shares: Floats, idf: Floats, asking: Ints, groups: Ints, group_photos: Ints,
    allowed: Mask, point_totals: Doubles,
) -> tuple[Ints, Ints, Ints, Floats]:  # fmt: skip
    """Sort the allowed photos' matches by photo, and share out their likeness."""
    owners, starts = np.empty(len(found), np.int32), np.zeros(len(allowed) + 1, np.int32)
    for match in range(len(found)):
        owners[match] = group_photos[groups[found[match, 1]]]
    for owner in owners:
        starts[owner + 1] += allowed[owner]
    for photo in range(len(allowed)):
        starts[photo + 1] += starts[photo]
    free, count = starts.copy(), starts[-1]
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

"""Looking a query's words up in one segment."""

from dataclasses import dataclass
from typing import Any, Self

import numba
import numpy as np
from numba.extending import intrinsic

from photolocate.compiled import Doubles, Floats, Ints, Mask, Signatures, Words, kernel
from photolocate.extract.features import Features
from photolocate.extract.vocabulary import SIGNATURE_BITS
from photolocate.search.segment import Segment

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
    capacity = 4096 + 32 * len(allowed)
    while True:
        found, values = np.empty((capacity, 3), np.int32), np.empty((capacity, 2), np.float32)
        count = _scan(
            lookups.words, lookups.signatures, lookups.idf, lookups.points,
            segment.words, segment.signatures, segment.groups, segment.group_photos,
            allowed, max_hamming, found, values,
        )  # fmt: skip
        if count <= capacity:
            return WordMatches(*_by_photo(found[:count], values, len(allowed), point_totals))
        capacity = count


@intrinsic  # type: ignore[untyped-decorator]
def _count_bits(_context: Any, _value: Any) -> Any:
    return numba.int64(numba.uint64), lambda _c, builder, _s, values: builder.ctpop(values[0])


@kernel("uint16[:]", "int64", "uint16")
def _first_posting(words: Words, start: int, word: int) -> int:
    """The first index from `start` whose word is at least `word`, found by galloping."""
    step = 16
    while start + step < len(words) and words[start + step] < word:
        start += step
        step *= 2
    while step > 1:
        step //= 2
        start += step * (words[min(start + step, len(words) - 1)] < word)
    return min(start + (words[min(start, len(words) - 1)] < word), len(words))


@kernel(
    "uint16[:]", "uint64[:, :]", "float32[:]", "int32[:]",
    "uint16[:]", "uint64[:, :]", "int32[:]", "int32[:]",
    "boolean[:]", "int64", "out int32[:, :]", "out float32[:, :]",
)  # fmt: skip
def _scan(
    asked: Words, asked_signatures: Signatures, idf: Floats, points: Ints,
    words: Words, signatures: Signatures, groups: Ints, group_photos: Ints,
    allowed: Mask, max_hamming: int, found: Ints, values: Floats,
) -> int:  # fmt: skip
    """Write (photo, point, posting) and (likeness, share of the posting), and count them all."""
    count = first = posting = 0
    while first < len(asked) and posting < len(words):
        word, end = asked[first], first + 1
        while end < len(asked) and asked[end] == word:
            end += 1
        posting = _first_posting(words, posting, word)
        while posting < len(words) and words[posting] == word:
            start, total = count, 0.0
            for n in range(first, end):
                hamming = _count_bits(asked_signatures[n, 0] ^ signatures[posting, 0])
                hamming += _count_bits(asked_signatures[n, 1] ^ signatures[posting, 1])
                if hamming >= max_hamming:
                    continue
                photo = group_photos[groups[posting]]
                if not allowed[photo]:
                    break
                if count < len(found):
                    found[count, 0], found[count, 1], found[count, 2] = photo, points[n], posting
                    values[count, 0] = idf[n] * LIKENESS[hamming]
                    total += values[count, 0]
                count += 1
            for match in range(start, min(count, len(found))):
                values[match, 1] = values[match, 0] / total
            posting += 1
        first = end
    return count


@kernel("int32[:, :]", "float32[:, :]", "int64", "out float64[:]")
def _by_photo(
    found: Ints, values: Floats, photos: int, point_totals: Doubles
) -> tuple[Ints, Ints, Ints, Floats]:
    starts = np.zeros(photos + 1, np.int32)
    for match in range(len(found)):
        starts[found[match, 0] + 1] += 1
    for photo in range(photos):
        starts[photo + 1] += starts[photo]
    free = starts.copy()
    points, postings = np.empty(len(found), np.int32), np.empty(len(found), np.int32)
    likeness, weights = np.empty(len(found), np.float32), np.empty(len(found), np.float32)
    for match in range(len(found)):
        at = free[found[match, 0]]
        free[found[match, 0]] += 1
        points[at], postings[at] = found[match, 1], found[match, 2]
        likeness[at], weights[at] = values[match, 0], values[match, 0] ** 3 * values[match, 1]
    in_photo = np.zeros(len(point_totals), np.float32)
    for photo in range(photos):
        for at in range(starts[photo], starts[photo + 1]):
            in_photo[points[at]] += likeness[at]
            point_totals[points[at]] += likeness[at]
        for at in range(starts[photo], starts[photo + 1]):
            weights[at] /= in_photo[points[at]]
        for at in range(starts[photo], starts[photo + 1]):
            in_photo[points[at]] = 0
    return starts, points, postings, weights

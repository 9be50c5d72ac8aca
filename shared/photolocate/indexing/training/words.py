"""Training a vocabulary, and its words' inverse frequencies."""

import logging
from collections.abc import Sequence, Sized

import numpy as np

from photolocate.compiled import Doubles, Floats, Ints, Words
from photolocate.extract.vocabulary import SIGNATURE_BITS, Vocabulary, nearest_centres
from photolocate.indexing.training.fitting import k_means
from photolocate.methods import Method
from photolocate.parallel import parallel_map

PATCH_WORDS = 256  # With more, each photo gets words of its own, as its patches are so alike.
_log = logging.getLogger(__name__)


def vocabulary_size(points: float, method: Method) -> int:
    room = 2**16 - PATCH_WORDS * method.is_learned  # A posting's word has 16 bits.
    words = max(1, int(min(points / method.points_per_word, method.max_words, room)))
    if method.features == "sift" and words < method.max_words:
        _log.warning(
            f"The library is too small for {method.name}'s {method.max_words:,} words, "
            f"so its vocabulary has {words:,}."
        )
    return words


def train_vocabulary(
    vectors: Floats, words: int, method: Method, random: np.random.Generator, jobs: int | None
) -> tuple[Vocabulary, Ints]:
    """A tree of at most `words` words, and the word of each vector."""
    branches = k_means(vectors, int(np.sqrt(words)), 8)
    chunks = np.array_split(vectors, 1 + len(vectors) // 4096)
    nearest = parallel_map(lambda chunk: nearest_centres(chunk, branches, 1)[:, 0], chunks, jobs)
    branch = np.concatenate(list(nearest))
    members = [np.flatnonzero(branch == number) for number in np.unique(branch)]
    spare = (words - len(members)) / len(vectors)  # Each branch has one word, and a share of these.
    sizes = np.array([1 + int(spare * len(rows)) for rows in members])
    if method.features == "sift":  # The papers give an exact number.
        sizes[np.argsort(-sizes, kind="stable")[: words - sizes.sum()]] += 1

    def split(number: int) -> tuple[Floats, Ints]:
        own = vectors[members[number]]
        leaves = k_means(own, int(sizes[number]), 4)
        return leaves, nearest_centres(own, leaves, 1)[:, 0]

    leaves, assigned, starts = [], np.empty(len(vectors), np.int32), [0]
    splits = parallel_map(split, range(len(members)), jobs)
    for rows, (centres, leaf) in zip(members, splits, strict=True):
        assigned[rows] = starts[-1] + leaf
        starts.append(starts[-1] + len(centres))
        leaves.append(centres)
    centres = np.concatenate(leaves)
    axes = vectors.shape[1]
    bases = np.linalg.qr(random.normal(size=(SIGNATURE_BITS // axes, axes, axes)))
    rotation = np.hstack(list(bases.Q)).astype(np.float32)
    vocabulary = Vocabulary(
        branches=branches[np.unique(branch)],
        starts=np.array(starts, np.int32),
        centres=centres,
        half_norms=(centres**2).sum(axis=1) / 2,
        rotation=rotation,
        thresholds=centres @ rotation,
    )
    return vocabulary, assigned


def inverse_frequencies(photos: Sequence[Words], count: int) -> Floats:
    """Equation 1's log(N / n), from each photo's words. A word in none counts as if in one."""
    return np.log(max(len(photos), 1) / np.maximum(_holding(photos, count), 1)).astype(np.float32)


def smoothed_idf(words: Ints, described: Sequence[Sized], count: int) -> Floats:
    """The same, smoothed so that it stays positive in a library of one photo.

    `words` are those of all the `described` photos' vectors, in order.
    """
    photos = np.split(words, np.cumsum([len(photo) for photo in described[:-1]], dtype=np.intp))
    idf = np.log1p(len(photos) / (1 + _holding(photos, count)))
    return np.asarray(idf / idf.mean(), np.float32)


def _holding(photos: Sequence[Words | Ints], count: int) -> Doubles:
    """How many photos have each word."""
    holding = np.zeros(count)
    for words in photos:
        holding[words] += 1  # A repeated index counts once.
    return holding

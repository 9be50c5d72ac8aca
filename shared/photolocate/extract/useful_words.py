"""Choosing useful visual words (TIP 2015, section V-A)."""

import numpy as np

from photolocate.compiled import Floats, Ints, Words

MAX_REPEATS = 8  # Bricks and windows repeat one word; more copies add work and no evidence.
STRENGTH_POWER = 0.25  # Faint points are the first to be lost in another photo.


def useful_words(words: Words, strength: Floats, idf: Floats, limit: int) -> Ints:
    """Indices of the `limit` most useful points. The inputs come strongest first.

    The paper keeps words whose tf-idf passes a threshold, which favours repeats. Here a point is
    worth its word's idf, weighed by how clearly it was seen.
    """
    by_word = np.argsort(words, kind="stable")
    ordered = words[by_word]
    allowed = np.ones(len(words), np.bool_)
    allowed[MAX_REPEATS:] = ordered[MAX_REPEATS:] != ordered[:-MAX_REPEATS]
    points = by_word[allowed]
    worth = idf[words[points]] * strength[points] ** STRENGTH_POWER
    return points[np.argsort(-worth, kind="stable")[:limit]].astype(np.int32)


def tf_idf(words: Words, idf: Floats) -> Floats:
    """Equation 1, for each point's word: its share of the photo's points, times log(N / n)."""
    _, word, counts = np.unique(words, return_inverse=True, return_counts=True)
    return np.asarray(counts[word] / max(len(words), 1) * idf[words], np.float32)

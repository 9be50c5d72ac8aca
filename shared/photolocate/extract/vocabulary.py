"""Turning descriptors into visual words, each with a signature of where in the word it fell."""

from dataclasses import dataclass

import numpy as np

from photolocate.compiled import Bytes, Floats, Ints, Signatures, Words, kernel

DIMENSIONS = 64  # As accurate as all 128 of a descriptor, at half the cost.
SIGNATURE_BITS = 128


@dataclass(frozen=True)
class Projection:
    """A learned affine map onto the unit sphere."""

    matrix: Floats  # (inputs, outputs)
    bias: Floats  # (outputs,)

    def __call__(self, rows: Floats | Bytes) -> Floats:
        projected: Floats = np.asarray(rows, np.float32) @ self.matrix
        _to_sphere(projected, self.bias)
        return projected


@dataclass(frozen=True)
class Vocabulary:
    """A two-level tree of k-means centres. The words of branch b are starts[b]:starts[b + 1]."""

    branches: Floats  # (branches, dimensions)
    starts: Ints  # (branches + 1,)
    centres: Floats  # (words, 64 or 128)
    half_norms: Floats  # (words,): half the squared length of each centre
    rotation: Floats  # (dimensions, 128)
    thresholds: Floats  # (words, 128): centres @ rotation

    def nearest_words(self, vectors: Floats, probes: int) -> Words:
        """Each vector's `probes` nearest words in its few nearest branches, nearest first."""
        branches = nearest_centres(vectors, self.branches, 2 if probes <= 2 else 3)
        return _nearest_words(vectors, branches, self.starts, self.centres, self.half_norms, probes)

    def signatures(self, vectors: Floats, words: Words) -> Signatures:
        """Signs of the rotated residual from each word (Hamming embedding): (n, probes, 2)."""
        return _signatures(vectors @ self.rotation, words, self.thresholds)


def nearest_centres(vectors: Floats, centres: Floats, count: int) -> Ints:
    """Indices of each vector's nearest centres, nearest first: (n, count)."""
    return _nearest_centres(centres @ vectors.T, centres, min(count, len(centres)))


@kernel("out float32[:, :]", "float32[:]")
def _to_sphere(rows: Floats, bias: Floats) -> None:
    for row in rows:
        squares = np.float32(0)
        for axis in range(len(row)):
            row[axis] += bias[axis]
            squares += row[axis] * row[axis]
        row *= np.float32(1) / (np.sqrt(squares) + np.float32(1e-12))


@kernel("out float32[:, :]", "float32[:, :]", "int64")
def _nearest_centres(products: Floats, centres: Floats, count: int) -> Ints:
    """Each centre sinks through the ranks of all the vectors at once, with no branches."""
    best = np.full((count, products.shape[1]), -1e30, np.float32)
    nearest, sinking = np.zeros(best.shape, np.int32), np.empty(best.shape[1], np.int32)
    for centre in range(len(centres)):
        closeness, sinking[:] = products[centre], centre
        closeness -= np.float32(0.5) * (centres[centre] ** 2).sum()
        for rank in range(count):
            kept, kept_centres = best[rank], nearest[rank]
            for n in range(len(kept)):
                new, old, mine, theirs = closeness[n], kept[n], sinking[n], kept_centres[n]
                kept[n], closeness[n] = max(new, old), min(new, old)
                kept_centres[n], sinking[n] = (mine, theirs) if new > old else (theirs, mine)
    return np.ascontiguousarray(nearest.T)


@kernel("float32[:, :]", "int32[:, :]", "int32[:]", "float32[:, :]", "float32[:]", "int64")
def _nearest_words(
    vectors: Floats, branches: Ints, starts: Ints, centres: Floats, half_norms: Floats, probes: int
) -> Words:
    words = np.zeros((len(vectors), probes), np.uint16)
    best = np.full((len(vectors), probes), -1e9, np.float32)
    visits = branches.reshape(-1)
    # Branch by branch, so that a branch's centres are fetched from memory once.
    for visit in np.argsort(visits, kind="mergesort"):
        point, branch = visit // branches.shape[1], visits[visit]
        vector, kept, kept_words = vectors[point], best[point], words[point]
        for word in range(np.uint32(starts[branch]), np.uint32(starts[branch + 1])):
            closeness = -half_norms[word]
            for axis in range(DIMENSIONS):
                closeness += vector[axis] * centres[word, axis]
            if len(vector) > DIMENSIONS:  # Raw SIFT. A fixed length compiles to faster code.
                for axis in range(DIMENSIONS, 2 * DIMENSIONS):
                    closeness += vector[axis] * centres[word, axis]
            rank = probes - 1
            if closeness > kept[rank]:
                while rank and kept[rank - 1] < closeness:
                    kept[rank], kept_words[rank] = kept[rank - 1], kept_words[rank - 1]
                    rank -= 1
                kept[rank], kept_words[rank] = closeness, word
    return words


@kernel("float32[:, :]", "uint16[:, :]", "float32[:, :]")
def _signatures(rotated: Floats, words: Words, thresholds: Floats) -> Signatures:
    signatures = np.empty((*words.shape, SIGNATURE_BITS // 64), np.uint64)
    for point in range(len(words)):
        for probe in range(words.shape[1]):
            for half in range(SIGNATURE_BITS // 64):
                values = rotated[point, 64 * half :]
                limits = thresholds[words[point, probe], 64 * half :]
                bits = np.uint64(0)
                for bit in range(64):
                    bits |= np.uint64(values[bit] > limits[bit]) << np.uint64(bit)
                signatures[point, probe, half] = bits
    return signatures

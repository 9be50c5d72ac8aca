"""Training codebooks on a sample of a library's own photos."""

import logging
from collections.abc import Iterable, Sequence, Sized
from itertools import chain, islice

import cv2
import faiss
import numpy as np
from numpy.typing import ArrayLike

from photolocate.compiled import Bytes, Floats, Ints, Words
from photolocate.extract.describers import POINT_KINDS
from photolocate.extract.descriptors import DESCRIPTOR_SIZE, LocalFeatures
from photolocate.extract.features import Codebooks, LearnedCodebooks
from photolocate.extract.global_feature import aggregate
from photolocate.extract.patches import Patches, describe_patches
from photolocate.extract.vocabulary import (
    DIMENSIONS,
    SIGNATURE_BITS,
    Projection,
    Vocabulary,
    nearest_centres,
)
from photolocate.methods import Method
from photolocate.parallel import parallel_map
from photolocate.selection.clusters import cluster_count

_log = logging.getLogger(__name__)

MIN_DEVIATION = 1e-4  # For a number that is the same in every photo.
MAX_VECTORS = 800_000
MIN_VECTORS = 25_000  # A smaller sample is topped up with drawn pictures.
PROJECTION_SAMPLE = 20_000
WHITENING = 0.25
GLOBAL_CENTRES = 128
FEW_GLOBAL_CENTRES = 32  # For a library that will be searched whole until it next retrains.
GLOBAL_DIMENSIONS = 128
GLOBAL_PROJECTION_SAMPLE = 3000
# One photo's patches are so alike that a finer vocabulary gives each photo words of its own.
PATCH_WORDS = 256
PATCHES_PER_WORD = 300
PATCH_DIMENSIONS = 128
PATCH_WHITENING = 0.5


def train_codebooks(
    sample: Sequence[LocalFeatures],
    others: Iterable[LocalFeatures],
    photos: int,
    method: Method,
    jobs: int | None,
) -> Codebooks:
    """Train for a library of `photos`, from the features of a random `sample` of them.

    Only the clusters learn from the `others`.
    """
    random = np.random.default_rng(0)
    own = [local.descriptors for local in sample]
    padded = _topped_up(own, method, random)
    each = MAX_VECTORS // len(padded)
    chosen = [photo[random.permutation(len(photo))[:each]] for photo in padded]
    few = np.concatenate([photo[: 1 + PROJECTION_SAMPLE // len(own or padded)] for photo in chosen])
    if method.features == "hessian":
        projection = _principal_axes(few.astype(np.float32), DIMENSIONS)
    else:
        projection = _standardising(np.zeros(few.shape[1]), np.ones(few.shape[1]))
    vectors = np.concatenate([projection(photo) for photo in chosen])
    points = max(photos * sum(map(len, own)) / max(len(own), 1), len(vectors))
    words = _vocabulary_size(points, method)
    vocabulary, assigned = _train_vocabulary(vectors, words, method, random, jobs)
    del vectors
    if method.useful == "best":
        idf = _smoothed_idf(assigned, chosen, len(vocabulary.centres))
    else:
        found = parallel_map(lambda p: vocabulary.nearest_words(projection(p), 1), own, jobs)
        idf = inverse_frequencies(list(found), len(vocabulary.centres))

    if method.global_feature == "vlad":
        selective = 2 * photos > method.candidates or method.selected
        centres = _k_means(projection(few), GLOBAL_CENTRES if selective else FEW_GLOBAL_CENTRES, 8)
        described = chain(padded, (local.descriptors for local in others))
        aggregated = (aggregate(projection(photo), centres) for photo in described)
        first = np.array(list(islice(aggregated, GLOBAL_PROJECTION_SAMPLE)))
        to_global = _principal_axes(first, GLOBAL_DIMENSIONS)
        real = np.delete(first, slice(max(len(own), 1), len(padded)), axis=0)
        features = np.concatenate([to_global(real), *(to_global(row[None]) for row in aggregated)])
    elif method.is_learned:
        # The sample is empty if its photos were all removed meanwhile.
        patches = [p.patches for p in sample if p.patches] or [_drawn_patches(method, random)]
        every = chain(patches, (p.patches for p in others if p.patches))
        tokens, centres = np.array([p.class_token for p in every]), np.zeros((0, 0), np.float32)
        to_global = _principal_axes(tokens, GLOBAL_DIMENSIONS)
        features = to_global(tokens)
    else:
        rows = np.array([p.colour_texture for p in chain(sample, others)] or np.zeros((1, 215)))
        centres = np.zeros((0, 0), np.float32)
        to_global = _standardising(rows.mean(axis=0), rows.std(axis=0) + MIN_DEVIATION)
        features = to_global(rows.astype(np.float32))
    clusters = _k_means(features, cluster_count(photos, method), 15, spherical=True)
    if method.is_learned:
        to_patch, tree, patch_idf = _train_patch_words(patches, method, random, jobs)
        learned, idf = (to_patch, tree), np.concatenate([idf, patch_idf])
        return LearnedCodebooks(projection, vocabulary, idf, centres, to_global, clusters, *learned)
    return Codebooks(projection, vocabulary, idf, centres, to_global, clusters)


def _train_patch_words(
    sample: Sequence[Patches], method: Method, random: np.random.Generator, jobs: int | None
) -> tuple[Projection, Vocabulary, Floats]:
    each = 1 + PROJECTION_SAMPLE // len(sample)
    few = np.concatenate([random.permutation(photo.tokens)[:each] for photo in sample])
    projection = _principal_axes(few.astype(np.float32), PATCH_DIMENSIONS, PATCH_WHITENING)
    vectors = [projection(photo.tokens.astype(np.float32)) for photo in sample]
    words = min(1 + sum(map(len, vectors)) // PATCHES_PER_WORD, PATCH_WORDS)
    vocabulary, assigned = _train_vocabulary(np.concatenate(vectors), words, method, random, jobs)
    return projection, vocabulary, _smoothed_idf(assigned, vectors, len(vocabulary.centres))


def inverse_frequencies(photos: Sequence[Words], count: int) -> Floats:
    """Equation 1's log(N / n), from each photo's words. A word in none counts as if in one."""
    holding = np.zeros(count)
    for words in photos:
        holding[np.unique(words)] += 1
    return np.log(max(len(photos), 1) / np.maximum(holding, 1)).astype(np.float32)


def _topped_up(sample: list[Bytes], method: Method, random: np.random.Generator) -> list[Bytes]:
    if method.features == "none":  # A vocabulary of one word, which no photo has.
        return [np.zeros((1, DESCRIPTOR_SIZE), np.uint8)]
    padded, kind = list(sample), POINT_KINDS[method.features]
    while sum(map(len, padded)) < MIN_VECTORS or len(padded) < 2:
        padded.append(kind(_drawn_picture(random), Method()).describe().descriptors)
    return padded


def _vocabulary_size(points: float, method: Method) -> int:
    room = 2**16 - PATCH_WORDS * method.is_learned  # A posting's word has 16 bits.
    words = max(1, int(min(points / method.points_per_word, method.max_words, room)))
    if method.features == "sift" and words < method.max_words:
        _log.warning(
            f"The library is too small for {method.name}'s {method.max_words:,} words, "
            f"so its vocabulary has {words:,}."
        )
    return words


def _standardising(mean: ArrayLike, deviation: ArrayLike) -> Projection:
    scale = 1 / np.asarray(deviation, np.float32)
    return Projection(np.diag(scale), np.asarray(-scale * np.asarray(mean), np.float32))


def _drawn_picture(random: np.random.Generator) -> Bytes:
    """Overlapping shapes of all sizes (a "dead leaves" image), which has a photo's statistics."""
    picture = np.zeros((300, 400), np.uint8)
    for size in np.sort(3 / random.uniform(0.02, 1, 1500))[::-1]:
        corner, shade = random.integers((400, 300)), int(random.integers(256))
        outline = corner + random.normal(0, size, (4, 2))
        cv2.fillConvexPoly(picture, outline.astype(np.int32), (shade,), cv2.LINE_AA)
    return picture


def _drawn_patches(method: Method, random: np.random.Generator) -> Patches:
    return describe_patches(np.dstack([_drawn_picture(random)] * 3), method)


def _principal_axes(rows: Floats, count: int, whitening: float = WHITENING) -> Projection:
    """PCA with partial whitening."""
    mean = rows.mean(axis=0)
    centred = rows - mean
    if len(rows) < rows.shape[1]:  # The same axes, from the smaller of the two products.
        values, mixtures = np.linalg.eigh(centred @ centred.T)
        axes = centred.T @ mixtures[:, -count:]
        axes /= np.linalg.norm(axes, axis=0) + 1e-3
    else:
        values, axes = np.linalg.eigh(centred.T @ centred)
    variance = np.maximum(values[-count:], 0) / (values[-1] + 1e-12)
    matrix = np.ascontiguousarray(axes[:, -count:] / (variance + 1e-3) ** whitening, np.float32)
    return Projection(matrix, -mean @ matrix)


def _k_means(vectors: Floats, count: int, rounds: int, spherical: bool = False) -> Floats:
    faiss.omp_set_num_threads(1)  # For this thread only.
    model = faiss.Kmeans(
        vectors.shape[1],
        min(count, len(vectors)),
        niter=rounds,
        spherical=spherical,
        min_points_per_centroid=1,
        max_points_per_centroid=200,
    )
    model.train(vectors)
    return np.asarray(model.centroids, np.float32)


def _train_vocabulary(
    vectors: Floats, words: int, method: Method, random: np.random.Generator, jobs: int | None
) -> tuple[Vocabulary, Ints]:
    """A tree of at most `words` words, and the word of each vector."""
    branches = _k_means(vectors, int(np.sqrt(words)), 8)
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
        leaves = _k_means(own, int(sizes[number]), 4)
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


def _smoothed_idf(words: Ints, described: Sequence[Sized], count: int) -> Floats:
    """Equation 1's log(N / n), smoothed so that it stays positive in a library of one photo."""
    owners = np.repeat(np.arange(len(described), dtype=np.int32), list(map(len, described)))
    photos = int(owners[-1]) + 1
    pairs = np.unique(words.astype(np.int64) * photos + owners)
    idf = np.log1p(photos / (1 + np.bincount(pairs // photos, minlength=count)))
    return np.asarray(idf / idf.mean(), np.float32)

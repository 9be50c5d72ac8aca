"""Training codebooks on a sample of a library's own photos."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice

import cv2
import faiss
import numpy as np
from numpy.typing import NDArray

from photolocate.compiled import Bytes, Floats, Ints
from photolocate.extract.descriptors import Describer
from photolocate.extract.features import Codebooks
from photolocate.extract.global_feature import aggregate
from photolocate.extract.vocabulary import (
    DIMENSIONS,
    SIGNATURE_BITS,
    Projection,
    Vocabulary,
    nearest_centres,
)
from photolocate.methods import Method
from photolocate.parallel import parallel_map

POINTS_PER_WORD = 40  # Accuracy is level from 20 to 100; fewer words make longer posting lists.
MAX_VECTORS = 800_000
MIN_VECTORS = 25_000  # A smaller sample is topped up with drawn pictures.
PROJECTION_SAMPLE = 20_000
WHITENING = 0.25
GLOBAL_CENTRES = 128
FEW_GLOBAL_CENTRES = 32  # For a library that will be searched whole until it next retrains.
GLOBAL_DIMENSIONS = 128
GLOBAL_PROJECTION_SAMPLE = 3000


def train_codebooks(
    sample: Sequence[Bytes], others: Iterable[Bytes], photos: int, method: Method, jobs: int | None
) -> Codebooks:
    """Train for a library of `photos`, from the descriptors of a random `sample` of them.

    `others` are further photos' descriptors, which only the clusters learn from.
    """
    random = np.random.default_rng(0)
    library_points = photos * sum(map(len, sample)) / max(len(sample), 1)
    padded = list(sample)
    while sum(map(len, padded)) < MIN_VECTORS or len(padded) < 2:
        padded.append(Describer(_drawn_picture(random), Method()).describe().descriptors)
    each = MAX_VECTORS // len(padded)
    chosen = [photo[random.permutation(len(photo))[:each]] for photo in padded]
    few = np.concatenate(
        [photo[: 1 + PROJECTION_SAMPLE // len(sample or padded)] for photo in chosen]
    )
    projection = _principal_axes(few.astype(np.float32), DIMENSIONS)
    vectors = np.concatenate([projection(photo) for photo in chosen])
    words = min(max(library_points, len(vectors)) / POINTS_PER_WORD, method.max_words)
    vocabulary, assigned = _train_vocabulary(vectors, int(words), random, jobs)
    owners = np.repeat(np.arange(len(chosen), dtype=np.int32), [len(photo) for photo in chosen])

    selective = 2 * photos > method.candidates
    centres = _k_means(projection(few), GLOBAL_CENTRES if selective else FEW_GLOBAL_CENTRES, 8)
    aggregated = (aggregate(projection(photo), centres) for photo in chain(padded, others))
    first = np.array(list(islice(aggregated, GLOBAL_PROJECTION_SAMPLE)))
    to_global = _principal_axes(first, GLOBAL_DIMENSIONS)
    real = np.delete(first, slice(max(len(sample), 1), len(padded)), axis=0)
    features = [to_global(real), *(to_global(row[None]) for row in aggregated)]
    clusters = _k_means(np.concatenate(features), cluster_count(photos, method), 15, spherical=True)
    idf = _idf(assigned, owners, len(vocabulary.centres))
    return Codebooks(projection, vocabulary, idf, centres, to_global, clusters)


def cluster_count(photos: int, method: Method) -> int:
    return -(-photos // method.cluster_photos)


def _drawn_picture(random: np.random.Generator) -> Bytes:
    """Overlapping shapes of all sizes (a "dead leaves" image), which has a photo's statistics."""
    picture = np.zeros((300, 400), np.uint8)
    for size in np.sort(3 / random.uniform(0.02, 1, 1500))[::-1]:
        corner, shade = random.integers((400, 300)), int(random.integers(256))
        outline = corner + random.normal(0, size, (4, 2))
        cv2.fillConvexPoly(picture, outline.astype(np.int32), (shade,), cv2.LINE_AA)
    return picture


def _principal_axes(rows: Floats, count: int) -> Projection:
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
    matrix = np.ascontiguousarray(axes[:, -count:] / (variance + 1e-3) ** WHITENING, np.float32)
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
    vectors: Floats, words: int, random: np.random.Generator, jobs: int | None
) -> tuple[Vocabulary, Ints]:
    """A tree of at most `words` words, and the word of each vector."""
    branches = _k_means(vectors, int(np.sqrt(words)), 8)
    chunks = np.array_split(vectors, 1 + len(vectors) // 4096)
    nearest = parallel_map(lambda chunk: nearest_centres(chunk, branches, 1)[:, 0], chunks, jobs)
    branch = np.concatenate(list(nearest))
    members = [np.flatnonzero(branch == number) for number in np.unique(branch)]
    spare = (words - len(members)) / len(vectors)  # Each branch has one word, and a share of these.

    def split(rows: NDArray[np.intp]) -> tuple[Floats, Ints]:
        own = vectors[rows]
        leaves = _k_means(own, 1 + int(spare * len(rows)), 4)
        return leaves, nearest_centres(own, leaves, 1)[:, 0]

    leaves, assigned, starts = [], np.empty(len(vectors), np.int32), [0]
    for rows, (centres, leaf) in zip(members, parallel_map(split, members, jobs), strict=True):
        assigned[rows] = starts[-1] + leaf
        starts.append(starts[-1] + len(centres))
        leaves.append(centres)
    centres = np.concatenate(leaves)
    bases = np.linalg.qr(random.normal(size=(SIGNATURE_BITS // DIMENSIONS, DIMENSIONS, DIMENSIONS)))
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


def _idf(words: Ints, owners: Ints, count: int) -> Floats:
    """Equation 1's log(N / n), smoothed so that it stays positive in a library of one photo."""
    photos = int(owners[-1]) + 1
    pairs = np.unique(words.astype(np.int64) * photos + owners)
    idf = np.log1p(photos / (1 + np.bincount(pairs // photos, minlength=count)))
    return np.asarray(idf / idf.mean(), np.float32)

"""Fitting projections and centres."""

import faiss
import numpy as np
from numpy.typing import ArrayLike

from photolocate.compiled import Floats
from photolocate.extract.vocabulary import (
    Projection,
)

WHITENING = 0.25


def principal_axes(rows: Floats, count: int, whitening: float = WHITENING) -> Projection:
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


def standardising(mean: ArrayLike, deviation: ArrayLike) -> Projection:
    scale = 1 / np.asarray(deviation, np.float32)
    return Projection(np.diag(scale), np.asarray(-scale * np.asarray(mean), np.float32))


def k_means(vectors: Floats, count: int, rounds: int, spherical: bool = False) -> Floats:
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

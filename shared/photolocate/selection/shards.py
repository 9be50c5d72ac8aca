"""Splitting the clusters into shards, so that those which a query selects lie in few of them."""

import numpy as np

from photolocate.compiled import Floats, Ints


def assign_shards(centres: Floats, shards: int) -> Ints:
    """Each cluster's shard. Shards get equal numbers of clusters, and similar ones stay together.

    The centres are cut in two across their widest direction, and each side likewise.
    """
    if shards == 1 or len(centres) < 2:
        return np.zeros(len(centres), np.int32)
    spread = centres - centres.mean(axis=0)
    widest = np.linalg.eigh(spread.T @ spread).eigenvectors[:, -1]
    order, half = np.argsort(spread @ widest, kind="stable"), shards // 2
    low, high = np.split(order, [len(order) * half // shards])
    assigned = np.empty(len(centres), np.int32)
    assigned[low] = assign_shards(centres[low], half)
    assigned[high] = half + assign_shards(centres[high], shards - half)
    return assigned

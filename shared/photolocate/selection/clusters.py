"""The selection stage (TIP 2015, section IV-B)."""

from dataclasses import dataclass

import numpy as np

from photolocate.compiled import Floats, Ints
from photolocate.methods import Method


@dataclass(frozen=True)
class Clusters:
    centres: Floats  # (clusters, global dimensions)
    photos: Ints  # (clusters,): how many each holds


@dataclass(frozen=True)
class Selection:
    clusters: Ints  # Nearest first.
    photos: int  # How many they hold.


def cluster_count(photos: int, method: Method) -> int:
    return method.clusters or -(-photos // method.cluster_photos)


def own_cluster(global_feature: Floats, centres: Floats) -> int:
    return int(np.argmax(centres @ global_feature))


def select_clusters(
    global_feature: Floats, clusters: Clusters, candidates: int, selected: int = 0
) -> Selection:
    """The nearest clusters, until they hold `candidates` photos.

    With a budget, a small library is searched whole and a large one costs no more than the budget.
    The paper instead takes a fixed number, `selected`; 0 sets no such limit.
    """
    order = np.argsort(-(clusters.centres @ global_feature), kind="stable").astype(np.int32)
    order = order[clusters.photos[order] > 0][: selected or None]
    order = order[: np.searchsorted(np.cumsum(clusters.photos[order]), candidates) + 1]
    return Selection(order, int(clusters.photos[order].sum()))

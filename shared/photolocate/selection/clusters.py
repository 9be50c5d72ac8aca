"""The selection stage (TIP 2015, section IV-B)."""

from dataclasses import dataclass

import numpy as np

from photolocate.compiled import Floats, Ints


@dataclass(frozen=True)
class Clusters:
    centres: Floats  # (clusters, global dimensions)
    photos: Ints  # (clusters,): how many each holds


def select_clusters(global_feature: Floats, clusters: Clusters, candidates: int) -> Ints:
    """The nearest clusters, nearest first, until they hold `candidates` photos.

    The paper always takes 15 of 50. With a budget, a small library is searched whole and a large
    one costs no more than the budget.
    """
    order = np.argsort(-(clusters.centres @ global_feature), kind="stable").astype(np.int32)
    order = order[clusters.photos[order] > 0]
    return order[: np.searchsorted(np.cumsum(clusters.photos[order]), candidates) + 1]

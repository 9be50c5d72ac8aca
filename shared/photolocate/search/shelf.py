"""A segment with what the catalogue now says of its photos: all that searching it needs."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from photolocate.compiled import Doubles, Ints, Mask
from photolocate.geo import Area, unit_vectors
from photolocate.result import Reference
from photolocate.search.segment import Segment


@dataclass(frozen=True)
class Scope:
    """Which references a search may use."""

    within: Area | None = None
    without_id: str | None = None


@dataclass(frozen=True)
class Shelf:
    cluster: int
    segment: Segment
    references: tuple[Reference | None, ...]  # In the segment's order. None is a tombstone.

    @cached_property
    def alive(self) -> Mask:
        return np.array([reference is not None for reference in self.references], np.bool_)

    @cached_property
    def _vectors(self) -> Doubles:
        positions = np.array([(r.lat, r.lon) if r else (0, 0) for r in self.references])
        return unit_vectors(positions[:, 0], positions[:, 1])

    def allowed(self, scope: Scope) -> Mask:
        allowed = self.alive
        if scope.within:
            allowed = allowed & scope.within.contains(self._vectors)
        if scope.without_id:
            allowed = allowed & [not r or r.id != scope.without_id for r in self.references]
        return allowed


def count_by_cluster(shelves: Iterable[Shelf], within: Area | None, clusters: int) -> Ints:
    """How many photos each cluster holds inside an area: (clusters,)."""
    photos = np.zeros(clusters, np.int32)
    for shelf in shelves:
        photos[shelf.cluster] += np.count_nonzero(shelf.allowed(Scope(within)))
    return photos


def by_cluster(shelves: Iterable[Shelf]) -> dict[int, list[Shelf]]:
    clusters: dict[int, list[Shelf]] = {}
    for shelf in shelves:
        clusters.setdefault(shelf.cluster, []).append(shelf)
    return clusters

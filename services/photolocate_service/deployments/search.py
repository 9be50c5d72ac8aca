"""The search deployment, one for each shard.

A reference's score depends on how often each query point matched in all the shards searched. So a
view visits its shards in a row: each adds its matches to the totals and waits while the rest do,
and on the way back each scores its own references with the final totals. The answer is that of an
unsharded search, and if a shard fails the whole call does.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from photolocate.compiled import Doubles, Ints
from photolocate.extract.features import Features
from photolocate.geo import Area
from photolocate.methods import Method
from photolocate.search.candidates import Search, Shortlist, begin_search, merge_shortlists
from photolocate.search.shelf import Scope, by_cluster, count_by_cluster
from photolocate.selection.clusters import Selection
from photolocate_service.deployments.process import prepare_replica
from photolocate_service.deployments.scaling import SEARCH_CORES, CpuBound
from photolocate_service.deployments.threads import Threads
from photolocate_service.deployments.versions import VersionedPart


@dataclass(frozen=True)
class Visit:
    features: Features
    selection: Selection
    shards: tuple[int, ...]  # Those still to visit, in ascending order.
    method: Method
    scope: Scope
    point_totals: Doubles | float = 0.0  # From the shards visited so far.


@dataclass(frozen=True)
class Found:
    shortlist: Shortlist
    point_totals: Doubles


async def visit_shards(
    shards: Mapping[int, Any], version: str | None, visits: Sequence[Visit], queued: bool
) -> list[Found]:
    """Send the batch to the first shard that any of its views needs."""
    first = min((visit.shards[0] for visit in visits), default=min(shards))
    found: list[Found] = await shards[first].remote(version, visits, queued)
    return found


class GroupSearch(CpuBound):
    async def __init__(  # type: ignore[misc]
        self, owner: Any, threads: int, shard: int, later_shards: Mapping[int, Any]
    ) -> None:
        super().__init__(min(threads, SEARCH_CORES))
        prepare_replica()
        self._threads, self._shard, self._later = Threads(threads), shard, later_shards
        self._shelves = VersionedPart(owner, "shelves", by_cluster, shard)
        await self._shelves.start()

    async def __call__(
        self, version: str | None, visits: Sequence[Visit], queued: bool
    ) -> list[Found]:
        if not version:
            return []
        shelves = await self._shelves.at(version)

        def begin(visit: Visit) -> Found | tuple[Search, Visit]:
            search = begin_search(
                visit.features, visit.selection, shelves, visit.method, visit.scope
            )
            totals = visit.point_totals + search.point_totals
            if rest := tuple(shard for shard in visit.shards if shard != self._shard):
                return search, replace(visit, shards=rest, point_totals=totals)
            return Found(search.shortlist(totals), totals)

        def finish(pair: tuple[tuple[Search, Visit], Found]) -> Found:
            (search, visit), later = pair
            parts = [search.shortlist(later.point_totals), later.shortlist]
            return Found(merge_shortlists(parts, visit.method), later.point_totals)

        begun = await self._threads.map(begin, visits, queued)
        finished = []
        if waiting := [item for item in begun if not isinstance(item, Found)]:
            later = await visit_shards(self._later, version, [v for _, v in waiting], queued)
            pairs = list(zip(waiting, later, strict=True))
            finished = await self._threads.map(finish, pairs, queued)
        return [item if isinstance(item, Found) else finished.pop(0) for item in begun]

    async def count(self, version: str, area: Area, clusters: int, queued: bool) -> Ints:
        """How many photos each cluster of this shard holds inside an area."""
        shelves = [shelf for own in (await self._shelves.at(version)).values() for shelf in own]
        [photos] = await self._threads.map(
            lambda within: count_by_cluster(shelves, within, clusters), [area], queued
        )
        return photos

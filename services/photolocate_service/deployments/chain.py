"""Passing a batch of photos through the four deployments: `photolocate.pipeline`, over Ray."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, TypeVar

import numpy as np

from photolocate.compiled import Bytes, Ints
from photolocate.errors import PhotoError
from photolocate.extract.features import Attempt, Features
from photolocate.geo import Area
from photolocate.result import Result
from photolocate.search.candidates import Candidates
from photolocate.search.shelf import Scope
from photolocate.selection.clusters import Selection
from photolocate.vote.verdict import Verdict, first_verdict
from photolocate_service.deployments.metrics import Meter
from photolocate_service.deployments.publisher import Manifest
from photolocate_service.deployments.search import Visit, visit_shards
from photolocate_service.deployments.versions import Follower, StaleVersionError
from photolocate_service.query import Query

_T = TypeVar("_T")


@dataclass(frozen=True)
class Stages:
    """Handles to the deployments."""

    extraction: Any
    selection: Any
    search: Mapping[int, Any]  # By shard.
    voting: Any


@dataclass(frozen=True)
class Outcome:
    answer: Result | PhotoError
    stage_s: Mapping[str, float]  # How long the photo's batch was at each stage.


@dataclass
class _Underway:
    number: int
    query: Query
    picture: bytes | Bytes
    verdict: Verdict
    in_area: Ints | None  # Each cluster's photos inside the query's area.
    views: list[Features] = field(default_factory=list)

    @property
    def attempt(self) -> Attempt:
        assert self.verdict.next_attempt is not None
        return self.verdict.next_attempt


@dataclass(frozen=True)
class Chain:
    stages: Stages
    versions: Follower
    meter: Meter | None
    queued: bool  # Its photos give way to interactive ones.

    async def locate(self, queries: Sequence[Query]) -> AsyncIterator[tuple[int, Outcome]]:
        """Each query's index and outcome, as soon as that is known."""
        waiting, manifest = dict(enumerate(queries)), await self.versions.latest()
        while waiting:
            try:
                batch = _Batch(self, manifest)
                photos = await batch.begin(waiting)
                while photos:
                    for number, answer in await batch.attempt(photos):
                        del waiting[number]
                        yield number, Outcome(answer, dict(batch.stage_s))
                    photos = [photo for photo in photos if photo.number in waiting]
            except StaleVersionError:
                manifest = await self.versions.catch_up()


class _Batch:
    """Photos on their way through one version of the library."""

    def __init__(self, chain: Chain, manifest: Manifest) -> None:
        self._chain, self._stages, self._queued = chain, chain.stages, chain.queued
        self._method, self._shard_of = manifest.method, manifest.shard_of
        self._version = None if manifest.shard_of is None else manifest.version
        self.stage_s: dict[str, float] = {}

    async def begin(self, queries: Mapping[int, Query]) -> list[_Underway]:
        counts, start = dict[Area | None, Ints](), first_verdict(self._method)
        for area in {query.within for query in queries.values()}:
            if area and self._shard_of is not None:
                asked = self._version, area, len(self._shard_of), self._queued
                parts = [shard.count.remote(*asked) for shard in self._stages.search.values()]
                counts[area] = sum(await asyncio.gather(*parts), np.zeros(1, np.int32))
        return [
            _Underway(n, query, query.photo, start, counts.get(query.within))
            for n, query in queries.items()
        ]

    async def attempt(self, batch: list[_Underway]) -> list[tuple[int, Result | PhotoError]]:
        """One pass through the four stages. Returns the photos that need no other."""
        finished: list[tuple[int, Result | PhotoError]] = []
        pictures, photos = [(photo.picture, photo.attempt) for photo in batch], []
        call = self._stages.extraction.remote(self._version, pictures, self._queued)
        for photo, found in zip(batch, await self._timed("extraction", call), strict=True):
            if isinstance(found, PhotoError):
                finished.append((photo.number, found))
            else:
                photo.picture, photo.views = found.working, found.views
                photos.append(photo)
        if not photos:
            return finished

        views = [(photo, view) for photo in photos for view in photo.views]
        wanted = [
            (v.global_feature, p.in_area, p.attempt.method.candidates, p.attempt.method.selected)
            for p, v in views
        ]
        call = self._stages.selection.remote(self._version, wanted)
        candidates = iter(await self._search(views, await self._timed("selection", call)))

        ballots = [
            (
                list(islice(candidates, len(p.views))),
                p.verdict,
                p.query.name,
                p.query.min_confidence,
            )
            for p in photos
        ]
        votes = await self._timed("voting", self._stages.voting.remote(ballots))
        for photo, voted in zip(photos, votes, strict=True):
            if isinstance(voted, Result):
                finished.append((photo.number, voted))
            else:
                photo.verdict = voted
        return finished

    async def _search(
        self, views: list[tuple[_Underway, Features]], selected: list[Selection]
    ) -> list[Candidates]:
        visits = []
        for (photo, view), selection in zip(views, selected, strict=True):
            assert self._shard_of is not None
            shards = tuple(sorted(set(self._shard_of[selection.clusters].tolist()))) or (0,)
            scope = Scope(photo.query.within)
            visits.append(Visit(view, selection, shards, photo.attempt.method, scope))
        call = visit_shards(self._stages.search, self._version, visits, self._queued)
        return [found.shortlist.candidates for found in await self._timed("search", call)]

    async def _timed(self, stage: str, call: Awaitable[_T]) -> _T:
        start = time.perf_counter()
        answer = await call
        took_s = time.perf_counter() - start
        self.stage_s[stage] = self.stage_s.get(stage, 0) + took_s
        if meter := self._chain.meter:
            meter.record("stage", stage, "queue" if self._queued else "http", value=took_s)
        return answer

"""Passing a batch of photos through the four deployments: `photolocate.pipeline`, over Ray."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from photolocate.compiled import Bytes
from photolocate.errors import PhotoError
from photolocate.extract.features import Attempt
from photolocate.result import Result
from photolocate.search.shelf import Scope
from photolocate.vote.verdict import Verdict, first_verdict
from photolocate_service.deployments.publisher import Manifest
from photolocate_service.deployments.versions import Follower, StaleVersionError
from photolocate_service.query import Query

Outcome = Result | PhotoError


@dataclass(frozen=True)
class Stages:
    """Handles to the deployments."""

    extraction: Any
    selection: Any
    search: Any
    voting: Any


@dataclass
class _Underway:
    number: int
    query: Query
    picture: bytes | Bytes
    verdict: Verdict

    @property
    def attempt(self) -> Attempt:
        assert self.verdict.next_attempt is not None
        return self.verdict.next_attempt

    @property
    def scope(self) -> Scope:
        return Scope(self.query.within)


class Chain:
    def __init__(self, stages: Stages, versions: Follower, queued: bool) -> None:
        self._stages, self._versions, self._queued = stages, versions, queued

    async def locate(self, queries: Sequence[Query]) -> AsyncIterator[tuple[int, Outcome]]:
        """Each query's index and outcome, as soon as that is known."""
        waiting, manifest = dict(enumerate(queries)), await self._versions.latest()
        while waiting:
            start = first_verdict(manifest.method)
            photos = [_Underway(n, query, query.photo, start) for n, query in waiting.items()]
            try:
                while photos:
                    for number, outcome in await self._attempt(manifest, photos):
                        del waiting[number]
                        yield number, outcome
                    photos = [photo for photo in photos if photo.number in waiting]
            except StaleVersionError:
                manifest = await self._versions.catch_up()

    async def _attempt(
        self, manifest: Manifest, batch: list[_Underway]
    ) -> list[tuple[int, Outcome]]:
        stages, version = self._stages, manifest.version if manifest.codebooks else None
        finished: list[tuple[int, Outcome]] = []

        pictures = [(photo.picture, photo.attempt) for photo in batch]
        extracted = await stages.extraction.remote(version, pictures, self._queued)
        photos = []
        for photo, found in zip(batch, extracted, strict=True):
            if isinstance(found, PhotoError):
                finished.append((photo.number, found))
            else:
                photo.picture = found.working
                photos.append((photo, found.views))
        views = [(view, p.attempt.method, p.scope) for p, own in photos for view in own]

        wanted = [(v.global_feature, scope.budget(method.candidates)) for v, method, scope in views]
        selected = await stages.selection.remote(version, wanted)

        searches = [
            (v, clusters, *rest) for (v, *rest), clusters in zip(views, selected, strict=True)
        ]
        candidates = iter(await stages.search.remote(version, searches, self._queued))

        ballots = [
            (list(islice(candidates, len(own))), p.verdict, p.query.name, p.query.min_confidence)
            for p, own in photos
        ]
        for (photo, _), voted in zip(photos, await stages.voting.remote(ballots), strict=True):
            if isinstance(voted, Result):
                finished.append((photo.number, voted))
            else:
                photo.verdict = voted
        return finished

"""The four stages as deployments. Each takes a list, so that one message carries many photos."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter, itemgetter
from typing import Any

from photolocate.compiled import Bytes, Floats, Ints
from photolocate.errors import InputError, PhotoError
from photolocate.extract.descriptors import Describer
from photolocate.extract.features import Attempt, Codebooks, Features, extract_features
from photolocate.extract.working_picture import working_picture
from photolocate.indexing.additions import Addition
from photolocate.methods import Method
from photolocate.result import Result
from photolocate.search.candidates import Candidates, search_groups
from photolocate.search.shelf import Scope, by_cluster
from photolocate.selection.clusters import Clusters, select_clusters
from photolocate.vote.verdict import Verdict, to_result, vote
from photolocate_service.deployments.loopback import keep_replica_on_loopback
from photolocate_service.deployments.threads import Threads
from photolocate_service.deployments.versions import VersionedPart
from photolocate_service.queue.entries import ReferenceJob, prepare_addition


@dataclass(frozen=True)
class Extracted:
    working: Bytes  # Sent back in place of the file, should the photo need another attempt.
    views: list[Features]


class FeatureExtraction:
    async def __init__(self, owner: Any, threads: int) -> None:  # type: ignore[misc]
        keep_replica_on_loopback()
        self._threads = Threads(threads)
        self._codebooks = VersionedPart[Codebooks](owner, attrgetter("codebooks"), itemgetter(0))
        await self._codebooks.preload()

    async def __call__(
        self, version: str | None, photos: Sequence[tuple[bytes | Bytes, Attempt]], queued: bool
    ) -> list[Extracted | PhotoError]:
        """With no version the library is empty, and the photos are only checked."""
        codebooks = await self._codebooks.at(version) if version else None

        def extract(item: tuple[bytes | Bytes, Attempt]) -> Extracted | PhotoError:
            photo, attempt = item
            try:
                working = (
                    working_picture(photo, attempt.method) if isinstance(photo, bytes) else photo
                )
            except PhotoError as error:
                return error
            describer = Describer(working, attempt.method)
            return Extracted(
                working, extract_features(describer, attempt, codebooks) if codebooks else []
            )

        return await self._threads.map(extract, photos, queued)

    async def prepare(self, jobs: Sequence[ReferenceJob]) -> list[Addition | InputError]:
        """Decode new references here, where a file that kills its decoder cannot hurt the owner."""
        return await self._threads.map(prepare_addition, jobs, queued=True)


class ClusterSelection:
    async def __init__(self, owner: Any) -> None:  # type: ignore[misc]
        keep_replica_on_loopback()
        self._clusters = VersionedPart[Clusters](owner, attrgetter("clusters"), itemgetter(0))
        await self._clusters.preload()

    async def __call__(
        self, version: str | None, views: Sequence[tuple[Floats, int | None]]
    ) -> list[Ints]:
        if not version:
            return []
        clusters = await self._clusters.at(version)
        return [select_clusters(feature, clusters, budget) for feature, budget in views]


class GroupSearch:
    async def __init__(self, owner: Any, threads: int) -> None:  # type: ignore[misc]
        keep_replica_on_loopback()
        self._threads = Threads(threads)
        self._shelves = VersionedPart(owner, attrgetter("shelves"), by_cluster)
        await self._shelves.preload()

    async def __call__(
        self,
        version: str | None,
        views: Sequence[tuple[Features, Ints, Method, Scope]],
        queued: bool,
    ) -> list[Candidates]:
        if not version:
            return []
        shelves = await self._shelves.at(version)

        def search(view: tuple[Features, Ints, Method, Scope]) -> Candidates:
            features, clusters, method, scope = view
            return search_groups(features, clusters, shelves, method, scope)

        return await self._threads.map(search, views, queued)


class Voting:
    def __init__(self) -> None:
        keep_replica_on_loopback()

    async def __call__(
        self, photos: Sequence[tuple[list[Candidates], Verdict, str | None, float]]
    ) -> list[Verdict | Result]:
        """A result, or the verdict so far if the photo needs another attempt."""
        outcomes: list[Verdict | Result] = []
        for views, previous, name, min_confidence in photos:
            verdict = vote(views, previous) if views else None
            if verdict and verdict.next_attempt:
                outcomes.append(verdict)
            else:
                outcomes.append(to_result(verdict or previous, name, min_confidence))
        return outcomes

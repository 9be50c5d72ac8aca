"""The deployments for extraction, selection and voting. search.py has the fourth.

Each takes a list, so that one message carries many photos.
"""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import call, itemgetter
from typing import Any, TypeVar

import numpy as np

from photolocate.compiled import Bytes, Floats, Ints
from photolocate.errors import InputError, PhotoError
from photolocate.explain.matching import Matching, match_pictures
from photolocate.extract.describers import PictureDescriber
from photolocate.extract.features import Attempt, Codebooks, Features, extract_features
from photolocate.extract.working_picture import working_picture
from photolocate.geo import Position
from photolocate.indexing.additions import Addition
from photolocate.inputs.pictures import StoredPicture, stored_picture
from photolocate.inputs.positions import embedded_position
from photolocate.methods import Method
from photolocate.result import Result
from photolocate.search.candidates import Candidates
from photolocate.selection.clusters import Clusters, Selection, select_clusters
from photolocate.vote.verdict import Verdict, to_result, vote
from photolocate_service.deployments.process import prepare_replica
from photolocate_service.deployments.scaling import BUSY_PHOTOS_A_THREAD, CpuBound
from photolocate_service.deployments.threads import Threads
from photolocate_service.deployments.versions import VersionedPart
from photolocate_service.queue.entries import ReferenceJob, prepare_addition

_T = TypeVar("_T")


@dataclass(frozen=True)
class Extracted:
    working: Bytes  # Sent back in place of the file, should the photo need another attempt.
    views: list[Features]


class FeatureExtraction:
    async def __init__(self, owner: Any, threads: int) -> None:  # type: ignore[misc]
        prepare_replica()
        self._threads = Threads(threads)
        self._codebooks = VersionedPart[Codebooks](owner, "codebooks", itemgetter(0))
        await self._codebooks.start()
        if (method := (await owner.latest.remote()).method).is_learned:
            from photolocate.network.inference import load_network  # Needs the extra.

            await asyncio.to_thread(load_network, method)  # A new node has to fetch the weights.

    async def __call__(
        self, version: str | None, photos: Sequence[tuple[bytes | Bytes, Attempt]], queued: bool
    ) -> list[Extracted | PhotoError]:
        """With no version the library is empty, and the photos are only checked."""
        codebooks = await self._codebooks.at(version) if version else None

        later: list[tuple[Extracted, Callable[[], list[Features]]]] = []

        def extract(item: tuple[bytes | Bytes, Attempt]) -> Extracted | PhotoError:
            picture, attempt = item
            if isinstance(picture, bytes):
                try:
                    picture = working_picture(picture, attempt.method)
                except PhotoError as error:
                    return error
            if not codebooks:
                return Extracted(picture, [])
            describer = PictureDescriber(picture, attempt.method)
            first, *others = (
                partial(extract_features, describer, part, codebooks)
                for part in _split(attempt, self._threads.count)
            )
            extracted = Extracted(picture, first())
            later.extend([(extracted, other) for other in others])
            return extracted

        found = await self._threads.map(extract, photos, queued)
        # The threads share a photo's further turns, since such photos are the slowest.
        turned = await self._threads.map(call, [work for _, work in later], queued)
        for (extracted, _), views in zip(later, turned, strict=True):
            extracted.views.extend(views)
        return found

    async def record_autoscaling_stats(self) -> dict[str, float]:
        return {"load": self._threads.load / BUSY_PHOTOS_A_THREAD}

    async def prepare(self, jobs: Sequence[ReferenceJob]) -> list[Addition | InputError]:
        """Decode new references here, where a file that kills its decoder cannot hurt the owner."""
        return await self._threads.map(prepare_addition, jobs, queued=True)

    async def preview(self, photo: bytes) -> tuple[StoredPicture, Position | None] | PhotoError:
        return await self._read(lambda: (stored_picture(photo), embedded_position(photo)))

    async def match(
        self, version: str, method: Method, photo: bytes, reference: bytes
    ) -> Matching | PhotoError:
        codebooks = await self._codebooks.at(version)
        return await self._read(lambda: match_pictures(photo, reference, codebooks, method))

    async def _read(self, work: Callable[[], _T]) -> _T | PhotoError:
        try:
            return (await self._threads.map(call, [work], queued=False))[0]
        except PhotoError as error:
            return error


def _split(attempt: Attempt, threads: int) -> list[Attempt]:
    """Its first turn, and then the others in a part for each thread."""
    first, *others = attempt.turns_deg
    parts = [[first], *(part.tolist() for part in np.array_split(others, threads))]
    return [replace(attempt, turns_deg=tuple(part)) for part in parts if part]


class ClusterSelection(CpuBound):
    async def __init__(self, owner: Any) -> None:  # type: ignore[misc]
        super().__init__()
        prepare_replica()
        self._clusters = VersionedPart[Clusters](owner, "clusters", itemgetter(0))
        await self._clusters.start()

    async def __call__(
        self, version: str | None, views: Sequence[tuple[Floats, Ints | None, int, int]]
    ) -> list[Selection]:
        """A view is its global feature, each cluster's photos in its area if any, and limits."""
        if not version:
            return []
        every = await self._clusters.at(version)
        return [
            select_clusters(feature, every if n is None else replace(every, photos=n), *limits)
            for feature, n, *limits in views
        ]


class Voting(CpuBound):
    def __init__(self) -> None:
        super().__init__()
        prepare_replica()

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

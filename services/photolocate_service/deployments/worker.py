"""The deployment that takes jobs from the queue and feeds them to the stages."""

import asyncio
from collections.abc import Sequence
from contextvars import Context
from dataclasses import asdict
from typing import Any

from photolocate.errors import InputError
from photolocate.indexing.additions import Addition
from photolocate.result import Result
from photolocate_service.deployments.chain import Chain, Stages
from photolocate_service.deployments.loopback import keep_replica_on_loopback
from photolocate_service.deployments.versions import Follower
from photolocate_service.job import Job
from photolocate_service.query import Query
from photolocate_service.queue.consumer import Consumer
from photolocate_service.queue.entries import Entry, ReferenceJob, parse_entry
from photolocate_service.settings import Settings


class QueueWorker:
    async def __init__(  # type: ignore[misc]
        self, settings: Settings, owner: Any, stages: Stages
    ) -> None:
        keep_replica_on_loopback()
        self._owner, self._stages, self._versions = owner, stages, Follower(owner)
        self._chain = Chain(stages, self._versions, queued=True)
        self._consumer = Consumer(settings.queue, self._handle, lanes=min(settings.cores, 4) + 1)
        self._running = asyncio.create_task(self._consumer.run(), context=Context())

    async def check_health(self) -> None:
        if self._running.done():
            self._running.result()

    async def __del__(self) -> None:
        """Serve awaits this as it stops the replica."""
        await self._consumer.drain()

    async def _handle(self, entries: Sequence[Entry]) -> list[Job]:
        """An outcome for every entry. Bad input fails for good; what is raised gets a retry."""
        outcomes: dict[str, object] = {}
        references, queries = [], {}
        for entry in entries:
            try:
                parsed = parse_entry(entry)
            except InputError as error:
                outcomes[entry.id] = error
                continue
            if isinstance(parsed, Query):
                queries[entry.id] = parsed
            else:
                references.append(parsed)
        if references:
            outcomes |= await self._add(references)
        ids = list(queries)
        async for number, outcome in self._chain.locate(list(queries.values())):
            outcomes[ids[number]] = outcome
        return [_finished(job_id, outcome) for job_id, outcome in outcomes.items()]

    async def _add(self, jobs: Sequence[ReferenceJob]) -> dict[str, Addition | InputError]:
        prepared = await self._stages.extraction.prepare.remote(jobs)
        if additions := [item for item in prepared if isinstance(item, Addition)]:
            await self._owner.add.remote(additions)
            await self._versions.catch_up()
        return {job.id: item for job, item in zip(jobs, prepared, strict=True)}


def _finished(job_id: str, outcome: object) -> Job:
    if isinstance(outcome, Result):
        return Job(job_id, "done", outcome.to_dict())
    if isinstance(outcome, Addition):
        return Job(job_id, "done", asdict(outcome.reference))
    return Job(job_id, "failed", error=str(outcome))

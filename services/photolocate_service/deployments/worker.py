"""The deployment that takes jobs from the queue and feeds them to the stages."""

import asyncio
from collections.abc import Sequence
from contextvars import Context
from dataclasses import asdict
from typing import Any

from redis import RedisError

from photolocate.errors import InputError
from photolocate.indexing.additions import Addition
from photolocate.result import Result
from photolocate_service.deployments.chain import Chain, Stages
from photolocate_service.deployments.metrics import Meter
from photolocate_service.deployments.process import prepare_replica
from photolocate_service.deployments.scaling import replica_threads
from photolocate_service.deployments.versions import Follower
from photolocate_service.job import Job
from photolocate_service.query import Query
from photolocate_service.queue.consumer import Consumer
from photolocate_service.queue.entries import Entry, ReferenceJob, parse_entry
from photolocate_service.queue.jobs import JobQueue
from photolocate_service.settings import Settings


class QueueWorker:
    async def __init__(  # type: ignore[misc]
        self, settings: Settings, owner: Any, stages: Stages
    ) -> None:
        prepare_replica()
        self._owner, self._stages, self._versions = owner, stages, Follower(owner)
        self._meter, self._queue = Meter(owner), JobQueue(settings.queue)
        self._chain = Chain(stages, self._versions, self._meter, queued=True)
        lanes = replica_threads(settings) + 1
        self._consumer = Consumer(settings.queue, self._handle, self._count, lanes)
        self._running = asyncio.create_task(self._consumer.run(), context=Context())

    async def check_health(self) -> None:
        if self._running.done():
            self._running.result()

    async def __del__(self) -> None:
        """Serve awaits this as it stops the replica."""
        await self.drain()

    async def drain(self) -> None:
        await self._consumer.drain()
        await self._meter.send()

    async def record_autoscaling_stats(self) -> dict[str, int]:
        try:
            return {"backlog": (await self._queue.state()).backlog}
        except RedisError:
            return {"backlog": 0}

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
            outcomes[ids[number]] = outcome.answer
        return [_finished(job_id, outcome) for job_id, outcome in outcomes.items()]

    def _count(self, job: Job) -> None:
        outcome = job.result.get("status", "added") if job.result else "error"
        self._meter.record("outcome", "queue", outcome)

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

"""The consumer's side of the queue: each entry ends with one outcome, whatever dies.

New entries are handled in batches. An entry whose batch raised, or whose worker stopped renewing
its claim, is a suspect. Suspects are retried one at a time across all workers, while new entries
wait, so that a photo that kills its worker is the only one to run out of tries.
"""

import asyncio
import json
import logging
import uuid
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import asdict
from itertools import chain

from redis import RedisError, ResponseError

from photolocate_service.job import Job
from photolocate_service.queue.connection import BLOCK_MS, GROUP, Connection
from photolocate_service.queue.entries import Entry
from photolocate_service.settings import QueueSettings

BATCH_PHOTOS = 16
BATCH_BYTES = 16 * 2**20
MAX_DELIVERIES = 4  # One in a batch, and three alone.
ABANDONED_AFTER_S = 15.0
BATCH_DEADLINE_S = 600.0
_log = logging.getLogger(__name__)

Handler = Callable[[Sequence[Entry]], Awaitable[list[Job]]]


class Consumer:
    def __init__(
        self,
        settings: QueueSettings,
        handle: Handler,
        on_stored: Callable[[Job], None],
        lanes: int,
        abandoned_after_s: float = ABANDONED_AFTER_S,
    ) -> None:
        self._queue, self._handle, self._lanes = Connection(settings), handle, lanes
        self._on_stored = on_stored
        self._redis, self._stream = self._queue.redis, self._queue.key("jobs")
        self._turn = self._queue.key("retrying")  # Held by the worker that is retrying a suspect.
        self._name, self._lease_ms = uuid.uuid4().hex, int(1000 * abandoned_after_s)
        self._held: set[str] = set()
        self._reading = asyncio.Lock()
        self._retrying = self._stopping = self._redis_away = False
        self._batch_photos = 1

    async def run(self) -> None:
        steps = [self._renew_claims, self._retry_suspects, *[self._take_new] * self._lanes]
        async with asyncio.TaskGroup() as group:
            for step in steps:
                group.create_task(self._repeat(step))

    async def drain(self) -> None:
        """Take nothing new, and finish what is in hand."""
        self._stopping = True
        async with self._reading:
            while self._held:
                await asyncio.sleep(0.05)

    async def _repeat(self, step: Callable[[], Awaitable[None]]) -> None:
        task = asyncio.current_task()  # On Python 3.11, a Redis call can swallow its cancellation.
        while task and not task.cancelling() and (self._held or not self._stopping):
            try:
                await step()
            except RedisError as error:
                await self._recover(error)

    async def _recover(self, error: RedisError) -> None:
        if isinstance(error, ResponseError) and "NOGROUP" in str(error):
            with suppress(RedisError):
                await self._redis.xgroup_create(self._stream, GROUP, "0", mkstream=True)
                return
        elif not self._redis_away:
            self._redis_away = True
            _log.warning("Waiting for Redis: %s", error)
        await asyncio.sleep(0.5)

    async def _take_new(self) -> None:
        async with self._reading:
            if self._stopping or await self._redis.exists(self._turn):
                await asyncio.sleep(0.05)
                return
            streams = await self._redis.xreadgroup(
                GROUP, self._name, {self._stream: ">"}, self._batch_photos, BLOCK_MS
            )
            self._redis_away = False
            entries = [Entry(key.decode(), fields) for _, found in streams for key, fields in found]
            self._held.update(entry.id for entry in entries)
        if entries:
            largest = max(len(entry.fields.get(b"photo", b"")) for entry in entries)
            self._batch_photos = max(1, min(BATCH_PHOTOS, BATCH_BYTES // (largest + 1)))
            await self._work_on(entries)

    async def _work_on(self, entries: list[Entry]) -> None:
        ids = [entry.id for entry in entries]
        try:
            try:
                outcomes = await asyncio.wait_for(self._handle(entries), BATCH_DEADLINE_S)
            except Exception as error:
                self._held.difference_update(ids)
                await self._give_up_claims(ids, error)
            else:
                await self._finish(outcomes)
        finally:
            self._held.difference_update(ids)

    async def _give_up_claims(self, ids: list[str], error: Exception) -> None:
        lines = str(getattr(error, "cause", error)).strip().splitlines() or [""]
        cause = f"{type(error).__name__}: {lines[0][:500]}"
        _log.warning("Jobs will be retried after %s", cause, extra={"fields": {"jobs": ids}})
        await self._redis.hset(self._queue.key("causes"), mapping=dict.fromkeys(ids, cause))
        await self._redis.xclaim(
            self._stream, GROUP, self._name, 0, ids, idle=self._lease_ms, justid=True
        )

    async def _finish(self, outcomes: list[Job]) -> None:
        """Keep trying: the work is done, and storing it twice is harmless."""
        triples = [(job.id, json.dumps(asdict(job)), job.error or "") for job in outcomes]
        while True:
            try:
                stored = await self._queue.run("finish", *chain.from_iterable(triples))
                break
            except RedisError as error:
                await self._recover(error)
        for job in outcomes:
            if job.id.encode() in stored:
                self._on_stored(job)

    async def _renew_claims(self) -> None:
        await asyncio.sleep(self._lease_ms / 5000)
        if self._retrying:
            await self._redis.pexpire(self._turn, self._lease_ms)
        if self._held:
            await self._redis.xclaim(self._stream, GROUP, self._name, 0, [*self._held], justid=True)
        await self._queue.run("tidy", 40 * self._lease_ms)

    async def _retry_suspects(self) -> None:
        await asyncio.sleep(min(0.5, self._lease_ms / 5000))
        if not await self._next_suspect():
            return
        if not await self._redis.set(self._turn, self._name, nx=True, px=self._lease_ms):
            return
        self._retrying = True
        try:
            while not self._stopping and (suspect := await self._next_suspect()):
                await self._retry(*suspect)
        finally:
            self._retrying = False
            await self._redis.delete(self._turn)

    async def _next_suspect(self) -> tuple[str, int] | None:
        """The abandoned entry that has had the fewest deliveries, and their number."""
        idle = await self._redis.xpending_range(
            self._stream, GROUP, "-", "+", 256, idle=self._lease_ms
        )
        suspects = [(entry["message_id"].decode(), entry["times_delivered"]) for entry in idle]
        others = [suspect for suspect in suspects if suspect[0] not in self._held]
        return min(others, key=lambda suspect: suspect[1], default=None)

    async def _retry(self, job_id: str, deliveries: int) -> None:
        if deliveries >= MAX_DELIVERIES:
            cause = await self._redis.hget(self._queue.key("causes"), job_id) or b"its worker died"
            error = f"gave up after {deliveries} tries: {cause.decode()}"
            await self._finish([Job(job_id, "failed", error=error)])
            return
        await asyncio.sleep((deliveries - 1) * self._lease_ms / 7500)  # Let a passing fault pass.
        async with self._reading:
            while self._held:
                await asyncio.sleep(0.02)
        claimed = await self._redis.xclaim(
            self._stream, GROUP, self._name, self._lease_ms, [job_id]
        )
        if claimed:
            self._held.add(job_id)
            await self._work_on([Entry(job_id, claimed[0][1] or {})])

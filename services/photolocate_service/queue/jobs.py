"""The producer's side of the queue: submitting jobs, and reading what became of them."""

import asyncio
import hashlib
import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from itertools import chain

from photolocate.errors import InputError
from photolocate_service.errors import KeyReusedError, NotFoundError, UnavailableError
from photolocate_service.job import DeadLetter, Job, QueueState
from photolocate_service.queue.connection import Connection
from photolocate_service.queue.results import Results
from photolocate_service.settings import QueueSettings

_ENTRY_ID = re.compile(r"[0-9]{1,19}-[0-9]{1,19}")


class JobQueue:
    """Methods raise `redis.RedisError` while Redis is away."""

    def __init__(self, settings: QueueSettings) -> None:
        self._queue, self._max_jobs = Connection(settings), settings.max_jobs
        self._results = Results(self._queue)

    async def submit(self, fields: Mapping[bytes, bytes], idempotency_key: str | None) -> Job:
        """Returns once Redis has stored the job."""
        flat = list(chain.from_iterable(sorted(fields.items())))
        key = _digest([idempotency_key.encode()]) if idempotency_key else ""
        fingerprint = _digest(flat) if key else ""
        size = sum(map(len, flat))
        return await self._accepted(*await self._queue.run("submit", key, fingerprint, size, *flat))

    async def job(self, job_id: str, wait_s: float = 0) -> Job:
        """The job's state, after waiting up to `wait_s` for it to finish."""
        if not wait_s:
            return await self._read(job_id)
        deadline = time.monotonic() + wait_s
        with self._results.watching(job_id) as news:
            while True:
                job = await self._read(job_id)
                if job.state != "queued" or (left_s := deadline - time.monotonic()) <= 0:
                    return job
                with suppress(TimeoutError):
                    await asyncio.wait_for(news.wait(), left_s)
                news.clear()

    async def cursor(self, after: str | None) -> str:
        """A place in the results: their start, `now`, or an earlier result's own cursor."""
        if after == "now":
            return await self._results.end()
        if after not in (None, "", "0") and not _ENTRY_ID.fullmatch(after or ""):
            raise InputError(f"{after!r} is not the id of an event")
        await self._queue.redis.ping()
        return after or "0-0"

    async def results(self, after: str) -> list[tuple[str, str]]:
        """The next finished jobs, each as its cursor and its JSON. Waits a moment for some."""
        return await self._results.after(after)

    async def dead_letters(self, limit: int) -> list[DeadLetter]:
        """The newest first."""
        letters = await self._queue.redis.xrevrange(self._queue.key("dead"), count=limit)
        texts = [
            {k: v.decode(errors="replace") for k, v in fields.items()} for _, fields in letters
        ]
        return [DeadLetter(text[b"job"], text[b"name"] or None, text[b"error"]) for text in texts]

    async def retry(self, job_id: str) -> Job:
        """Queue a dead letter again, as a new job."""
        status, new_id = await self._queue.run("retry", job_id)
        if status == b"missing":
            raise NotFoundError(f"there is no dead letter for job {job_id!r}")
        return await self._accepted(status, new_id)

    async def state(self) -> QueueState:
        backlog, size, dead = await self._queue.run("counts")
        return QueueState(self._queue.key("jobs"), backlog, size, dead, self._max_jobs)

    async def _read(self, job_id: str) -> Job:
        state = _ENTRY_ID.fullmatch(job_id) and await self._queue.run("state", job_id)
        if not state:
            raise NotFoundError(f"there is no job {job_id!r}, or its result has expired")
        return Job(job_id, "queued") if state == b"queued" else Job(**json.loads(state))

    async def _accepted(self, status: bytes, job_id: bytes) -> Job:
        if status == b"full":
            raise UnavailableError("the queue is full; try again shortly")
        if status == b"conflict":
            raise KeyReusedError("this Idempotency-Key was already used for a different request")
        if status == b"repeated":
            return await self.job(job_id.decode())
        return Job(job_id.decode(), "queued")


def _digest(parts: list[bytes]) -> str:
    joined = b"".join(hashlib.sha256(part).digest() for part in parts)
    return hashlib.sha256(joined).hexdigest()[:32]

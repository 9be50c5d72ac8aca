"""The stream of finished jobs: reading it, and waking those who wait for a job in it."""

import asyncio
import json
from collections.abc import Iterator
from contextlib import contextmanager

from redis import RedisError

from photolocate_service.queue.connection import BLOCK_MS, Connection

RECONNECT_PAUSE_S = 0.25


class Results:
    """However many wait, one task reads the stream for them, on one connection."""

    def __init__(self, queue: Connection) -> None:
        self._redis, self._stream = queue.redis, queue.key("results")
        self._waiters: dict[str, set[asyncio.Event]] = {}  # By job.
        self._reader: asyncio.Task[None] | None = None

    async def end(self) -> str:
        """The cursor after which only new results come."""
        newest = await self._redis.xrevrange(self._stream, count=1)
        return newest[0][0].decode() if newest else "0-0"

    async def after(self, cursor: str) -> list[tuple[str, str]]:
        streams = await self._redis.xread({self._stream: cursor}, 256, BLOCK_MS)
        entries = streams[0][1] if streams else []
        return [(own.decode(), fields[b"job"].decode()) for own, fields in entries]

    @contextmanager
    def watching(self, job_id: str) -> Iterator[asyncio.Event]:
        """Gives an event that is set whenever the job may have finished since the block began."""
        waiters, news = self._waiters.setdefault(job_id, set()), asyncio.Event()
        waiters.add(news)
        if self._reader is None or self._reader.done():
            self._reader = asyncio.create_task(self._read_for_waiters())
        try:
            yield news
        finally:
            waiters.remove(news)
            if not waiters:
                del self._waiters[job_id]

    async def _read_for_waiters(self) -> None:
        while self._waiters:
            try:
                cursor = await self.end()
                self._wake(*self._waiters)  # Their jobs may lie just before the cursor.
                while self._waiters:
                    if finished := await self.after(cursor):
                        cursor = finished[-1][0]
                        self._wake(*(json.loads(job)["id"] for _, job in finished))
            except RedisError:
                self._wake(*self._waiters)  # Each then finds out for itself whether Redis is away.
                await asyncio.sleep(RECONNECT_PAUSE_S)

    def _wake(self, *job_ids: str) -> None:
        for job_id in job_ids:
            for news in self._waiters.get(job_id, ()):
                news.set()

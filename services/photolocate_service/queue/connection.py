"""Reaching one queue's keys in Redis."""

from importlib import resources
from typing import Any

from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from photolocate_service.settings import QueueSettings

GROUP = "workers"
BLOCK_MS = 1000  # Well under the socket's timeout.
SOCKET_TIMEOUT_S = 15  # Long enough to write the largest photo to disk.


class Connection:
    def __init__(self, settings: QueueSettings) -> None:
        # No silent retries: repeating a command whose reply was lost could queue a job twice.
        pool = BlockingConnectionPool.from_url(
            settings.redis_url,
            protocol=2,
            retry=Retry(NoBackoff(), 0),
            max_connections=1024,
            socket_connect_timeout=2,
            socket_timeout=SOCKET_TIMEOUT_S,
        )
        self.redis: Any = Redis.from_pool(pool)
        self._prefix = key_prefix(settings.name)
        self._limits = settings.max_jobs, settings.max_bytes, settings.result_ttl_s
        source = resources.files(__package__).joinpath("scripts.lua").read_text()
        self._script = self.redis.register_script(source)

    def key(self, name: str) -> str:
        return self._prefix + name

    async def run(self, operation: str, *arguments: str | bytes | int) -> Any:
        """Run one of the operations in scripts.lua."""
        return await self._script([self._prefix], [operation, *self._limits, *arguments])


def key_prefix(queue_name: str) -> str:
    return f"photolocate:{queue_name}:"

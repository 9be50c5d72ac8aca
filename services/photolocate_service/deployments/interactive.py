"""Interactive requests: batched when they pile up, retried, and given a deadline."""

import asyncio
import logging
from collections import deque
from contextvars import Context
from dataclasses import dataclass

from photolocate_service.deployments.chain import Chain, Outcome
from photolocate_service.errors import UnavailableError
from photolocate_service.logs import request_id
from photolocate_service.query import Query

DEADLINE_S = 30.0
BATCH_PHOTOS = 8
BATCH_BYTES = 4 * 2**20
TRIES = 3
_log = logging.getLogger(__name__)


@dataclass
class _Request:
    id: str | None
    query: Query
    outcome: asyncio.Future[Outcome]


class InteractiveLocator:
    """A lone request goes at once. Only those that arrive while every lane is busy are batched."""

    def __init__(self, chain: Chain, cores: int) -> None:
        self._chain, self._max_lanes = chain, cores + 1
        self._waiting: deque[_Request] = deque()
        self._lanes: set[asyncio.Task[None]] = set()

    async def locate(self, query: Query) -> Outcome:
        request = _Request(request_id.get(), query, asyncio.get_running_loop().create_future())
        self._waiting.append(request)
        if len(self._lanes) < self._max_lanes:
            self._lanes.add(asyncio.create_task(self._run_lane(), context=Context()))
        try:
            async with asyncio.timeout(DEADLINE_S):
                return await request.outcome
        except TimeoutError:
            raise UnavailableError(f"no answer within {DEADLINE_S:g} s; try again") from None

    async def _run_lane(self) -> None:
        try:
            while batch := self._next_batch():
                if not await self._try(batch):
                    await asyncio.gather(*map(self._retry_alone, batch))
        finally:
            self._lanes.discard(asyncio.current_task())

    def _next_batch(self) -> list[_Request]:
        batch: list[_Request] = []
        size = 0
        while self._waiting and len(batch) < BATCH_PHOTOS:
            size += len(self._waiting[0].query.photo)
            if batch and size > BATCH_BYTES:
                break
            if not (request := self._waiting.popleft()).outcome.done():
                batch.append(request)
        return batch

    async def _try(self, batch: list[_Request]) -> bool:
        try:
            async with asyncio.timeout(DEADLINE_S):
                async for n, outcome in self._chain.locate([request.query for request in batch]):
                    if not batch[n].outcome.done():
                        batch[n].outcome.set_result(outcome)
        except Exception as error:  # Serve does not retry a call that was on a replica as it died.
            fields = {"request_ids": [request.id for request in batch]}
            _log.warning("Locating failed: %.300r", error, extra={"fields": fields})
            return False
        return True

    async def _retry_alone(self, request: _Request) -> None:
        for retry in range(TRIES - 1):
            if not request.outcome.done():
                await asyncio.sleep(retry)
                await self._try([request])
        if not request.outcome.done():
            request.outcome.set_exception(UnavailableError("a replica failed; try again"))

"""Interactive requests: admitted up to a limit, batched when they pile up, and given a deadline."""

import asyncio
import logging
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import Context
from dataclasses import dataclass

from photolocate.errors import PhotoError
from photolocate.result import Result
from photolocate_service.deployments.chain import Chain, Outcome
from photolocate_service.errors import UnavailableError
from photolocate_service.query import Query

DEADLINE_S = 60.0
ADMITTED_PER_CORE = 32  # About a second of work.
BATCH_PHOTOS = 8
BATCH_BYTES = 4 * 2**20
TRIES = 3
_log = logging.getLogger(__name__)


@dataclass
class _Request:
    query: Query
    outcome: asyncio.Future[Outcome]


class InteractiveLocator:
    """A lone request goes at once. Only those that arrive while every lane is busy are batched."""

    def __init__(self, chain: Chain, cores: int) -> None:
        self._chain, self._room, self._max_lanes = chain, ADMITTED_PER_CORE * cores, cores + 1
        self._waiting: deque[_Request] = deque()
        self._lanes: set[asyncio.Task[None]] = set()

    @contextmanager
    def admission(self) -> Iterator[None]:
        if not self._room:
            raise UnavailableError("the service is overloaded; try again shortly")
        self._room -= 1
        try:
            yield
        finally:
            self._room += 1

    async def locate(self, query: Query) -> Result:
        request = _Request(query, asyncio.get_running_loop().create_future())
        self._waiting.append(request)
        if len(self._lanes) < self._max_lanes:
            self._lanes.add(asyncio.create_task(self._run_lane(), context=Context()))
        try:
            outcome = await asyncio.wait_for(request.outcome, DEADLINE_S)
        except TimeoutError:
            raise UnavailableError(f"no answer within {DEADLINE_S:g} s; try again") from None
        if isinstance(outcome, PhotoError):
            raise outcome
        return outcome

    async def _run_lane(self) -> None:
        try:
            while batch := self._next_batch():
                if not await self._try(batch):
                    for request in batch:
                        await self._retry_alone(request)
        finally:
            self._lanes.discard(asyncio.current_task())  # type: ignore[arg-type]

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
            _log.warning("Locating failed and is being retried: %r", error)
            return False
        return True

    async def _retry_alone(self, request: _Request) -> None:
        for retry in range(TRIES - 1):
            await asyncio.sleep(retry)
            if request.outcome.done() or await self._try([request]):
                return
        if not request.outcome.done():
            request.outcome.set_exception(UnavailableError("a replica failed; try again"))

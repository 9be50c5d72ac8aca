"""A replica's threads for compiled work, which serve interactive requests before queued ones."""

import asyncio
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from itertools import count
from queue import PriorityQueue
from typing import Any, TypeVar

from photolocate.parallel import single_threaded_libraries

_T = TypeVar("_T")
_R = TypeVar("_R")


class Threads:
    def __init__(self, threads: int) -> None:
        self._waiting: PriorityQueue[tuple[bool, int, Future[Any], Callable[[Any], Any], Any]]
        self._waiting, self._arrival = PriorityQueue(), count()
        self.count, self._in_hand = threads, 0
        for _ in range(threads):
            threading.Thread(target=self._work, daemon=True).start()

    async def map(self, work: Callable[[_T], _R], items: Sequence[_T], queued: bool) -> list[_R]:
        futures: list[Future[_R]] = [Future() for _ in items]
        for future, item in zip(futures, items, strict=True):
            self._waiting.put((queued, next(self._arrival), future, work, item))
        self._in_hand += len(items)
        try:
            return await asyncio.gather(*map(asyncio.wrap_future, futures))
        finally:
            self._in_hand -= len(items)

    @property
    def load(self) -> float:
        """The items of unfinished calls, for each thread."""
        return self._in_hand / self.count

    def _work(self) -> None:
        with single_threaded_libraries():
            while True:
                self._run(*self._waiting.get()[2:])

    @staticmethod
    def _run(future: Future[_R], work: Callable[[_T], _R], item: _T) -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work(item))
            except Exception as error:
                future.set_exception(error)

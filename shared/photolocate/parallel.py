"""Spreading photos over cores: one photo a thread, since every heavy step releases the GIL."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache
from typing import Any, TypeVar

import cv2
from threadpoolctl import ThreadpoolController

from photolocate.errors import InputError
from photolocate.heap import keep_freed_memory

_T = TypeVar("_T")
_R = TypeVar("_R")

Run = Callable[..., Any]
"""Called with a function and its arguments, to run it here or on another machine."""

_thread_pools = cache(ThreadpoolController)

keep_freed_memory(32)


def run_here(work: Callable[..., _R], *arguments: object) -> _R:
    return work(*arguments)


def available_cores() -> int:
    """Cores this process may use, within any affinity mask or container quota."""
    return max(1, min(cv2.getNumberOfCPUs(), os.cpu_count() or 1))


class _Shared:
    """A process-wide setting. The first user to enter makes it, and the last to leave undoes it."""

    def __init__(self, setting: Callable[[], AbstractContextManager[object]]) -> None:
        self._setting, self._undo = setting, ExitStack()
        self._lock, self._users = threading.Lock(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._undo.enter_context(self._setting())
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._undo.close()


@contextmanager
def _opencv_on_one_thread() -> Iterator[None]:
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    yield
    cv2.setNumThreads(threads)


single_threaded_blas = _Shared(lambda: _thread_pools().limit(limits=1, user_api="blas"))
_single_threaded_opencv = _Shared(_opencv_on_one_thread)


@contextmanager
def single_threaded_libraries() -> Iterator[None]:
    """Stop OpenCV and BLAS from splitting one photo's small arrays over threads."""
    with single_threaded_blas, _single_threaded_opencv:
        yield


def parallel_map(work: Callable[[_T], _R], items: Iterable[_T], jobs: int | None) -> Iterator[_R]:
    """Like `map`, on `jobs` threads, reading only a few items ahead of the consumer."""
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be at least 1, not {jobs}")
    jobs = jobs or available_cores()
    with single_threaded_libraries():
        if jobs == 1:
            yield from map(work, items)
            return
        pool = ThreadPoolExecutor(jobs)
        running: deque[Future[_R]] = deque()
        try:
            for item in items:
                running.append(pool.submit(work, item))
                if len(running) >= 4 * jobs:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)

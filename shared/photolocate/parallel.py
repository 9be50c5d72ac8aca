"""Spreading photos over cores: one photo a thread, since every heavy step releases the GIL."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, TypeVar

import cv2
import numpy as np
from threadpoolctl import ThreadpoolController

from photolocate.errors import InputError

_T = TypeVar("_T")
_R = TypeVar("_R")

Run = Callable[..., Any]
"""Called with a function and its arguments, to run it here or on another machine."""

_lock = threading.Lock()
_holders = 0
_restore = ExitStack()
_thread_pools = cache(ThreadpoolController)

# glibc keeps freed blocks up to the size of the largest it has seen freed (see M_MMAP_THRESHOLD in
# mallopt(3)). Otherwise each photo's arrays are faulted in afresh. This is under the 16 MiB blocks
# of Pillow's large pictures, which must go back to the system.
np.empty(12 * 2**20, np.uint8)


def run_here(work: Callable[..., _R], *arguments: object) -> _R:
    return work(*arguments)


def available_cores() -> int:
    """Cores this process may use, within any affinity mask or container quota."""
    return max(1, min(cv2.getNumberOfCPUs(), os.cpu_count() or 1))


@contextmanager
def single_threaded_libraries() -> Iterator[None]:
    """Stop OpenCV and BLAS from splitting one photo's small arrays over threads.

    Their settings are process-wide, so the last user to leave puts them back.
    """
    global _holders
    with _lock:
        if not _holders:
            _restore.enter_context(_thread_pools().limit(limits=1, user_api="blas"))
            _restore.callback(cv2.setNumThreads, cv2.getNumThreads())
            cv2.setNumThreads(1)
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _restore.close()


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

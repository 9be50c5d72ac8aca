"""Timing a piece of work, in milliseconds."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

from photolocate import Library


def wall_ms(work: Callable[[], object]) -> float:
    return _timed(work, time.perf_counter)


def cpu_ms(work: Callable[[], object]) -> float:
    """Of all this process's threads."""
    return _timed(work, time.process_time)


def locate_cpu_ms(library: Library, photos: Sequence[Path], jobs: int | None) -> float:
    """For each photo, from file to result."""
    library.locate(photos[0])  # The first also loads the library.
    return cpu_ms(lambda: list(library.locate_many(photos, jobs=jobs))) / len(photos)


def _timed(work: Callable[[], object], clock: Callable[[], float]) -> float:
    started = clock()
    work()
    return 1000 * (clock() - started)

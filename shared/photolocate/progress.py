"""How long jobs report progress."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

_T = TypeVar("_T")

Progress = Callable[[str, int, int], None]
"""Called with the step's name, how many items are done, and how many there are."""


def no_progress(_step: str, _done: int, _total: int) -> None:
    pass


def tracked(
    items: Iterable[_T], progress: Progress, step: str, total: int, start: int = 0
) -> Iterator[_T]:
    progress(step, start, total)
    for done, item in enumerate(items, start + 1):
        progress(step, done, total)
        yield item

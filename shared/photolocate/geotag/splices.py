"""A change to a file as a few replaced ranges of bytes, which is small to record and to undo."""

from collections.abc import Sequence
from typing import NamedTuple


class Splice(NamedTuple):
    start: int
    end: int
    data: bytes


def spliced(data: bytes, splices: Sequence[Splice]) -> bytes:
    """`splices` are in order, and do not overlap."""
    parts: list[bytes | memoryview] = []
    view, done = memoryview(data), 0
    for start, end, new in splices:
        parts += view[done:start], new
        done = end
    return b"".join([*parts, view[done:]])


def inverse(data: bytes, splices: Sequence[Splice]) -> list[Splice]:
    """The splices that turn `spliced(data, splices)` back into `data`."""
    undoing, shift = [], 0
    for start, end, new in splices:
        undoing.append(Splice(start + shift, start + shift + len(new), data[start:end]))
        shift += len(new) - (end - start)
    return undoing

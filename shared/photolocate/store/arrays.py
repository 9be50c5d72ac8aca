"""A dataclass of arrays as one file: its fields in order, each a .npy record on 64 bytes."""

import math
import mmap
import os
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.lib import format as npy

from photolocate.errors import LibraryError

_T = TypeVar("_T")
_ALIGNMENT = 64


def save_arrays(path: Path, value: object) -> int:
    """Write to disk, past any cache, and return the size in bytes."""
    with path.open("wb") as file:
        for array in _flatten(value):
            file.write(bytes(-file.tell() % _ALIGNMENT))
            npy.write_array(file, np.ascontiguousarray(array), (1, 0), allow_pickle=False)
        file.flush()
        os.fsync(file.fileno())
        return file.tell()


def map_arrays(path: Path, kind: type[_T]) -> _T:
    """Memory-map the file. The arrays are read-only, and outlive the file's removal."""
    try:
        with path.open("rb") as file:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        value: _T = _build(kind, mapped)
    except (OSError, ValueError) as error:
        raise LibraryError(
            f"cannot read {path} ({error}); `photolocate rebuild` makes the index again"
        ) from error
    return value


def release_pages(value: object) -> None:
    """Give back the memory of any mapped arrays in `value`. They are read in again if used."""
    for array in _flatten(value):
        while isinstance(array, np.ndarray):
            array = array.base
        if isinstance(array, memoryview) and isinstance(array.obj, mmap.mmap):
            array.obj.madvise(mmap.MADV_DONTNEED)


def _flatten(value: Any) -> Iterator[Any]:
    if is_dataclass(value):
        for field in fields(value):
            yield from _flatten(getattr(value, field.name))
    else:
        yield value


def _build(kind: Any, mapped: Any) -> Any:
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(*(_build(field.type, mapped) for field in fields(kind)))
    mapped.seek(-mapped.tell() % _ALIGNMENT, os.SEEK_CUR)
    npy.read_magic(mapped)
    shape, _, dtype = npy.read_array_header_1_0(mapped)
    array = np.frombuffer(mapped, dtype, math.prod(shape), mapped.tell()).reshape(shape)
    mapped.seek(array.nbytes, os.SEEK_CUR)
    return array

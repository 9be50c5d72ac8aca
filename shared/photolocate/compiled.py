"""Array types, and the decorator that compiles a kernel for them."""

from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Ints = NDArray[np.int32]
Bytes = NDArray[np.uint8]
Words = NDArray[np.uint16]
Signatures = NDArray[np.uint64]
Positions = NDArray[np.int8]
Mask = NDArray[np.bool_]

_P = ParamSpec("_P")
_R = TypeVar("_R")


def _numba_type(spec: str) -> Any:
    name, _, axes = spec.removeprefix("out ").partition("[")
    scalar = getattr(numba.types, name)
    if not axes:
        return scalar
    return numba.types.Array(scalar, axes.count(":"), "C", readonly=not spec.startswith("out "))


def kernel(*arguments: str) -> Callable[[Callable[_P, _R]], Callable[_P, _R]]:
    """Compile on import, cached on disk, to code that releases the GIL.

    An argument is "int64", "float32[:, :]" or, if the kernel writes to it, "out float32[:]".
    Declaring the others read-only lets one compiled version take ordinary arrays, memory maps and
    Ray's object store alike.
    """
    compiler = numba.njit(
        tuple(map(_numba_type, arguments)),
        nogil=True,
        cache=True,
        fastmath=True,
        error_model="numpy",
    )
    return cast("Callable[[Callable[_P, _R]], Callable[_P, _R]]", compiler)

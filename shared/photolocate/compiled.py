"""Array types, the decorator that compiles a kernel for them, and two processor instructions."""

from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic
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


@intrinsic  # type: ignore[untyped-decorator]
def count_bits(_context: Any, _value: Any) -> Any:
    return numba.int64(numba.uint64), lambda _c, builder, _s, values: builder.ctpop(values[0])


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_context: Any, array: Any, _index: Any) -> Any:
    """Start loading an element of a flat array. An index past the end is harmless."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        data = context.make_array(array)(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(data, [values[1]]), cgutils.voidptr_t)
        flags = [cgutils.int32_t(flag) for flag in (0, 3, 1)]  # To read, to keep close, as data.
        kind = ir.FunctionType(ir.VoidType(), [address.type, *(flag.type for flag in flags)])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [address, *flags])

    return numba.void(array, numba.int64), generate

"""A vector of four floats for Numba: one lane for each roll of a round.

The four rolls between two turns lead to the same hands, so one instruction can serve them all. Numba does not
find that by itself: plain Numba loops were 1.5 to 1.8 times slower, which is the only reason for this file.

Each operation is a Numba intrinsic. It is called with the types of its arguments, and returns a signature and a
function that emits the LLVM instructions. Arrays given to `load` and `store` are C-contiguous, of shape (hands, 4);
no bounds are checked.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types

from catan_lab.solver.kernels.tables import Array

WIDTH = 4
_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
_INDEX = ir.IntType(32)

_intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic


def aligned_zeros(rows: int) -> Array:
    """Zeros of shape (rows, 4), with no row split between cache lines."""
    raw = np.zeros(WIDTH * (rows + 1))
    skip = -raw.ctypes.data // raw.itemsize % WIDTH
    return raw[skip : skip + WIDTH * rows].reshape(rows, WIDTH)


class _Lanes(types.Type):  # type: ignore[misc]
    """The vector's type, as Numba sees it."""


_LANES = _Lanes("catan_lab.Lanes")


@extending.register_model(_Lanes)
class _Model(extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def _row_pointer(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [args[1]])


def _vector(builder: Any, floats: Any) -> Any:
    vector = ir.Constant(_VECTOR, ir.Undefined)
    for at, value in enumerate(floats):
        vector = builder.insert_element(vector, value, _INDEX(at))
    return vector


@_intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    """array[row]"""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_row_pointer(context, builder, signature, args), align=8)

    return _LANES(array, types.intp), emit


@_intrinsic
def store(_: Any, array: Any, row: Any, lanes: Any) -> Any:
    """array[row] = lanes"""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _row_pointer(context, builder, signature, args), align=8)

    return types.none(array, types.intp, _LANES), emit


@_intrinsic
def pack(_: Any, first: Any, second: Any, third: Any, fourth: Any) -> Any:
    """Four floats as a vector."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return _vector(builder, args)

    return _LANES(*[types.float64] * WIDTH), emit


@_intrinsic
def lane(_: Any, lanes: Any, at: Any) -> Any:
    """lanes[at]"""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.extract_element(*args)

    return types.float64(_LANES, types.intp), emit


@_intrinsic
def add_scaled(_: Any, total: Any, factor: Any, lanes: Any) -> Any:
    """total + factor * lanes"""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        product = builder.fmul(_vector(builder, [args[1]] * WIDTH), args[2], flags=["contract"])
        return builder.fadd(args[0], product, flags=["contract"])

    return _LANES(_LANES, types.float64, _LANES), emit


@_intrinsic
def least(_: Any, first: Any, second: Any) -> Any:
    """The smaller of two vectors, lane by lane."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *args), *args)

    return _LANES(_LANES, _LANES), emit

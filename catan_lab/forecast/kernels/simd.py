"""Vectors of floats for Numba, so that one instruction does the work of several.

The four rolls between two turns lead to the same hands, and so do the layers of one batch. Numba does not find that by
itself: plain Numba loops over the four rolls were 1.5 to 1.8 times slower, which is the only reason for this file.

A vector is one row of a C-contiguous array of shape (hands, lanes) or (hands, 4 rolls, lanes). A float64 array has one
lane, and a float32 array has eight, so Numba compiles each kernel for the width that it gets. No bounds are checked.

Vectors take `+`, `-`, `*` and `/`, with each other or with numbers. Each function below is a Numba intrinsic: it is
called with the types of its arguments, and returns a signature and a function that emits the LLVM instructions.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types

from catan_lab.forecast.kernels import ROLLS, WIDE, Array

_CACHE_LINE = 64  # bytes
_INDEX = ir.IntType(32)

_intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic


def aligned_empty(*shape: int) -> Array:
    """An array that starts on a cache line. The last length is the lanes: 1 or `WIDE`."""
    size = math.prod(shape)
    raw = np.empty(size + _CACHE_LINE, np.float32 if shape[-1] == WIDE else np.float64)
    skip = -raw.__array_interface__["data"][0] % _CACHE_LINE // raw.itemsize
    return raw[skip : skip + size].reshape(shape)


class _Vector(types.Type):  # type: ignore[misc]
    """A vector's type, as Numba sees it."""

    def __init__(self, dtype: Any, size: int) -> None:
        self.dtype, self.size = dtype, size
        super().__init__(f"catan_lab.Vector({dtype}, {size})")


@extending.register_model(_Vector)
class _Model(extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Vector) -> None:
        super().__init__(manager, kind, ir.VectorType(manager.lookup(kind.dtype).get_value_type(), kind.size))


def _row_type(array: Any) -> _Vector:
    lanes = WIDE if array.dtype == types.float32 else 1
    return _Vector(array.dtype, ROLLS * lanes if array.ndim == 3 else lanes)


def _row_pointer(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array = signature.args[0]
    data = context.make_array(array)(context, builder, args[0]).data
    return builder.gep(builder.bitcast(data, context.get_value_type(_row_type(array)).as_pointer()), [args[1]])


def _pick(builder: Any, first: Any, second: Any, places: list[int]) -> Any:
    """The floats at these places of two vectors laid end to end."""
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_INDEX, len(places)), places))


def _as_vector(context: Any, builder: Any, value: Any, kind: Any, vector: _Vector) -> Any:
    """A vector as it is, or a number in every place."""
    if kind == vector:
        return value
    empty = ir.Constant(context.get_value_type(vector), ir.Undefined)
    one = builder.insert_element(empty, context.cast(builder, value, kind, vector.dtype), _INDEX(0))
    return _pick(builder, one, empty, [0] * vector.size)


def _as_vectors(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    typed = zip(args, signature.args, strict=True)
    return [_as_vector(context, builder, value, kind, signature.return_type) for value, kind in typed]


def _define_operator(function: Callable[..., Any], instruction: str) -> None:
    def result_type(first: Any, second: Any) -> Any:
        return next((kind for kind in (first, second) if isinstance(kind, _Vector)), None)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return getattr(builder, instruction)(*_as_vectors(context, builder, signature, args), flags=["contract"])

    extending.type_callable(function)(lambda _context: result_type)
    for operands in ((_Vector, _Vector), (_Vector, types.Number), (types.Number, _Vector)):
        extending.lower_builtin(function, *operands)(emit)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")


@_intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    """array[row]"""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_row_pointer(context, builder, signature, args), align=4)

    return _row_type(array)(array, types.intp), emit


@_intrinsic
def store(_: Any, array: Any, row: Any, vector: Any) -> Any:
    """array[row] = vector"""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _row_pointer(context, builder, signature, args), align=4)

    return types.none(array, types.intp, _row_type(array)), emit


@_intrinsic
def zero_row(_: Any, array: Any) -> Any:
    """Zeros in the shape of one of the array's rows."""

    def emit(context: Any, _builder: Any, signature: Any, _args: Any) -> Any:
        return ir.Constant(context.get_value_type(signature.return_type), None)

    return _row_type(array)(array), emit


@_intrinsic
def join_rolls(_: Any, first: Any, second: Any, third: Any, fourth: Any) -> Any:
    """One vector from those of the four rolls."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        halves = [_pick(builder, pair[0], pair[1], list(range(2 * first.size))) for pair in (args[:2], args[2:])]
        return _pick(builder, halves[0], halves[1], list(range(ROLLS * first.size)))

    return _Vector(first.dtype, ROLLS * first.size)(first, second, third, fourth), emit


@_intrinsic
def split_rolls(_: Any, vector: Any) -> Any:
    """The vectors of the four rolls, as a tuple."""
    lanes = vector.size // ROLLS

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        places = [list(range(roll * lanes, (roll + 1) * lanes)) for roll in range(ROLLS)]
        parts = [_pick(builder, args[0], args[0], own) for own in places]
        return context.make_tuple(builder, signature.return_type, parts)

    return types.UniTuple(_Vector(vector.dtype, lanes), ROLLS)(vector), emit


@_intrinsic
def where_less(_: Any, first: Any, second: Any, then: Any, otherwise: Any) -> Any:
    """np.where(first < second, then, otherwise), where `first` is a vector and the others may be numbers."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vectors = _as_vectors(context, builder, signature, args)
        return builder.select(builder.fcmp_ordered("<", *vectors[:2]), *vectors[2:])

    return first(first, second, then, otherwise), emit


@_intrinsic
def least(_: Any, first: Any, second: Any) -> Any:
    """np.minimum(first, second)"""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *args), *args)

    return first(first, first), emit


@_intrinsic
def greatest(_: Any, first: Any, second: Any) -> Any:
    """np.maximum(first, second)"""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *args), *args)

    return first(first, first), emit


@_intrinsic
def largest_in(_: Any, vector: Any) -> Any:
    """float(vector.max())"""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        largest, *others = (builder.extract_element(args[0], _INDEX(at)) for at in range(vector.size))
        for other in others:
            largest = builder.select(builder.fcmp_ordered(">", other, largest), other, largest)
        return context.cast(builder, largest, vector.dtype, types.float64)

    return types.float64(vector), emit

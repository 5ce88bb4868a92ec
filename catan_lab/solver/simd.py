"""A vector of four floats for Numba: one lane for each roll of a round.

The four rolls between two turns lead to the same hands, so one instruction can serve them all. Numba does not
find that by itself. Arrays given to `load` and `store` are C-contiguous, of shape (hands, 4); no bounds are checked.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types

WIDTH = 4
_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
_INDEX = ir.IntType(32)

_intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic


class _Lanes(types.Type):  # type: ignore[misc]
    pass


_LANES = _Lanes("catan_lab.Lanes")


@extending.register_model(_Lanes)
class _Model(extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def _row(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [args[1]])


def _vector(builder: Any, floats: Any) -> Any:
    vector = ir.Constant(_VECTOR, ir.Undefined)
    for at, value in enumerate(floats):
        vector = builder.insert_element(vector, value, _INDEX(at))
    return vector


@_intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    return _LANES(array, types.intp), lambda c, b, sig, args: b.load(_row(c, b, sig, args), align=8)


@_intrinsic
def store(_: Any, array: Any, row: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _row(context, builder, signature, args), align=8)

    return types.none(array, types.intp, _LANES), emit


@_intrinsic
def pack(_: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    return _LANES(*[types.float64] * WIDTH), lambda _c, builder, _sig, args: _vector(builder, args)


@_intrinsic
def lane(_: Any, lanes: Any, at: Any) -> Any:
    return types.float64(_LANES, types.intp), lambda _c, builder, _sig, args: builder.extract_element(*args)


@_intrinsic
def add_scaled(_: Any, total: Any, factor: Any, lanes: Any) -> Any:
    """total + factor * lanes"""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        product = builder.fmul(_vector(builder, [args[1]] * WIDTH), args[2], flags=["contract"])
        return builder.fadd(args[0], product, flags=["contract"])

    return _LANES(_LANES, types.float64, _LANES), emit


@_intrinsic
def least(_: Any, first: Any, second: Any) -> Any:
    return _LANES(_LANES, _LANES), lambda _c, b, _sig, args: b.select(b.fcmp_ordered("<", *args), *args)

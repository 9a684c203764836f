"""Four floats in one register, for compiled loops. Numba does not find that form of a sparse product by itself."""

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.extending import models, register_model

LANES = 4
intrinsic: Any = extending.intrinsic
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


class _Lanes(types.Type):
    pass


_LANES = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, kind: Any, array: Any, row: Any) -> Any:
    start = context.make_array(kind)(context, builder, array).data
    return builder.gep(builder.bitcast(start, _VECTOR.as_pointer()), [row])


@intrinsic
def zeros(typing: Any) -> Any:
    return _LANES(), lambda *_: _VECTOR([0.0] * LANES)


@intrinsic
def load(typing: Any, array: Any, row: Any) -> Any:
    """A row of a C-ordered array that has four columns."""
    return _LANES(array, types.uint64), lambda context, builder, _, given: builder.load(
        _address(context, builder, array, *given), align=8
    )


@intrinsic
def store(typing: Any, array: Any, row: Any, lanes: Any) -> Any:
    def code(context: Any, builder: Any, _: Any, given: Any) -> None:
        builder.store(given[2], _address(context, builder, array, *given[:2]), align=8)

    return types.void(array, types.uint64, lanes), code


@intrinsic
def add_times(typing: Any, total: Any, factor: Any, lanes: Any) -> Any:
    """total + factor * lanes."""

    def code(context: Any, builder: Any, _: Any, given: Any) -> Any:
        factors = _VECTOR(None)
        for lane in range(LANES):
            factors = builder.insert_element(factors, given[1], ir.IntType(32)(lane))
        return builder.fadd(given[0], builder.fmul(factors, given[2]))

    return _LANES(total, types.float64, lanes), code

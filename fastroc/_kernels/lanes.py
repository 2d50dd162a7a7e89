"""LANES 32-bit integers as one value, which stays in vector registers.

Numba vectorises only innermost loops, so sums across a loop would otherwise pass through memory.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import models, register_model

from .intrinsics import intrinsic, load_vector, spread, vector_address

LANES = 64
_VECTOR = ir.VectorType(ir.IntType(32), LANES)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("Lanes")


register_model(_LanesType)(lambda dmm, kind: models.PrimitiveModel(dmm, kind, _VECTOR))
_LANES = _LanesType()


@intrinsic
def repeated(context: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return spread(builder, args[0], LANES)

    return _LANES(types.uint32), generate


@intrinsic
def load_bytes(context: Any, array: Any, start: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(load_vector(context, builder, signature, args, LANES), _VECTOR)

    return _LANES(array, types.uint64), generate


@intrinsic
def store(context: Any, array: Any, start: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], vector_address(context, builder, signature, args, LANES), align=1)

    return types.void(array, types.uint64, _LANES), generate


@intrinsic
def plus(context: Any, a: Any, b: Any) -> Any:
    return _LANES(_LANES, _LANES), lambda context, builder, signature, args: builder.add(*args)


@intrinsic
def times(context: Any, a: Any, b: Any) -> Any:
    return _LANES(_LANES, _LANES), lambda context, builder, signature, args: builder.mul(*args)

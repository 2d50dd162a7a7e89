"""Several numbers as one value, which stays in vector registers: LANES counts, or a BUNDLE of floats.

Numba vectorises only innermost loops, so sums across a loop would otherwise pass through memory.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from .intrinsics import intrinsic, load_vector, spread, vector_address

LANES, BUNDLE = 64, 8


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, element: Any, count: int) -> None:
        super().__init__(f"Lanes({element})")
        self.vector = ir.VectorType(element, count)


register_model(_LanesType)(lambda dmm, kind: models.PrimitiveModel(dmm, kind, kind.vector))
_COUNTS, _FLOATS = _LanesType(ir.IntType(32), LANES), _LanesType(ir.DoubleType(), BUNDLE)


@intrinsic
def repeated(context: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return spread(builder, args[0], signature.return_type.vector.count)

    return _FLOATS(value) if value == types.float64 else _COUNTS(types.uint32), generate


def _loader(kind: _LanesType, convert: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return convert(builder, load_vector(context, builder, signature, args, kind.vector.count))

    return intrinsic(lambda context, array, start: (kind(array, types.uint64), generate))


load_counts = _loader(_COUNTS, lambda builder, own: builder.zext(own, _COUNTS.vector))
load_drawn = _loader(_FLOATS, lambda builder, own: builder.uitofp(own, _FLOATS.vector))
"""The bytes from array[start] on."""
load = _loader(_FLOATS, lambda builder, own: own)
"""The floats from array[start] on."""


@intrinsic
def where_zero(context: Any, tested: Any, lanes: Any) -> Any:
    """`lanes` where the tested bundle has 0, and 0 elsewhere."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        zeros = _FLOATS.vector(None)
        return builder.select(builder.fcmp_ordered("==", args[0], zeros), args[1], zeros)

    return _FLOATS(_FLOATS, _FLOATS), generate


@intrinsic
def transposed(context: Any, bundles: Any) -> Any:
    """For a tuple of BUNDLE bundles, the first lane of each, then the second, and so on."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        rows, places = cgutils.unpack_tuple(builder, args[0]), ir.VectorType(ir.IntType(32), BUNDLE)
        evens, odds = (places([*range(first, 2 * BUNDLE, 2)]) for first in (0, 1))
        for _ in range(BUNDLE.bit_length() - 1):
            pairs = list(zip(rows[::2], rows[1::2], strict=True))
            rows = [builder.shuffle_vector(*pair, own) for own in (evens, odds) for pair in pairs]
        return context.make_tuple(builder, bundles, rows)

    return bundles(bundles), generate


@intrinsic
def store(context: Any, array: Any, start: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = vector_address(context, builder, signature, args, lanes.vector.count)
        builder.store(args[2], address, align=1)

    return types.void(array, types.uint64, lanes), generate


def _operator(name: str) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return getattr(builder, f"f{name}" if signature.return_type == _FLOATS else name)(*args)

    return intrinsic(lambda context, a, b: (a(a, a), generate))


plus, times = _operator("add"), _operator("mul")

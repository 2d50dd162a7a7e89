"""128-bit products."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


def _wide_product(context: Any, a: Any, b: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        wide, word = ir.IntType(128), ir.IntType(64)
        product = builder.mul(builder.zext(args[0], wide), builder.zext(args[1], wide))
        halves = builder.lshr(product, wide(64)), product
        return context.make_tuple(
            builder, signature.return_type, [builder.trunc(half, word) for half in halves]
        )

    return types.UniTuple(types.uint64, 2)(types.uint64, types.uint64), generate


wide_product: Any = intrinsic(_wide_product)
"""The high and the low 64 bits of the product of two uint64."""

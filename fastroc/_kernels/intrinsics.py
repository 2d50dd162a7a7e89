"""Two instructions that Numba has no name for."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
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


def _fetch_to_write(context: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, args[0]).data
        address, flag = (
            builder.bitcast(builder.gep(data, [args[1]]), cgutils.voidptr_t),
            ir.IntType(32),
        )
        kind = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
        prefetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(prefetch, [address, flag(1), flag(3), flag(1)])  # to write, to keep, as data

    return types.void(array, types.intp), generate


fetch_to_write: Any = intrinsic(_fetch_to_write)
"""Ask for the cache line of array[index], without waiting for it."""

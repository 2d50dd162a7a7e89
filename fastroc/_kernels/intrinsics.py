"""Instructions that Numba has no name for."""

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


WINDOW = 8


def _rank_in_window(context: Any, array: Any, start: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        whole, lane = context.make_array(array)(context, builder, args[0]), ir.IntType(32)
        if context.enable_boundscheck:
            last = builder.add(args[1], args[1].type(WINDOW - 1))
            cgutils.do_boundscheck(context, builder, last, whole.nitems)
        vector = ir.VectorType(args[2].type, WINDOW)
        address = builder.bitcast(builder.gep(whole.data, [args[1]]), vector.as_pointer())
        window = builder.load(address, align=1)
        first = builder.insert_element(vector(None), args[2], lane(0))
        values = builder.shuffle_vector(first, first, ir.VectorType(lane, WINDOW)(None))
        marks = builder.shuffle_vector(
            *(builder.icmp_signed(test, window, values) for test in ("<", "<=")),
            ir.VectorType(lane, 2 * WINDOW)(list(range(2 * WINDOW))),
        )
        count = builder.ctpop(builder.bitcast(marks, ir.IntType(2 * WINDOW)))
        return builder.zext(count, ir.IntType(64))

    return types.uint64(array, types.uint64, array.dtype), generate


rank_in_window: Any = intrinsic(_rank_in_window)
"""Of the WINDOW signed integers from array[start] on: twice those under `value`, plus those equal."""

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


def _fetcher(to_write: bool) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data, flag = (
            context.make_array(signature.args[0])(context, builder, args[0]).data,
            ir.IntType(32),
        )
        address = builder.bitcast(builder.gep(data, [args[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
        prefetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(prefetch, [address, flag(int(to_write)), flag(3), flag(1)])  # to keep, as data

    def fetch(context: Any, array: Any, index: Any) -> Any:
        return types.void(array, types.intp), generate

    return intrinsic(fetch)


fetch_to_read, fetch_to_write = _fetcher(False), _fetcher(True)
"""Ask for the cache line of array.flat[index], without waiting. The index may lie outside."""

WINDOW_BITS = 3
WINDOW = 1 << WINDOW_BITS


def _window_counter(*tests: str) -> Any:
    """An intrinsic that counts how often `array[start + i] <test> value` holds, for i < WINDOW."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        whole = context.make_array(signature.args[0])(context, builder, args[0])
        if context.enable_boundscheck:
            last = builder.add(args[1], args[1].type(WINDOW - 1))
            cgutils.do_boundscheck(context, builder, last, whole.nitems)
        vector, lane, n_marks = (
            ir.VectorType(args[2].type, WINDOW),
            ir.IntType(32),
            WINDOW * len(tests),
        )
        address = builder.bitcast(builder.gep(whole.data, [args[1]]), vector.as_pointer())
        window = builder.load(address, align=1)
        first = builder.insert_element(vector(None), args[2], lane(0))
        values = builder.shuffle_vector(first, first, ir.VectorType(lane, WINDOW)(None))
        found = [builder.icmp_signed(test, window, values) for test in tests]
        lanes = ir.VectorType(lane, n_marks)(list(range(n_marks)))
        marks = builder.bitcast(
            builder.shuffle_vector(found[0], found[-1], lanes), ir.IntType(n_marks)
        )
        return builder.ctpop(builder.zext(marks, ir.IntType(64)))

    def count(context: Any, array: Any, start: Any, value: Any) -> Any:
        return types.uint64(array, types.uint64, array.dtype), generate

    return intrinsic(count)


under_in_window = _window_counter("<")
"""How many of the WINDOW signed integers from array[start] on are under a value."""
rank_in_window = _window_counter("<", "<=")
"""Twice that, plus the number that equal it."""

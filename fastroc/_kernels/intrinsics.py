"""Instructions that Numba has no name for."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

intrinsic: Callable[[Callable[..., Any]], Any] = extending.intrinsic


def _wide_product(context: Any, a: Any, b: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        wide, word = ir.IntType(128), ir.IntType(64)
        product = builder.mul(builder.zext(args[0], wide), builder.zext(args[1], wide))
        halves = builder.lshr(product, wide(64)), product
        return context.make_tuple(
            builder, signature.return_type, [builder.trunc(half, word) for half in halves]
        )

    return types.UniTuple(types.uint64, 2)(types.uint64, types.uint64), generate


wide_product = intrinsic(_wide_product)
"""The high and the low 64 bits of the product of two uint64."""


@intrinsic
def viewed(context: Any, array: Any, kind: Any) -> Any:
    """`array.ravel().view(kind)`, without the checks that take 0.4 s to compile."""
    target = array.copy(dtype=kind.dtype, ndim=1)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        source = context.make_array(array)(context, builder, args[0])
        view, integer = context.make_array(target)(context, builder), source.nitems.type
        size, bits = kind.dtype.bitwidth, builder.mul(source.nitems, integer(array.dtype.bitwidth))
        layout = {"shape": [builder.udiv(bits, integer(size))], "strides": [integer(size // 8)]}
        data = builder.bitcast(source.data, view.data.type)
        context.populate_array(view, data=data, itemsize=size // 8, meminfo=None, **layout)
        return view._getvalue()

    return target(array, kind), generate


def _fetcher(to_write: bool) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, args[0]).data
        flag = ir.IntType(32)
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


def vector_address(context: Any, builder: Any, signature: Any, args: Any, length: int) -> Any:
    """Of array[start : start + length], for an intrinsic whose first two arguments those are."""
    array = context.make_array(signature.args[0])(context, builder, args[0])
    if context.enable_boundscheck:
        last = builder.add(args[1], args[1].type(length - 1))
        cgutils.do_boundscheck(context, builder, last, array.nitems)
    vector = ir.VectorType(context.get_data_type(signature.args[0].dtype), length)
    return builder.bitcast(builder.gep(array.data, [args[1]]), vector.as_pointer())


def load_vector(context: Any, builder: Any, signature: Any, args: Any, length: int) -> Any:
    return builder.load(vector_address(context, builder, signature, args, length), align=1)


def spread(builder: Any, value: Any, length: int) -> Any:
    """A vector with this value in every lane."""
    index = ir.IntType(32)
    first = builder.insert_element(ir.VectorType(value.type, length)(None), value, index(0))
    return builder.shuffle_vector(first, first, ir.VectorType(index, length)(None))


def _top_bits(context: Any, array: Any, start: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = load_vector(context, builder, signature, args, 64)
        return builder.bitcast(builder.icmp_signed("<", values, values.type(None)), ir.IntType(64))

    return types.uint64(array, types.uint64), generate


top_bits = intrinsic(_top_bits)
"""The top bits of the 64 integers from array[start] on, the first one's lowest."""


def _window_counter(*tests: str) -> Any:
    """An intrinsic that counts how often `array[start + i] <test> value` holds, for i < WINDOW."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        window = load_vector(context, builder, signature, args, WINDOW)
        values, n_marks = spread(builder, args[2], WINDOW), WINDOW * len(tests)
        found = [builder.icmp_signed(test, window, values) for test in tests]
        lanes = ir.VectorType(ir.IntType(32), n_marks)(list(range(n_marks)))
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


@intrinsic
def weight_in_window(context: Any, array: Any, start: Any, value: Any, weights: Any) -> Any:
    """`rank_in_window`, where each integer counts for the float64 at its place in `weights`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        window = load_vector(context, builder, signature, args, WINDOW)
        of_weights = types.void(weights), (args[3], args[1])
        masses = load_vector(context, builder, *of_weights, WINDOW)
        under, at_most = (
            builder.select(
                builder.icmp_signed(test, window, spread(builder, args[2], WINDOW)),
                masses,
                masses.type(None),
            )
            for test in ("<", "<=")
        )
        total = builder.fadd(under, at_most)
        while (half := total.type.count // 2) > 0:
            lanes = (ir.VectorType(ir.IntType(32), half)([*range(i, i + half)]) for i in (0, half))
            total = builder.fadd(*(builder.shuffle_vector(total, total, own) for own in lanes))
        return builder.extract_element(total, ir.IntType(32)(0))

    return types.float64(array, types.uint64, array.dtype, weights), generate

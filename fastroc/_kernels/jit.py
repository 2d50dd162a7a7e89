"""The JIT options and the disk cache, for every kernel."""

import contextlib
import inspect
import zlib
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Annotated, Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import overload, register_jitable
from numpy.typing import NDArray

In: TypeAlias = NDArray[Any]
"""A C-contiguous array that a kernel only reads."""
Out: TypeAlias = Annotated[NDArray[Any], "written"]
"""A C-contiguous array that a kernel may write to."""

Function = TypeVar("Function", bound=Callable[..., Any])

u64: Callable[[Any], Any] = np.uint64
"""Cast for subscripts, which then skip the negative-index fix-up, and for logical shifts."""
i64: Callable[[Any], Any] = np.int64

# Kernels never allocate. Without Numba's runtime, threads do not fight over reference counts.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

# Numba's cache sees neither compile flags nor edits to a callee's file, so names carry both.
_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_BUILD = zlib.crc32(_SOURCES + bytes([bool(numba.config.BOUNDSCHECK)]))


def helper(function: Function) -> Function:
    """Make a function callable from kernels."""
    return cast(Function, register_jitable(**_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """Make a function callable from kernels, for use inside hot loops."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


def pasted(function: Function) -> Function:
    """A large helper copied into its caller, because each level of calls adds compile time."""
    return cast(Function, numba.njit(inline="always")(function))


def summing(function: Function) -> Function:
    """A helper whose sums may be regrouped into vector lanes. NaN and infinity keep their meaning."""
    return cast(Function, register_jitable(fastmath={"reassoc"}, **_OPTIONS)(function))


def by_type(choose: Callable[..., Callable[..., Any]]) -> Callable[..., Any]:
    """A helper whose body `choose` picks from the Numba types of its arguments."""

    def compiled_only(*args: Any) -> Any:
        raise TypeError(f"{choose.__name__} runs only inside kernels")

    options = {"forceinline": True, **_OPTIONS}
    compiled_only.__name__ = compiled_only.__qualname__ = choose.__name__
    overload(compiled_only, jit_options=options, strict=False)(choose)
    return compiled_only


def _numba_type(value: Any, annotation: Any) -> Any:
    if isinstance(value, np.ndarray):
        element = numba.from_dtype(value.dtype)
        return numba.types.Array(element, value.ndim, "C", readonly=annotation != Out)
    # Numba casts numbers to fit a signature, so a first call must not decide their type.
    return numba.typeof(annotation() if annotation in (bool, int, float) else value)


def _load_cached(dispatcher: Any, signature: tuple[Any, ...]) -> None:
    """Load cached machine code without readying the compiler, which takes half a second.

    Only compiling needs Numba's registries; code that does not allocate runs without them.
    """
    context = dispatcher.targetctx.subtarget()
    context.refresh = lambda: None
    compiled = FunctionCache(dispatcher.py_func).load_overload(signature, context)
    if compiled is not None:
        dispatcher.add_overload(compiled)


class kernel:  # noqa: N801 (a decorator)
    """An entry point that releases the GIL, compiled once per combination of argument types.

    Each combination has a cache file of its own, because two processes that save different
    signatures under one name can corrupt the cache.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = cast(FunctionType, function)
        self._dispatcher: Any = None
        self.__doc__ = function.__doc__

    def __call__(self, *args: Any) -> Any:
        try:
            return self._dispatcher(*args)
        except TypeError:  # nothing is compiled for these types; kernels themselves never raise it
            pass
        pairs = zip(args, inspect.signature(self._function).parameters.values(), strict=True)
        signature = tuple(_numba_type(value, parameter.annotation) for value, parameter in pairs)
        with global_compiler_lock:
            if self._dispatcher is None:
                self._dispatcher = self._compile(signature)
            elif signature not in self._dispatcher.overloads:
                self._dispatcher.add_overload(self._compile(signature).overloads[signature])
        return self._dispatcher(*args)

    def _compile(self, signature: tuple[Any, ...]) -> Any:
        source = self._function
        twin = FunctionType(source.__code__, source.__globals__, source.__name__)
        twin.__qualname__ += f"_{zlib.crc32(repr(signature).encode(), _BUILD):08x}"
        dispatcher = numba.njit(nogil=True, **_OPTIONS)(twin)
        with contextlib.suppress(RuntimeError):  # no cache folder is writable
            dispatcher.enable_caching()
            _load_cached(dispatcher, signature)
        dispatcher.compile(signature)
        dispatcher.disable_compile()
        return dispatcher

"""Array-likes of any library as NumPy arrays, with their missing entries marked.

A library is consulted only if the caller has imported it.
"""

import contextlib
import sys
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from .._engine.numbering import as_two_values
from .._types import Array, ArrayLike

EXACT_INTEGERS = 2**53
"""float64 holds every integer up to here."""


class Column(NamedTuple):
    """Values by row. NaN, NaT and None may still be among them."""

    values: Array
    missing: Array | None = None
    categories: Array | None = None  # if given, `values` index these
    ordered: bool = False

    @property
    def is_plain(self) -> bool:
        """Whether `values` says everything."""
        return self.missing is None and self.categories is None

    def take(self, rows: Any) -> "Column":
        """Rows that are known not to be missing."""
        return self._replace(values=self.values[rows], missing=None)

    def decoded(self) -> Array:
        if self.categories is None or len(self.categories) == 0:
            return self.values
        return self.categories[self.values]


_LIBRARY_TYPES = {
    "pandas": ("DataFrame", "Series", "Index"),
    "pandas.api.extensions": ("ExtensionArray",),
    "polars": ("DataFrame", "Series"),
    "pyarrow": ("Table", "RecordBatch", "Array", "ChunkedArray"),
    "torch": ("Tensor",),
    "numpy.ma": ("MaskedArray",),
    "builtins": ("list", "tuple"),
    "collections.abc": ("Mapping",),
}


@lru_cache(maxsize=1024)
def _family(kind: type) -> str:
    """The name of the one of those types that `kind` derives from, or ""."""
    for library, names in _LIBRARY_TYPES.items():
        for name in names if library in sys.modules else ():
            if issubclass(kind, getattr(sys.modules[library], name, ())):
                return f"{library.partition('.')[0]}.{name}"
    return ""


def _if_any(mask: Any) -> Array | None:
    return np.asarray(mask) if mask.any() else None


def holds_large_values(values: Array) -> bool:
    """Whether an integer among these might not survive in a float64."""
    if values.size == 0 or values.dtype.itemsize < 8:
        return False
    if values.size <= 1000 and values.dtype.kind == "f":  # where reductions are slow to start
        return int(np.count_nonzero(np.abs(values) < EXACT_INTEGERS)) < values.size
    low, high = np.minimum.reduce(values, None), np.maximum.reduce(values, None)
    return not (low > -EXACT_INTEGERS and high < EXACT_INTEGERS)


def from_sequence(items: Any) -> Array:
    """Like `np.asarray`, but no integer is rounded and no number becomes text."""
    if len(items) and isinstance(items[0], str):
        return np.array(items, object)
    if len(items) and type(items[0]) is int:
        with contextlib.suppress(TypeError, ValueError):  # nearly ten times as fast, for labels
            return np.frombuffer(bytearray(items), np.uint8).astype(np.int64)
    values = np.asarray(items)
    kind = values.dtype.kind
    if kind == "f" and holds_large_values(values):
        large = np.isfinite(values) & (np.abs(values) >= EXACT_INTEGERS)
        if large.any() and not all(isinstance(x, float) for x in np.array(items, object)[large]):
            return np.array(items, object)
    return np.array(items, object) if kind in "US" else values


def _from_pandas(value: Any) -> Column:
    pandas, dtype = sys.modules["pandas"], value.dtype
    if isinstance(dtype, np.dtype):
        return Column(value.to_numpy())
    array = getattr(value, "array", value)
    if isinstance(dtype, pandas.CategoricalDtype):
        categories = array.categories.to_numpy()
        return Column(array.codes, _if_any(array.codes < 0), categories, bool(dtype.ordered))
    is_text = isinstance(dtype, pandas.StringDtype)
    if isinstance(dtype, pandas.ArrowDtype) or (is_text and dtype.storage == "pyarrow"):
        return _from_arrow(array.__arrow_array__())
    if dtype.kind in "biuf" and hasattr(dtype, "numpy_dtype"):
        values = array.to_numpy(dtype.numpy_dtype, na_value=dtype.numpy_dtype.type(0))
        return Column(values, _if_any(array.isna()))
    if is_text:
        codes, categories = array.factorize()
        return Column(codes, _if_any(codes < 0), np.asarray(categories, object))
    return Column(np.asarray(array))


def _from_polars(series: Any) -> Column:
    polars, dtype = sys.modules["polars"], series.dtype
    if dtype == polars.Boolean and "pyarrow" in sys.modules:  # NumPy unpacks bits ten times as fast
        return _from_arrow(series.to_arrow())
    missing = series.is_null().to_numpy() if series.null_count() else None
    if dtype in (polars.String, polars.Categorical, polars.Enum):
        if dtype != polars.Enum:
            series = series.cast(polars.Enum(series.unique().drop_nulls().cast(polars.String)))
        categories = np.array(series.dtype.categories.to_list(), object)
        codes = series.to_physical().fill_null(0).to_numpy()
        return Column(codes, missing, categories, dtype == polars.Enum)
    is_small_integer = dtype.is_integer() and "128" not in str(dtype)
    if is_small_integer or dtype.is_float() or dtype == polars.Boolean:
        filled = series if missing is None else series.fill_null(strategy="zero")
        return Column(filled.to_numpy(), missing)
    return Column(series.to_numpy() if dtype.is_temporal() else from_sequence(series.to_list()))


def _from_arrow(array: Any) -> Column:
    arrow = sys.modules["pyarrow"]
    if isinstance(array, arrow.ChunkedArray):
        array = array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
    kind = array.type
    if arrow.types.is_floating(kind) and not array.null_count:
        return Column(array.to_numpy())
    if arrow.types.is_string(kind) or arrow.types.is_large_string(kind):
        return _from_arrow(array.dictionary_encode())
    missing = array.is_null().to_numpy(zero_copy_only=False) if array.null_count else None
    if arrow.types.is_dictionary(kind):
        categories = from_sequence(array.dictionary.to_pylist())
        return Column(_from_arrow(array.indices).values, missing, categories, kind.ordered)
    if arrow.types.is_boolean(kind) and len(array):
        bits = np.unpackbits(np.frombuffer(array.buffers()[1], np.uint8), bitorder="little")
        return Column(bits[array.offset : array.offset + len(array)].view(bool), missing)
    if arrow.types.is_integer(kind) and missing is not None:
        array = array.fill_null(0)
    return Column(array.to_numpy(zero_copy_only=False), missing)


_NAMED_COLUMNS: dict[str, Callable[[Any], Iterable[tuple[Any, Any]]]] = {
    **dict.fromkeys(("collections.Mapping", "pandas.DataFrame"), lambda frame: frame.items()),
    **dict.fromkeys(
        ("pyarrow.Table", "pyarrow.RecordBatch"),
        lambda table: zip(table.column_names, table.columns, strict=True),
    ),
    "polars.DataFrame": lambda frame: ((series.name, series) for series in frame.get_columns()),
}


def named_columns(value: Any) -> list[tuple[Any, Any]] | None:
    """The names and columns of a mapping or data frame; None for anything else."""
    reader = _NAMED_COLUMNS.get(_family(value.__class__))
    return None if reader is None else list(reader(value))


def _is_uniform_frame(value: Any, family: str) -> bool:
    """Whether a frame's own conversion loses nothing. It is much faster for many columns."""
    if family == "pandas.DataFrame":
        dtypes = set(value.dtypes.to_numpy())
        return len(dtypes) == 1 and isinstance(dtypes.pop(), np.dtype)
    return (
        family == "polars.DataFrame" and len(set(value.dtypes)) == 1 and value.dtypes[0].is_float()
    )


def _stack(named: list[tuple[Any, Any]], name: str) -> Column:
    columns = [as_column(column, f"{name}[{key!r}]") for key, column in named]
    if len({len(column.values) for column in columns}) != 1:
        raise ValueError(f"{name} must have columns, all of one length")
    if len(columns) == 1:
        values, missing, categories, ordered = columns[0]
        missing = None if missing is None else missing[:, None]
        return Column(values[:, None], missing, categories, ordered)
    arrays = [column.values if column.ordered else column.decoded() for column in columns]
    mixed = len({array.dtype for array in arrays}) > 1
    if mixed and any(
        a.dtype.kind not in "biuf" or (a.dtype.kind != "f" and holds_large_values(a))
        for a in arrays
    ):
        arrays = [array.astype(object) for array in arrays]
    missing = None
    if any(column.missing is not None for column in columns):
        nothing = np.zeros(len(arrays[0]), bool)
        missing = np.stack([nothing if c.missing is None else c.missing for c in columns]).T
    return Column(np.stack(arrays).T, missing)


def _from_torch(value: Any) -> Column:
    tensor = value.detach()
    is_narrow = tensor.is_floating_point() and tensor.element_size() < 4
    return Column((tensor.float() if is_narrow else tensor).numpy())


_READERS: dict[str, Callable[[Any], Column]] = {
    **dict.fromkeys(
        ("builtins.list", "builtins.tuple"), lambda items: Column(from_sequence(items))
    ),
    **dict.fromkeys(("pandas.Series", "pandas.Index", "pandas.ExtensionArray"), _from_pandas),
    **dict.fromkeys(("pyarrow.Array", "pyarrow.ChunkedArray"), _from_arrow),
    "polars.Series": _from_polars,
    "torch.Tensor": _from_torch,
    "numpy.MaskedArray": lambda a: Column(np.asarray(a.data), _if_any(np.ma.getmaskarray(a))),
    "": lambda value: Column(np.asarray(value)),
}


def as_array(value: ArrayLike, name: str) -> Column:
    """An array-like of one dimension or more."""
    family = _family(value.__class__)
    if family in _NAMED_COLUMNS:
        is_uniform = _is_uniform_frame(value, family)
        column = (
            Column(value.to_numpy()) if is_uniform else _stack(named_columns(value) or [], name)
        )
    else:
        try:
            column = _READERS[family](value)
        except (TypeError, ValueError) as error:
            kind = TypeError if isinstance(error, TypeError) else ValueError
            raise kind(f"{name} cannot be read as an array: {error}") from None
    values = column.values
    if values.ndim == 0:
        raise TypeError(
            f"{name} must be an array with an entry per row, not {type(value).__name__}"
        )
    if (text := values.dtype.kind) == "T":
        return column._replace(values=values.astype(object))
    if text == "U" and column.is_plain and (found := as_two_values(values)):
        return Column(found[0], None, found[1])
    return column


def squeezed(column: Column) -> Column:
    """An (n, 1) array as a column; anything else as it is."""
    values, missing = column.values, column.missing
    if values.ndim != 2 or values.shape[1] != 1:
        return column
    return column._replace(values=values[:, 0], missing=None if missing is None else missing[:, 0])


def as_column(value: ArrayLike, name: str) -> Column:
    if type(value) is np.ndarray and value.ndim == 1 and value.dtype.kind in "biuf":
        return Column(value)
    return one_dimensional(squeezed(as_array(value, name)), name)


def one_dimensional(column: Column, name: str) -> Column:
    if column.values.ndim != 1:
        raise ValueError(f"{name} must be one column, but has shape {column.values.shape}")
    return column


def as_matrix(value: ArrayLike, name: str) -> Column:
    column = as_array(value, name)
    if column.values.ndim != 2 or column.values.shape[1] == 0:
        raise ValueError(f"{name} must have shape (rows, columns), not {column.values.shape}")
    return column

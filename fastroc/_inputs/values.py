"""Scores, weights and counts as arrays that the kernels can take."""

import numbers
from decimal import Decimal
from typing import Any

import numpy as np

from .._engine.sample import for_kernels
from .._types import Array
from .columns import Column, from_sequence
from .errors import RowError, plain

HEAVIEST_TOTAL = 1e305


def real_numbers(values: Array, name: str) -> Array:
    """The values in a real dtype if one holds them all, else as Python numbers."""
    if values.dtype.kind in "biuf":
        return values
    if values.dtype.kind != "O":
        kind = "text" if values.dtype.kind in "US" else f"{values.dtype} values"
        raise TypeError(f"{name} must hold real numbers, not {kind}")
    items = values.ravel().tolist()
    kinds = set(map(type, items))
    wrong = {kind for kind in kinds if not issubclass(kind, numbers.Real | Decimal | np.bool_)}
    if wrong:
        place = next(i for i, item in enumerate(items) if type(item) in wrong)
        row = place // (values.size // len(values))
        raise TypeError(f"{name} must hold real numbers, but row {row} has {items[place]!r}")
    if any(issubclass(kind, np.generic) for kind in kinds):
        items = list(map(plain, items))  # Python compares ints with floats exactly
    return from_sequence(items).reshape(values.shape)


def _are_rising_numbers(values: Array) -> bool:
    return values.dtype.kind in "biuf" and bool(np.all(values[1:] > values[:-1]))


def as_scores(column: Column, name: str) -> tuple[Array, Array | tuple[Any, ...] | None]:
    """Scores for the kernels, and the levels that they index if they are not the scores as given."""
    categories = column.categories
    if column.ordered and categories is not None and not _are_rising_numbers(categories):
        return column.values, tuple(categories.tolist())
    values = real_numbers(column.decoded(), name)
    if values.dtype.kind != "O" and values.dtype.itemsize <= 8:
        return values, None
    levels, ranks = np.unique(values.ravel(), return_inverse=True)
    return ranks.reshape(values.shape), levels


def as_floats(column: Column, name: str) -> Array:
    if column.categories is None and column.values.dtype.char in "?bBhHiIlLqQefd":
        return for_kernels(column.values, np.float64)
    try:
        with np.errstate(over="ignore"):
            return for_kernels(real_numbers(column.decoded(), name), np.float64)
    except OverflowError:
        raise ValueError(f"{name} has a number too large for a float") from None


def as_weights(column: Column, name: str) -> tuple[Array, bool]:
    """Finite weights that are not negative, and whether any is zero."""
    weights = as_floats(column, name)
    if len(weights) == 0:
        return weights, False
    lightest, heaviest = float(np.minimum.reduce(weights)), float(np.maximum.reduce(weights))
    if lightest < 0 or heaviest == np.inf:
        row = int(np.argmax((weights < 0) | (weights == np.inf)))
        problem = "a negative" if weights[row] < 0 else "an infinite"
        raise RowError(name, f"{problem} value, {weights[row]},", row)
    if heaviest * len(weights) > HEAVIEST_TOTAL and (weights / HEAVIEST_TOTAL).sum() > 1:
        raise ValueError(f"{name} adds up to more than {HEAVIEST_TOTAL:g}; divide it by a constant")
    return weights, lightest == 0

"""Checks of keyword options."""

import math
import numbers
from collections.abc import Collection
from typing import Any, TypeVar

import numpy as np

from .._types import Array

Choice = TypeVar("Choice")
ALTERNATIVES = ("two-sided", "less", "greater")
_INTEGERS, _REALS = (int, numbers.Integral), (float, numbers.Real)  # abstract classes are slow


def choice(name: str, value: Choice, allowed: Collection[Any]) -> Choice:
    if not (value is None or isinstance(value, str)) or value not in allowed:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, allowed))}, not {value!r}")
    return value


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def integer(name: str, value: Any, least: int, most: float = math.inf) -> int:
    if isinstance(value, bool) or not isinstance(value, _INTEGERS):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    if int(value) < least:
        raise ValueError(f"{name} must be at least {least}, not {value}")
    if int(value) > most:
        raise ValueError(f"{name} must be at most {most:,}, not {value:,}")
    return int(value)


def number(name: str, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, _REALS):
        raise TypeError(f"{name} must be a number, not {value!r}")
    if not math.isfinite(value):
        raise ValueError(f"{name} must be finite, not {value}")
    return float(value)


def proportion(name: str, value: Any) -> float:
    """A number strictly between 0 and 1."""
    if not 0 < number(name, value) < 1:
        raise ValueError(f"{name} must be above 0 and below 1, not {value}")
    return float(value)


def rates(name: str, value: Any) -> Array:
    """A number or an array of numbers from 0 to 1."""
    array = np.asarray(value)
    if type(value) is float and 0 <= value <= 1:
        return array
    if array.dtype.kind not in "iuf" or np.ma.is_masked(value):
        raise TypeError(f"{name} must be a number or an array of numbers, not {value!r}")
    outside = ~((array >= 0) & (array <= 1))
    if np.count_nonzero(outside):
        raise ValueError(f"{name} must lie between 0 and 1, not {array[outside][0]}")
    return array.astype(float)


def rate(name: str, value: Any) -> float:
    return float(rates(name, number(name, value)))


def rate_range(name: str, value: Any) -> tuple[float, float]:
    ends = rates(name, value)
    if ends.shape != (2,) or ends[0] >= ends[1]:
        raise ValueError(f"{name} must be a range (low, high) with low < high, not {value!r}")
    return float(ends[0]), float(ends[1])


def exactly_one(**given: Any) -> tuple[str, Any]:
    """The name and value of the one option that is not None."""
    chosen = [(name, value) for name, value in given.items() if value is not None]
    if len(chosen) != 1:
        raise ValueError(f"give exactly one of {', '.join(given)}")
    return chosen[0]


def workers(value: Any) -> int:
    """A positive number of threads, or -1 for every CPU that we may use."""
    if value is None or (count := integer("workers", value, -1)) == -1:
        return -1
    if count == 0:
        raise ValueError("workers must be positive, or -1 for every CPU, not 0")
    return count


def generator(rng: Any) -> np.random.Generator:
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError) as error:
        raise type(error)(f"rng must be None, a seed or a Generator: {error}") from None

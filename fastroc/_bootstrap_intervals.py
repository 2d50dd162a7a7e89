"""Confidence intervals from a bootstrap distribution, as `scipy.stats.bootstrap` defines them."""

import warnings
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from scipy import special

from ._inputs import options
from ._types import Array
from .estimates import Confidence

METHODS = ("bca", "percentile", "basic", "normal")
MOST_RESAMPLES = 10_000_000
MOST_VALUES = 100_000_000
SAME = 1e-12
"""Values of a statistic that differ by less, relatively, differ only by rounding."""


def checked_method(method: str, allowed: tuple[str, ...] = METHODS) -> str:
    return options.choice("method", "bca" if method == "BCa" else method, allowed)


def checked_count(n_resamples: int) -> int:
    return options.integer("n_resamples", n_resamples, 2, MOST_RESAMPLES)


def draw_seeds(rng: Any, n_resamples: int) -> Array:
    """A random start for each resample's stream, so that no resample depends on its thread."""
    return options.generator(rng).integers(0, 2**64, n_resamples, dtype=np.uint64)


def require_room(n_resamples: int, n_values: int) -> None:
    if n_resamples * n_values > MOST_VALUES:
        raise ValueError(
            f"n_resamples={n_resamples:,} with {n_values:,} values each would not fit in memory; "
            f"the limit is {MOST_VALUES:,} values in all"
        )


def two_class_resamples(totals: Array, stacklevel: int) -> Array | slice:
    """The resamples that drew both classes, given their two totals. The others are reported."""
    both = (totals[:, 0] > 0) & (totals[:, 1] > 0)
    kept = int(np.count_nonzero(both))
    if kept == len(both):
        return slice(None)
    message = f"{len(both) - kept} of {len(both)} resamples have only one class"
    if kept < 2:
        raise ValueError(f"{message}; use more resamples, or stratified resampling")
    warnings.warn(f"{message} and were left out", RuntimeWarning, stacklevel=stacklevel + 1)
    return both


def acceleration(strata: Iterable[Array]) -> Any:
    """BCa's skewness term, from the influence of each unit in each stratum."""
    squares, cubes = 0.0, 0.0
    for influence in strata:
        centred = influence - influence.sum(axis=0) / len(influence)
        squares += np.einsum("i...,i...", centred, centred)
        cubes += np.einsum("i...,i...,i...", centred, centred, centred)
    return cubes / np.maximum(6 * squares**1.5, 1e-300)


def _quantiles(ordered: Array, levels: Array) -> Any:
    """NumPy's default quantiles of sorted columns, at two levels for each column."""
    places, columns = levels * (len(ordered) - 1), np.arange(ordered.shape[1])
    below = np.minimum(places.astype(np.intp), len(ordered) - 2)
    left, right, share = ordered[below, columns], ordered[below + 1, columns], places - below
    # Thresholds can be infinite, and then the nearer value stands.
    between = left + (right - left) * share
    return np.where(np.isfinite(between), between, np.where(share < 0.5, left, right))


def bootstrap_ends(
    estimate: Array,
    values: Array,
    method: str,
    confidence: Confidence,
    skewness: Callable[[], Any],
) -> tuple[Array, Array, Array]:
    """The low and high ends and the standard error for each column of (resamples, k) values."""
    with np.errstate(invalid="ignore", divide="ignore"):
        centred = values - values.sum(axis=0) / len(values)
        error = np.sqrt(np.einsum("ij,ij->j", centred, centred) / (len(values) - 1))
        z = confidence.z
        if method == "normal":
            return estimate - z * error, estimate + z * error, error
        levels = np.array([[confidence.tail], [1 - confidence.tail]])
        if method == "bca":
            slack = SAME * np.abs(np.where(np.isfinite(estimate), estimate, 0))
            twice_below = (values < estimate - slack).sum(axis=0)
            twice_below += (values <= estimate + slack).sum(axis=0)
            twice_below = np.minimum(np.maximum(twice_below, 1), 2 * len(values) - 1)
            bias = special.ndtri(twice_below / (2 * len(values)))
            shifted = bias + np.array([[-z], [z]])
            levels = special.ndtr(bias + shifted / np.maximum(1 - skewness() * shifted, 1e-9))
        low, high = _quantiles(np.sort(values, axis=0), levels)
        if method == "basic":
            low, high = 2 * estimate - high, 2 * estimate - low
    return low, high, error

"""Confidence intervals from a bootstrap distribution, as `scipy.stats.bootstrap` defines them."""

import math
import secrets
import warnings
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from scipy import special

from ._inputs import options
from ._kernels.distributions import describe, quantiles
from ._kernels.lanes import LANES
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


def _random_bits(rng: Any) -> int:
    """53 bits, which is what every kind of generator gives in one float."""
    return secrets.randbits(53) if rng is None else int(options.generator(rng).random() * 2**53)


# Seeding NumPy's generator adds a third to a small bootstrap, and loops often pass one seed.
_bits_of_seed = lru_cache(maxsize=64)(_random_bits)


def draw_seeds(rng: Any, n_resamples: int) -> range:
    """A seed for each resample, from a random start. Each is hashed, so neighbours are unrelated."""
    start = LANES * (_bits_of_seed(rng) if type(rng) is int else _random_bits(rng))
    return range(start, start + n_resamples)


def require_room(n_resamples: int, n_values: int) -> None:
    if n_resamples * n_values > MOST_VALUES:
        raise ValueError(
            f"n_resamples={n_resamples:,} with {n_values:,} values each would not fit in memory; "
            f"the limit is {MOST_VALUES:,} values in all"
        )


def two_class_resamples(totals: Array, stacklevel: int) -> Array | slice:
    """The resamples that drew both classes, given their two totals. The others are reported."""
    both = np.minimum(totals[:, 0], totals[:, 1]) > 0
    kept = int(np.count_nonzero(both))
    if kept == len(both):
        return slice(None)
    message = f"{len(both) - kept} of {len(both)} resamples have only one class"
    if kept < 2:
        raise ValueError(f"{message}; use more resamples, or stratified resampling")
    warnings.warn(f"{message} and were left out", RuntimeWarning, stacklevel=stacklevel + 1)
    return both


def acceleration(strata: Sequence[Array]) -> Any:
    """BCa's skewness term, from the influence of each unit in each stratum."""
    squares, cubes = 0.0, 0.0
    # The term has no unit, but cubes of a user's statistic could overflow or vanish.
    unit = np.abs(np.concatenate(strata)).max(axis=0).clip(5e-324) if strata else 1.0
    for influence in (own / unit for own in strata):
        centred = influence - influence.sum(axis=0) / len(influence)
        squares += np.einsum("i...,i...", centred, centred)
        cubes += np.einsum("i...,i...,i...", centred, centred, centred)
    return acceleration_from(squares, cubes)


def acceleration_from(squares: Any, cubes: Any) -> Any:
    return cubes / (6 * squares**1.5 + 1e-300)


def _bca_levels(share_below: float, z: float, skewness: float) -> tuple[float, float]:
    bias = float(special.ndtri(share_below))
    low = bias + (bias - z) / max(1 - skewness * (bias - z), 1e-9)
    high = bias + (bias + z) / max(1 - skewness * (bias + z), 1e-9)
    return math.erfc(-low / math.sqrt(2)) / 2, math.erfc(-high / math.sqrt(2)) / 2


def bootstrap_ends(
    estimate: float, values: Array, method: str, confidence: Confidence, skewness: float
) -> tuple[float, float, float]:
    """The low and high ends, and the standard error. Other methods count as "percentile"."""
    error, share_below = describe(values, estimate, SAME)
    if method == "normal":
        return estimate - confidence.z * error, estimate + confidence.z * error, error
    low, high = confidence.tail, 1 - confidence.tail
    if method == "bca":
        low, high = _bca_levels(share_below, confidence.z, skewness)
    last = len(values) - 1
    low, high = quantiles(values, low * last, high * last, np.empty(len(values)))
    if method == "basic":
        low, high = 2 * estimate - high, 2 * estimate - low
    return low, high, error

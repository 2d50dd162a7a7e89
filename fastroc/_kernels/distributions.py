"""The figures that an interval takes from a bootstrap distribution."""

import math
from typing import Any

from .jit import In, Out, helper, i64, inlined, kernel, summing, u64
from .readings import unit_scale


@summing
def _deviation(values: In) -> float:
    total, size, squares = 0.0, 0.0, 0.0
    for i in range(len(values)):
        total, size = total + values[i], size + abs(values[i])
    mean, scale = total / len(values), unit_scale(size)
    for i in range(len(values)):
        squares += ((values[i] - mean) * scale) ** 2
    return math.sqrt(squares / (len(values) - 1)) / scale  # type: ignore[no-any-return]


@kernel
def describe(values: In, estimate: float, same: float) -> tuple[float, float]:
    """A bootstrap distribution's standard deviation, and its share under the estimate.

    Values within `same` of it, relatively, count half. The share is never 0 or 1.
    """
    slack, twice_below = same * abs(estimate) if math.isfinite(estimate) else 0.0, 0
    for i in range(len(values)):
        twice_below += i64(values[i] < estimate - slack) + i64(values[i] <= estimate + slack)
    return _deviation(values), min(max(twice_below, 1), 2 * len(values) - 1) / (2 * len(values))


@inlined
def _pivot(values: In, rank: int) -> Any:
    """Resamples come in random order, so the least of a few is likely just above a low rank."""
    middle, beyond = len(values) // 2, len(values) - 1 - rank
    pivot = values[middle]
    for value in values[middle : middle + min(len(values) // (4 * min(rank, beyond) + 4), 16)]:
        pivot = min(pivot, value) if rank < beyond else max(pivot, value)
    return pivot


@helper
def _quantile(values: In, place: float, space: Out) -> float:
    """What sorted values would have at a place, interpolated; beside an infinity, the nearer one."""
    if math.isnan(place):
        return place
    rank = min(int(place), len(values) - 2)
    share, right = place - rank, math.inf
    while True:
        left, under, at_most, kept = _pivot(values, rank), 0, 0, u64(0)
        for i in range(len(values)):
            under, at_most = under + (values[i] < left), at_most + (not values[i] > left)
        if under <= rank < at_most:
            break
        sign = 1.0 if rank < under else -1.0
        for value in values:
            space[kept] = value
            kept += u64(sign * value < sign * left)
        values = space[: i64(kept)]
        rank, right = (rank, left) if rank < under else (rank - at_most, right)
    for value in values:
        right = min(right, value if value > left else math.inf)
    right = left if rank + 1 < at_most else right
    between = left + (right - left) * share
    return float(between if math.isfinite(between) else left if share < 0.5 else right)


@kernel
def quantiles(values: In, low: float, high: float, space: Out) -> tuple[float, float]:
    """The values at two places from 0 to `len(values) - 1`, without sorting."""
    return _quantile(values, low, space), _quantile(values, high, space)

"""Statistics of one curve, given as running totals `tp` and `fp` that start at 0.

The same code reads a sample's curve, a group's and a resample's.
"""

from typing import Any, NamedTuple

import numpy as np

from .intrinsics import wide_product
from .jit import In, Out, helper, i64, inlined, kernel, summing, u64

AREA, AVERAGE_PRECISION, AREA_BY_FPR, AREA_BY_TPR, CROSSINGS = range(5)
FIRST_VERTEX, LEAST_COST, NEAREST_TOP = range(5, 8)  # these give a vertex
STRIDE = 64


class Reading(NamedTuple):
    """A statistic, and the numbers that it takes.

    AREA_BY_FPR, AREA_BY_TPR: the ends of the range.
    CROSSINGS: a, b, then every c. Where the curve meets `a * fpr + b * tpr = c`, it gives the
        FPR, or the TPR if b is 0.
    LEAST_COST, NEAREST_TOP: the weights of FNR and FPR, or of their squares.
    """

    kind: int
    numbers: In
    slack: float  # the relative difference that rounding alone can make


@inlined
def unit_scale(total: float) -> Any:
    """A power of two that brings `total` near 1, so products neither overflow nor round anew."""
    exponent: Any = np.float64(total).view(np.int64) >> 52
    return i64(i64(min(max(2046 - exponent, 1), 2046)) << 52).view(np.float64)


@summing
def _trapezoids(x: In, y: In, x_scale: float, y_scale: float, top: float) -> tuple[float, float]:
    """Twice the scaled areas under the line, and between it and `top`."""
    under, over = 0.0, 0.0
    for i in range(len(x) - 1):
        width = (x[i + 1] - x[i]) * x_scale
        under += width * _mean_height(y[i], y[i + 1], y_scale)
        over += width * _mean_height(top - y[i], top - y[i + 1], y_scale)
    return under, over


@inlined
def _mean_height(left: float, right: float, scale: float) -> float:
    return left * scale + right * scale


@helper
def area(tp: In, fp: In) -> float:
    """The trapezoid AUC, or 0 without both classes. Taking both sides makes a perfect one 1."""
    under, over = _trapezoids(fp, tp, unit_scale(fp[-1]), unit_scale(tp[-1]), tp[-1])
    return under / (under + over) if under else 0.0


@summing
def _signed_trapezoids(x: In, y: In) -> tuple[float, bool, bool]:
    twice, falls, others = 0.0, 0, 0
    for i in range(len(x) - 1):
        width = x[i + 1] - x[i]
        twice += width * (y[i] + y[i + 1])
        falls, others = falls + (width < 0), others + (not width <= 0)
    return twice / 2, falls > 0, others > 0


@kernel
def signed_area(x: In, y: In) -> tuple[float, bool, bool]:
    """The trapezoid area under any points; whether x falls; and whether it rises, or is NaN."""
    return _signed_trapezoids(x, y)


@kernel
def count_twice_wins(tp: In, fp: In) -> tuple[Any, Any]:
    """Twice the Mann-Whitney U of whole counts, as its high and low 64 bits."""
    high, low = u64(0), u64(0)
    for i in range(len(tp) - 1):
        carry, wins = wide_product(u64(i64(fp[i + 1] - fp[i])), u64(i64(tp[i]) + i64(tp[i + 1])))
        low += wins
        high += carry + u64(low < wins)
    return high, low


@summing
def average_precision(tp: In, fp: In) -> float:
    scale, weighed, recalled = unit_scale(tp[-1]), 0.0, 0.0
    for i in range(len(tp) - 1):
        gain = (tp[i + 1] - tp[i]) * scale
        weighed += gain * (tp[i + 1] / max(tp[i + 1] + fp[i + 1], 5e-324))
        recalled += gain
    return weighed / recalled if recalled else 0.0


@helper
def _first_reaching(tp: In, fp: In, a: float, b: float, level: float, beyond: bool) -> int:
    """The first vertex where a * fpr + b * tpr reaches `level`, or passes it; else the last."""
    low, high = 0, len(tp) - 1
    while low < high:
        middle = (low + high) >> 1
        value = a * (fp[middle] / fp[-1]) + b * (tp[middle] / tp[-1])
        if value > level or (value == level and not beyond):
            high = middle
        else:
            low = middle + 1
    return low


@helper
def _crossing(tp: In, fp: In, a: float, b: float, c: float, slack: float) -> Any:
    """On a run that lies along the line, this takes the better end."""
    upright = b == 0
    after = _first_reaching(tp, fp, a, b, c * (1 + slack if upright else 1 - slack), upright)
    before = max(after - 1, 0)
    x0, y0 = fp[before] / fp[-1], tp[before] / tp[-1]
    x1, y1 = fp[after] / fp[-1], tp[after] / tp[-1]
    start, stop = (y0, y1) if upright else (x0, x1)
    level0, level1 = a * x0 + b * y0, a * x1 + b * y1
    if level1 <= c * (1 + slack):
        return stop
    return start + (stop - start) * max((c - level0) / (level1 - level0), 0.0)


@helper
def _area_between(y: In, x: In, low: float, high: float) -> Any:
    """The area under y over x from `low` to `high`, both axes scaled to end at 1."""
    first = _first_reaching(y, x, 1.0, 0.0, low, True)
    last = _first_reaching(y, x, 1.0, 0.0, high, False)
    total = _clipped_trapezoid(y, x, first, low, high)
    if last > first:
        x_scale, y_scale = unit_scale(x[-1]), unit_scale(y[-1])
        inner, _ = _trapezoids(x[first:last], y[first:last], x_scale, y_scale, y[-1])
        total += inner / (2 * (x[-1] * x_scale) * (y[-1] * y_scale))
        total += _clipped_trapezoid(y, x, last, low, high)
    return min(total, high - low)


@helper
def _clipped_trapezoid(y: In, x: In, end: int, low: float, high: float) -> Any:
    x0, x1, y0, y1 = x[end - 1] / x[-1], x[end] / x[-1], y[end - 1] / y[-1], y[end] / y[-1]
    left, right = max(x0, low), min(x1, high)
    return (right - left) * (y0 + (y1 - y0) * (((left - x0) + (right - x0)) / 2 / (x1 - x0)))


@inlined
def _loss(terms: Any, tp: float, fp: float) -> Any:
    """As an integer in the same order, because a minimum of floats would not use vector lanes."""
    squared, pos, pos_scale, miss, neg_scale, alarm = terms
    missed, raised = (pos - tp) * pos_scale, fp * neg_scale
    if squared:
        missed, raised = missed * missed, raised * raised
    return np.float64(miss * missed + alarm * raised).view(np.int64)


@helper
def _best_vertex(reading: Reading, tp: In, fp: In) -> int:
    """The first vertex of least loss. Stretches whose best corner is too costly are skipped."""
    pos_scale, neg_scale, squared = (
        unit_scale(tp[-1]),
        unit_scale(fp[-1]),
        reading.kind == NEAREST_TOP,
    )
    pos, neg = tp[-1] * pos_scale, fp[-1] * neg_scale
    miss = reading.numbers[0] / (pos * pos if squared else pos)
    alarm = reading.numbers[1] / (neg * neg if squared else neg)
    terms = squared, tp[-1], pos_scale, miss, neg_scale, alarm
    least = _loss(terms, tp[0], fp[0])
    for i in range(u64(STRIDE), u64(len(tp)), u64(STRIDE)):
        least = min(least, _loss(terms, tp[i], fp[i]))
    for start in range(0, len(tp), STRIDE):
        own_tp, own_fp = tp[start : start + STRIDE], fp[start : start + STRIDE]
        for i in range(len(own_tp) if _loss(terms, own_tp[-1], own_fp[0]) < least else 0):
            least = min(least, _loss(terms, own_tp[i], own_fp[i]))
    enough = np.float64(i64(least).view(np.float64) * (1 + reading.slack)).view(np.int64)
    for start in range(0, len(tp), STRIDE):
        own_tp, own_fp = tp[start : start + STRIDE], fp[start : start + STRIDE]
        for i in range(len(own_tp) if _loss(terms, own_tp[-1], own_fp[0]) <= enough else 0):
            if _loss(terms, own_tp[i], own_fp[i]) <= enough:
                return start + i
    return 0


@inlined
def read(reading: Reading, tp: In, fp: In, out: Out) -> None:
    """Write the statistic to `out`. All but the first two kinds need both classes."""
    kind, numbers = reading.kind, reading.numbers
    if kind == AREA:
        out[0] = area(tp, fp)
    elif kind == AVERAGE_PRECISION:
        out[0] = average_precision(tp, fp)
    elif tp[-1] == 0 or fp[-1] == 0:
        out[:1] = np.nan
    elif kind == AREA_BY_FPR:
        out[0] = _area_between(tp, fp, numbers[0], numbers[1])
    elif kind == AREA_BY_TPR:
        out[0] = numbers[1] - numbers[0] - _area_between(fp, tp, numbers[0], numbers[1])
    elif kind == CROSSINGS:
        for i in range(len(numbers) - 2):
            out[i] = _crossing(tp, fp, numbers[0], numbers[1], numbers[i + 2], reading.slack)
    else:
        out[0] = 1 if kind == FIRST_VERTEX else _best_vertex(reading, tp, fp)


@inlined
def extended(reading: Reading, earlier: float, own: float, tp: In, fp: In) -> float:
    """An AREA or AVERAGE_PRECISION up to the end of a stretch that starts above 0.

    `earlier` is the reading up to the stretch's start, and `own` what `read` gives for it.
    """
    pos_share, neg_share = (
        (tp[-1] - tp[0]) / max(tp[-1], 5e-324),
        (fp[-1] - fp[0]) / max(fp[-1], 5e-324),
    )
    if reading.kind == AREA:
        earlier *= 1 - pos_share
    return earlier + (own - earlier) * (neg_share if reading.kind == AREA else pos_share)  # type: ignore[no-any-return]


@kernel
def read_curve(reading: Reading, tp: In, fp: In, out: Out) -> None:
    read(reading, tp, fp, out)

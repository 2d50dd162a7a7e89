"""The built-in statistics of a curve, checked once for a sample, its resamples and comparisons."""

from typing import Any, Literal, NamedTuple

import numpy as np

from ._engine import tally
from ._inputs import options
from ._kernels import readings
from ._types import Array
from .points import Costs


class Statistic(NamedTuple):
    """A kernel's reading r, shown as `offset + factor * r`."""

    kind: int
    numbers: Any = ()
    shape: tuple[int, ...] = ()
    # A reading is a share of this class, or of the smaller one, times `top`.
    base: Literal["pos", "neg", "both"] = "both"
    top: float = 1.0
    offset: float = 0.0
    factor: float = 1.0

    def reading(self, weighted: bool) -> readings.Reading:
        return tally.reading(self.kind, self.numbers, weighted)

    def finish(self, values: Any) -> Any:
        return values if self.factor == 1 else np.minimum(self.offset + self.factor * values, 1)


def average_precision() -> Statistic:
    return Statistic(readings.AVERAGE_PRECISION, base="pos")


def partial_auc(fpr: Any = None, tpr: Any = None, standardized: bool = False) -> Statistic:
    axis, given = options.exactly_one(fpr=fpr, tpr=tpr)
    low, high = options.rate_range(axis, given)
    kind = readings.AREA_BY_FPR if axis == "fpr" else readings.AREA_BY_TPR
    raw = Statistic(kind, (low, high), top=high - low)
    if not options.flag("standardized", standardized):
        return raw
    middle = (low + high) / 2
    chance = middle if axis == "fpr" else 1 - middle  # the diagonal's mean height
    return raw._replace(offset=1 - 0.5 / (1 - chance), factor=0.5 / ((1 - chance) * (high - low)))


def crossings(a: float, b: float, levels: Array) -> Statistic:
    """Where the curve meets `a * fpr + b * tpr = level`: the FPR, or the TPR if b is 0."""
    base: Literal["pos", "neg", "both"] = "pos" if b == 0 else "neg" if a == 0 else "both"
    return Statistic(readings.CROSSINGS, np.concatenate(((a, b), levels), None), levels.shape, base)


def tpr_at(fpr: Any) -> Statistic:
    return crossings(1, 0, options.rates("fpr", fpr))


def fpr_at(tpr: Any) -> Statistic:
    return crossings(0, 1, options.rates("tpr", tpr))


def eer() -> Statistic:
    return crossings(1, 1, np.array(1.0))


def youden() -> Statistic:
    return Statistic(readings.LEAST_COST, (1, 1))


def min_cost(costs: Costs) -> Statistic:
    return Statistic(readings.LEAST_COST, costs.weights)


def closest_topleft(costs: Costs) -> Statistic:
    return Statistic(readings.NEAREST_TOP, costs.weights)

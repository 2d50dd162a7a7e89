"""Operating points, and the costs that choose among them."""

import math
from fractions import Fraction
from typing import Any, NamedTuple

from ._inputs import options
from ._results import Result, result


@result
class OperatingPoint(Result):
    """The confusion matrix where `score >= threshold` is called positive.

    The four counts are sums of weights if the rows have weights. They, and the rates that mix the
    classes, are None for a curve made from points. A rate with nothing to divide by is NaN.
    """

    threshold: Any
    tpr: float
    fpr: float
    tnr: float
    fnr: float
    precision: float | None = None
    npv: float | None = None
    accuracy: float | None = None
    tp: float | None = None
    fp: float | None = None
    tn: float | None = None
    fn: float | None = None
    expected_cost: float | None = None
    """The mean cost of a decision, where the point was chosen by cost."""


def _share(part: float, whole: float) -> float:
    return part / whole if whole else math.nan


def counted_point(threshold: Any, tp: float, fp: float, pos: float, neg: float) -> OperatingPoint:
    tn, fn = neg - fp, pos - tp
    rates = tp / pos, fp / neg, tn / neg, fn / pos
    mixed = _share(tp, tp + fp), _share(tn, tn + fn), (tp + tn) / (pos + neg)
    return OperatingPoint(threshold, *rates, *mixed, tp, fp, tn, fn)


class Costs(NamedTuple):
    """The expected cost of a decision is `base + miss * FNR + alarm * FPR`."""

    base: float
    miss: float
    alarm: float

    def expected(self, tpr: Any, fpr: Any) -> Any:
        return self.base + self.miss * (1 - tpr) + self.alarm * fpr

    @property
    def weights(self) -> tuple[float, float]:
        """`miss` and `alarm`, scaled so that the larger is 1."""
        larger = max(self.miss, self.alarm)
        return self.miss / larger, self.alarm / larger


def _as_written(name: str, value: Any) -> Fraction:
    """0.1 as a tenth, so that optima that are equal on paper are equal here."""
    return Fraction(repr(options.number(name, value)))


def checked_costs(
    cost_fp: float,
    cost_fn: float,
    cost_tp: float,
    cost_tn: float,
    prevalence: float | None,
    sample_prevalence: Fraction | None,
) -> Costs:
    """Checked costs. A `prevalence` of None stands for the sample's."""
    fp, fn = _as_written("cost_fp", cost_fp), _as_written("cost_fn", cost_fn)
    tp, tn = _as_written("cost_tp", cost_tp), _as_written("cost_tn", cost_tn)
    if fp < tn or fn < tp:
        wrong, right = ("cost_fp", "cost_tn") if fp < tn else ("cost_fn", "cost_tp")
        raise ValueError(f"{wrong} is less than {right}, so these costs reward errors")
    if fp == tn and fn == tp:
        raise ValueError(
            "cost_fp equals cost_tn and cost_fn equals cost_tp, so no threshold is best"
        )
    if prevalence is not None:
        prior = _as_written("prevalence", options.proportion("prevalence", prevalence))
    elif sample_prevalence is None:
        raise ValueError("a curve made from points has no counts, so prevalence must be given")
    else:
        prior = sample_prevalence
    base = prior * tp + (1 - prior) * tn
    return Costs(float(base), float(prior * (fn - tp)), float((1 - prior) * (fp - tn)))

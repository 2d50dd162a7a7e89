"""Estimates with intervals, and the formulas that give the intervals."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from ._engine.variance import Spread
from ._inputs import options
from ._kernels.intervals import newcombe_factor, solve_ends
from ._results import Result, result
from ._types import Array

EXTRA_DF = 10


@result
class Estimate(Result):
    """An estimate with its confidence interval. For an array of statistics, the fields are arrays."""

    estimate: Any
    low: Any
    high: Any
    standard_error: Any
    confidence_level: float
    method: str
    distribution: Array | None = None
    """The statistic in each resample that has both classes; bootstrap only."""
    n_one_class: int | None = None
    """The resamples left out because they lack a class; bootstrap only."""

    def __float__(self) -> float:
        return float(self.estimate)

    def _shown(self) -> dict[str, Any]:
        shown = super()._shown()
        if self.distribution is not None:
            shown["n_resamples"] = len(shown.pop("distribution")) + (self.n_one_class or 0)
        if not self.n_one_class:
            shown.pop("n_one_class", None)
        return shown


class Confidence(NamedTuple):
    level: float
    alternative: str = "two-sided"

    @property
    def tail(self) -> float:
        """The probability beyond each finite end."""
        return (1 - self.level) / (2 if self.alternative == "two-sided" else 1)

    @property
    def z(self) -> float:
        return -float(special.ndtri(self.tail))

    def t(self, df: Any) -> Any:
        return -special.stdtrit(df, self.tail)

    def ends(self, low: Any, high: Any, least: float = 0.0, most: float = 1.0) -> tuple[Any, Any]:
        """The ends within the statistic's range; a one-sided interval runs to the range's end."""
        if isinstance(low, np.ndarray) and low.ndim:
            low, high = (np.minimum(np.maximum(end, least), most) for end in (low, high))
        else:
            low, high = float(min(max(low, least), most)), float(min(max(high, least), most))
        if self.alternative == "less":
            low = np.full_like(low, least) if np.ndim(low) else float(least)
        if self.alternative == "greater":
            high = np.full_like(high, most) if np.ndim(high) else float(most)
        return low, high


def checked_confidence(level: float, alternative: str = "two-sided") -> Confidence:
    options.choice("alternative", alternative, options.ALTERNATIVES)
    confidence = Confidence(options.proportion("confidence_level", level), alternative)
    if confidence.tail >= 0.5:
        raise ValueError(
            f"confidence_level must be above 0.5 for a one-sided interval, not {level}"
        )
    return confidence


def pvalue(statistic: Any, alternative: str, df: Any = math.inf) -> Any:
    """The p-value of a t statistic; with infinite `df`, of a normal one."""
    sided = {"less": statistic, "greater": -statistic}.get(alternative, -np.abs(statistic))
    tail = np.where(np.isinf(df), special.ndtr(sided), special.stdtr(df, sided))
    return tail * (2 if alternative == "two-sided" else 1)


def newcombe_variance(auc: Any, spread: Spread) -> Any:
    """Newcombe's (2006) variance of an AUC whose true value is `auc`."""
    return auc * (1 - auc) * newcombe_factor(auc, spread.pos_size, spread.neg_size)


@lru_cache(maxsize=16)
def _quantile_curve(confidence: Confidence) -> Any:
    """SciPy takes a microsecond for each t. It is so smooth in 1 / df that this is as exact."""
    return np.polynomial.Chebyshev.interpolate(lambda x: confidence.t(1 / x), 14, (0, 1 / EXTRA_DF))


def score_ends(spread: Spread, confidence: Confidence) -> tuple[Any, Any]:
    """Every x with (AUC - x)² <= t² c V(x): Newcombe's score interval, scaled to the sample."""
    table = np.array(spread, float)
    *figures, df = table.reshape(5, -1)
    df += EXTRA_DF
    t = confidence.t(df) if len(df) < 100 else _quantile_curve(confidence)(1 / df)
    ends = np.empty((2, len(df)))
    solve_ends(*figures, t, ends)
    return confidence.ends(*ends.reshape(2, *table.shape[1:]))


def wilson_ends(rate: Any, size: Any, confidence: Confidence) -> tuple[Any, Any]:
    """Wilson's interval for a proportion of `size` units."""
    k = confidence.z**2 / size
    root = np.sqrt(k * (rate * (1 - rate) + k / 4))
    return rate**2 / (rate + k / 2 + root), 1 - (1 - rate) ** 2 / (1 - rate + k / 2 + root)


def require_variance(variance: Any) -> None:
    if np.isnan(variance).any():
        raise ValueError(
            "DeLong's variance needs at least two positives and two negatives "
            "(in every fold, and in different clusters), but a class has only one"
        )


def _hanley_mcneil_variance(spread: Spread) -> Any:
    a, m, n = spread.auc, spread.pos_size, spread.neg_size
    return a * (1 - a) * (1 + (m - 1) * (1 - a) / (2 - a) + (n - 1) * a / (1 + a)) / (m * n)


AUC_METHODS = ("score", "delong", "hanley_mcneil")


def auc_ends(spread: Spread, method: str, confidence: Confidence) -> tuple[Any, Any, Any]:
    """The ends of the interval and the standard error, for one AUC or an array of them."""
    variance = _hanley_mcneil_variance(spread) if method == "hanley_mcneil" else spread.variance
    if method == "score":
        if np.count_nonzero(unknown := np.isnan(variance)):
            variance = np.where(unknown, newcombe_variance(spread.auc, spread), variance)
        return *score_ends(spread, confidence), np.sqrt(variance)
    error = np.sqrt(variance)
    margin = confidence.z * error
    return *confidence.ends(spread.auc - margin, spread.auc + margin), error


def auc_estimate(spread: Spread, method: str, confidence: Confidence) -> Estimate:
    if method == "delong":
        require_variance(spread.variance)
    low, high, error = auc_ends(spread, method, confidence)
    return Estimate(float(spread.auc), low, high, float(error), confidence.level, method)

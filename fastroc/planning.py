"""Sample size and power, for one AUC against chance and for the difference of two."""

import math
from typing import Any, Literal, NamedTuple

from scipy import special

from ._inputs import options
from ._results import Result, result

Alternative = Literal["two-sided", "less", "greater", "one-sided"]


@result
class SampleSize(Result):
    n_pos: int
    n_neg: int
    power: float
    """The power at these sizes, which is at least what was asked."""
    n_pos_exact: float
    n_neg_exact: float
    """The sizes before they were rounded up."""


class _Plan(NamedTuple):
    """The variances are those of the difference with one positive."""

    difference: float
    null_error: float
    true_error: float
    critical: float

    def power(self, n_pos: float) -> float:
        reach = math.sqrt(n_pos) * self.difference - self.critical * self.null_error
        return float(special.ndtr(reach / self.true_error))


def _error(auc: float, ratio: float) -> float:
    """Obuchowski's (1994) binormal standard error of an AUC, with the constants as published."""
    a = 1.414 * float(special.ndtri(auc))
    return math.sqrt(0.0099 * math.exp(-a * a / 2) * (5 * a * a + 8 + (a * a + 8) / ratio))


def _plan(
    auc: float, other: float | None, correlation: Any, ratio: float, alpha: float, alternative: str
) -> _Plan:
    options.choice("alternative", alternative, (*options.ALTERNATIVES, "one-sided"))
    options.proportion("auc", auc)
    tail = options.proportion("alpha", alpha) / (2 if alternative == "two-sided" else 1)
    baseline = 0.5 if other is None else options.proportion("auc2", other)
    if auc == baseline:
        raise ValueError(f"auc equals {baseline}, the value that it is tested against")
    if alternative == ("less" if auc > baseline else "greater"):
        raise ValueError(f"auc is not {alternative} than {baseline}, so this test cannot find it")
    own, base = _error(auc, ratio), _error(baseline, ratio)
    if other is None:
        if correlation is not None:
            raise ValueError("correlation applies only to two AUCs; give auc2")
        null_error, true_error = base, own
    else:
        r = 0.0 if correlation is None else options.number("correlation", correlation)
        if not -1 < r < 1:
            raise ValueError(f"correlation must be above -1 and below 1, not {correlation}")
        true_error = math.sqrt(own**2 + base**2 - 2 * r * own * base)
        null_error = true_error  # DeLong's test divides by the sample's own standard error
    return _Plan(abs(auc - baseline), null_error, true_error, -float(special.ndtri(tail)))


def _positive(name: str, value: Any) -> float:
    if options.number(name, value) <= 0:
        raise ValueError(f"{name} must be above 0, not {value}")
    return float(value)


def sample_size(
    auc: float,
    auc2: float | None = None,
    *,
    power: float = 0.8,
    alpha: float = 0.05,
    ratio: float = 1,
    correlation: float | None = None,
    alternative: Alternative = "two-sided",
) -> SampleSize:
    """The rows needed to tell an AUC from 0.5, or from `auc2`, with this power.

    `ratio` is the negatives for each positive. `correlation` is that of the two estimates: 0, the
    default, for separate samples of this size each; for models on the same rows, take it from a
    pilot's `compare(...).covariance`.

    >>> sample_size(0.73, power=0.95).n_pos
    37
    """
    plan = _plan(auc, auc2, correlation, _positive("ratio", ratio), alpha, alternative)
    beyond = float(special.ndtri(options.proportion("power", power)))
    root = (plan.critical * plan.null_error + beyond * plan.true_error) / plan.difference
    if root <= 0 or power <= alpha:
        raise ValueError(f"power={power} is so low that a test has it with no rows")
    exact = root**2, root**2 * ratio
    n_pos, n_neg = (max(math.ceil(size * (1 - 1e-12)), 2) for size in exact)
    reached = _plan(auc, auc2, correlation, n_neg / n_pos, alpha, alternative).power(n_pos)
    return SampleSize(n_pos, n_neg, reached, *exact)


def power(
    auc: float,
    auc2: float | None = None,
    *,
    n_pos: float,
    n_neg: float | None = None,
    alpha: float = 0.05,
    correlation: float | None = None,
    alternative: Alternative = "two-sided",
) -> float:
    """The chance of telling an AUC from 0.5, or from `auc2`; the inverse of `sample_size`.

    `n_neg` defaults to `n_pos`.

    >>> round(power(0.73, n_pos=41, n_neg=72), 4)
    0.9897
    """
    ratio = _positive("n_neg", n_pos if n_neg is None else n_neg) / _positive("n_pos", n_pos)
    return _plan(auc, auc2, correlation, ratio, alpha, alternative).power(n_pos)

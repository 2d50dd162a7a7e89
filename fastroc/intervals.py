"""Analytic confidence intervals for an AUC."""

import warnings
from dataclasses import replace
from typing import Any, Literal

from ._engine import areas, variance
from ._engine.variance import Spread
from ._inputs import options
from ._inputs.rows import read_sample
from ._types import Alternative, ArrayLike, NanPolicy
from .curve import ROC
from .estimates import AUC_METHODS, Confidence, Estimate, auc_estimate, checked_confidence

Method = Literal["score", "delong", "hanley_mcneil"]


def spread_of_curve(curve: ROC) -> Spread:
    curve._require_counts("an interval")
    if curve.source == "hull":
        raise ValueError("a convex hull is fitted to its labels, so it has no honest interval")
    if curve._summary is not None:
        return variance.spread_of(curve._summary)
    if curve.weighted:
        raise ValueError(
            "this curve holds sums of weights, not the rows that an interval needs; "
            "pass the rows with sample_weight, or whole counts"
        )
    return variance.spread_of(areas.summarise_counts(curve._tp, curve._fp, curve.auc))


def given_curve(y_true: Any, y_score: Any, **row_options: Any) -> ROC | None:
    """The curve, if one was passed in the place of labels and scores."""
    if not isinstance(y_true, ROC):
        if y_score is None:
            raise TypeError("y_score is missing: pass labels and scores, or one ROC")
        return None
    for name, value in {"y_score": y_score, **row_options}.items():
        if value is not None and not (name == "nan_policy" and value == "raise"):
            raise ValueError(f"{name} applies to rows, so it cannot be used with a ROC")
    return y_true


def estimate_of_spread(spread: Spread, method: str, confidence: Confidence) -> Estimate:
    estimate = auc_estimate(spread, method, confidence)
    if method != "score" and estimate.standard_error == 0:
        message = (
            f'the {method} variance is 0, so the interval has no width; method="score" has one'
        )
        warnings.warn(message, RuntimeWarning, stacklevel=3)
    return estimate


def auc_ci(
    y_true: ArrayLike | ROC,
    y_score: ArrayLike = None,
    *,
    method: Method = "score",
    confidence_level: float = 0.95,
    alternative: Alternative = "two-sided",
    pos_label: Any = None,
    sample_weight: ArrayLike = None,
    cluster: ArrayLike = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> Estimate:
    """The AUC with an analytic interval, from labels and scores or from one `ROC`.

    "score" is Newcombe's score interval scaled to DeLong's variance. It keeps its coverage in
    small samples and near 1, and tends to "delong", the normal interval that pROC gives, in large
    ones. "hanley_mcneil" is the normal interval with their 1982 variance.

    >>> estimate = auc_ci([0, 0, 0, 1, 1, 1], [1, 2, 3, 4, 5, 6])
    >>> estimate.estimate, round(estimate.low, 2), estimate.high
    (1.0, 0.46, 1.0)
    """
    options.choice("method", method, AUC_METHODS)
    confidence = checked_confidence(confidence_level, alternative)
    how = {"sample_weight": sample_weight, "cluster": cluster, "nan_policy": nan_policy}
    if curve := given_curve(y_true, y_score, pos_label=pos_label, **how):
        options.workers(workers)
        spread = spread_of_curve(curve)
    else:
        spread = variance.spread(read_sample(y_true, y_score, pos_label, workers=workers, **how))
    estimate = estimate_of_spread(spread, method, confidence)
    return replace(estimate, method=f"{method} (binned)") if curve and curve.binned else estimate

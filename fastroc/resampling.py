"""The bootstrap: intervals for any statistic of a ROC curve."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal, TypedDict, Unpack

import numpy as np

from . import _bootstrap_intervals as intervals
from . import _statistics
from ._inputs import options
from ._inputs.rows import read_sample
from ._kernels.readings import AREA, FIRST_VERTEX
from ._kernels.resamples import VALUE
from ._progress import checked_progress
from ._replicates import (
    Measure,
    Replicates,
    is_stuck,
    replicate,
    resampled_estimate,
    with_score_fallback,
)
from ._results import Result, result
from ._statistics import Statistic
from ._types import Alternative, Array, ArrayLike, NanPolicy
from .bands import Band, simultaneous_band
from .curve import ROC
from .estimates import Confidence, Estimate, checked_confidence
from .points import Costs

Method = Literal["bca", "percentile", "basic", "normal"]
Resampling = Literal["stratified", "ordinary", "poisson"]
RESAMPLINGS = ("stratified", "ordinary", "poisson")
UNBOUNDED = (-math.inf, math.inf)


class IntervalOptions(TypedDict, total=False):
    """What each method of a `Bootstrap` takes. The last two default to the bootstrap's own."""

    method: Method
    confidence_level: float
    alternative: Alternative


@result
class BootstrapPoint(Result):
    """An operating point with an interval for each figure.

    A best threshold is chosen again in each resample. The rates on the rows that chose it are
    optimistic; the out-of-bag rates are those on the rows that the resample did not draw.
    """

    threshold: Estimate
    tpr: Estimate
    fpr: Estimate
    youden_index: Estimate
    """TPR - FPR."""
    expected_cost: Estimate | None = None
    oob_tpr: Estimate | None = None
    oob_fpr: Estimate | None = None


@result
class Bootstrap(Result):
    """Resamples of one sample. Every method sees the same resamples.

    Each takes `method`, `confidence_level` and `alternative`. The method is "bca" for the AUC and
    "percentile" for the rest, unless you choose.
    """

    n_resamples: int
    resampling: str
    confidence_level: float
    alternative: str
    _replicates: Replicates

    @property
    def curve(self) -> ROC:
        """The curve of the sample itself."""
        return self._replicates.curve

    @property
    def _keeps_classes(self) -> bool:
        return self.resampling == "stratified" and self._replicates.cluster_spread is None

    @cached_property
    def n_one_class(self) -> int:
        """The resamples that lack a class. Every interval leaves them out."""
        if self._keeps_classes:
            return 0
        totals = self._replicates.read(Statistic(AREA), np.array([0, -1]))[:, :VALUE]
        return int(np.count_nonzero(~totals.all(axis=1)))

    def auc(self, **how: Unpack[IntervalOptions]) -> Estimate:
        """The AUC. Where resampling cannot show its error, as at 1, the interval is `auc_ci`'s."""
        method, confidence = self._checked(how, "bca")
        replicates, curve = self._replicates, self.curve
        values = self._two_class_values(replicates.aucs(), 2)
        skewness = replicates.auc_skewness() if method == "bca" else 0.0
        found = resampled_estimate(
            curve.auc, values, self.n_resamples, method, confidence, skewness
        )
        by_cluster = replicates.cluster_spread
        lone = 1 in (curve.n_pos, curve.n_neg) or (by_cluster and math.isnan(by_cluster.variance))
        return with_score_fallback(found, bool(lone), lambda: replicates.spread, confidence)

    def partial_auc(
        self,
        *,
        fpr: Sequence[float] | None = None,
        tpr: Sequence[float] | None = None,
        standardized: bool = False,
        **how: Unpack[IntervalOptions],
    ) -> Estimate:
        return self._read(_statistics.partial_auc(fpr, tpr, standardized), how)

    def average_precision(self, **how: Unpack[IntervalOptions]) -> Estimate:
        return self._read(_statistics.average_precision(), how)

    def tpr_at(self, fpr: Any, **how: Unpack[IntervalOptions]) -> Estimate:
        return self._read(_statistics.tpr_at(fpr), how)

    def fpr_at(self, tpr: Any, **how: Unpack[IntervalOptions]) -> Estimate:
        return self._read(_statistics.fpr_at(tpr), how)

    def eer(self, **how: Unpack[IntervalOptions]) -> Estimate:
        return self._read(_statistics.eer(), how)

    def point(self, threshold: Any, **how: Unpack[IntervalOptions]) -> BootstrapPoint:
        """The rates at a fixed threshold."""
        vertex = self.curve._scale.vertex_at(threshold)
        only = np.array([0, vertex, -1])

        def measure(replicates: Replicates) -> Array:
            return replicates.read(Statistic(FIRST_VERTEX), only)

        rates, _ = self._rates(vertex, measure, None, how, 2)
        fixed = Estimate(threshold, threshold, threshold, 0.0, rates[0].confidence_level, "fixed")
        return BootstrapPoint(fixed, *rates)

    def youden(self, **how: Unpack[IntervalOptions]) -> BootstrapPoint:
        return self._best(_statistics.youden(), None, how)

    def closest_topleft(
        self,
        *,
        cost_fp: float = 1,
        cost_fn: float = 1,
        prevalence: float = 0.5,
        **how: Unpack[IntervalOptions],
    ) -> BootstrapPoint:
        costs = self.curve._costs(cost_fp, cost_fn, 0, 0, prevalence)
        return self._best(_statistics.closest_topleft(costs), None, how)

    def min_cost(
        self,
        *,
        cost_fp: float = 1,
        cost_fn: float = 1,
        cost_tp: float = 0,
        cost_tn: float = 0,
        prevalence: float | None = None,
        **how: Unpack[IntervalOptions],
    ) -> BootstrapPoint:
        """As `ROC.min_cost`. Every resample is judged at the same prevalence."""
        costs = self.curve._costs(cost_fp, cost_fn, cost_tp, cost_tn, prevalence)
        return self._best(_statistics.min_cost(costs), costs, how)

    def band(
        self,
        fpr: ArrayLike = None,
        *,
        simultaneous: bool = True,
        confidence_level: float | None = None,
    ) -> Band:
        """Limits on the TPR at each of `fpr`, by default 101 even steps.

        A simultaneous band holds the whole true curve with the stated confidence. A pointwise one
        is narrower, and holds each point with that confidence.
        """
        grid = np.linspace(0, 1, 101) if fpr is None else options.rates("fpr", fpr).ravel()
        level = self.confidence_level if confidence_level is None else confidence_level
        confidence = checked_confidence(level, self.alternative)
        if options.flag("simultaneous", simultaneous):
            if self.alternative != "two-sided":
                raise ValueError("a simultaneous band is two-sided, so alternative does not apply")
            return simultaneous_band(self._replicates, grid, confidence)
        rates = self.tpr_at(grid, confidence_level=level)
        low = np.where(grid == 1, 1, rates.low)
        return Band(grid, rates.estimate, low, rates.high, level, False, rates.n_one_class or 0)

    def apply(self, statistic: Callable[[ROC], Any], **how: Unpack[IntervalOptions]) -> Estimate:
        """The interval for any function from a `ROC` to a number or an array of numbers."""
        method, confidence = self._checked(how)
        value = np.asarray(statistic(self.curve))
        if value.dtype.kind not in "biuf":
            raise TypeError(f"statistic must return a number or an array of numbers, not {value!r}")

        def measure(replicates: Replicates) -> Array:
            return replicates.apply(statistic, value.shape)

        values = self._two_class_values(measure(self._replicates), 2)
        if undefined := int(np.isnan(values).any(axis=1).sum()):
            raise ValueError(f"statistic returned NaN for {undefined} of the resamples")
        estimate = value.astype(float) if value.shape else float(value)
        skewness = self._skewness(measure, method)
        return resampled_estimate(
            estimate, values, self.n_resamples, method, confidence, skewness, UNBOUNDED
        )

    def _checked(self, how: IntervalOptions, method: str = "percentile") -> tuple[str, Confidence]:
        if not how:
            return method, Confidence(self.confidence_level, self.alternative)
        if unknown := how.keys() - IntervalOptions.__optional_keys__:
            raise TypeError(f"unexpected option {unknown.pop()!r}")
        level = how.get("confidence_level", self.confidence_level)
        confidence = checked_confidence(level, how.get("alternative", self.alternative))
        return intervals.checked_method(how.get("method", method)), confidence

    def _two_class_values(self, table: Array, stacklevel: int) -> Array:
        """The statistics in a `Measure`'s table, for the resamples that have both classes."""
        if self._keeps_classes:
            return table[:, VALUE:]
        return table[intervals.two_class_resamples(table, stacklevel + 1), VALUE:]

    def _skewness(self, measure: Measure, method: str) -> Any:
        return self._replicates.jackknife_skewness(measure) if method == "bca" else 0.0

    def _read(self, statistic: Statistic, how: IntervalOptions) -> Estimate:
        method, confidence = self._checked(how)
        replicates = self._replicates
        raw = statistic if statistic.factor == 1 else statistic._replace(offset=0.0, factor=1.0)
        values, value = self._two_class_values(replicates.read(raw), 3), self.curve._read(raw)
        skewness = self._skewness(lambda own: own.read(raw), method)
        found = resampled_estimate(
            value, values, self.n_resamples, method, confidence, skewness, (0, raw.top)
        )
        found = replicates.with_width(found, raw, confidence)
        if statistic.factor == 1:
            return found
        ends = [float(statistic.finish(end)) for end in (found.estimate, found.low, found.high)]
        return replace(
            found,
            **dict(zip(("estimate", "low", "high"), ends, strict=True)),  # type: ignore[arg-type]
            standard_error=found.standard_error * statistic.factor,
            distribution=statistic.finish(found.distribution),
        )

    def _rates(
        self,
        vertex: int,
        measure: Measure,
        costs: Costs | None,
        how: IntervalOptions,
        stacklevel: int,
    ) -> tuple[list[Estimate], Array]:
        """TPR, FPR, their difference and the cost if any; and the kernel's table of points."""
        method, confidence = self._checked(how)
        replicates, tp, fp = self._replicates, self.curve._tp, self.curve._fp

        def figures(tpr: Any, fpr: Any) -> list[Any]:
            return [tpr, fpr, tpr - fpr, *([costs.expected(tpr, fpr)] if costs else [])]

        def with_figures(own: Replicates) -> Array:
            table = measure(own)
            return np.column_stack([table[:, :VALUE], *figures(*table.T[VALUE + 1 : VALUE + 3])])

        points = self._two_class_values(measure(replicates), stacklevel + 1)
        own = figures(tp.item(vertex) / tp.item(-1), fp.item(vertex) / fp.item(-1))
        drawn = figures(points[:, 1], points[:, 2])
        skews = np.zeros(len(own)) + self._skewness(with_figures, method)
        each = zip(own, drawn, skews.tolist(), [(0, 1), (0, 1), (-1, 1), UNBOUNDED], strict=False)
        found = [
            resampled_estimate(value, values, self.n_resamples, method, confidence, skew, limits)
            for value, values, skew, limits in each
        ]
        tpr = found[0] = replicates.with_width(found[0], Statistic(AREA, base="pos"), confidence)
        fpr = found[1] = replicates.with_width(found[1], Statistic(AREA, base="neg"), confidence)
        # A figure that no resample moves takes its ends from those of the two rates.
        corners = figures(tpr.low, fpr.high), figures(tpr.high, fpr.low)
        for i in range(2, len(found)):
            if is_stuck(found[i]):
                low, high = sorted(corner[i] for corner in corners)
                found[i] = replace(found[i], low=low, high=high, method="from the rates' intervals")
        return found, points

    def _best(
        self, statistic: Statistic, costs: Costs | None, how: IntervalOptions
    ) -> BootstrapPoint:
        curve, replicates, (_, confidence) = self.curve, self._replicates, self._checked(how)
        vertex = int(curve._read(statistic))
        rates, table = self._rates(vertex, lambda own: own.read(statistic), costs, how, 3)
        return BootstrapPoint(
            replicates.threshold(vertex, table[:, 0], confidence),
            tpr=rates[0],
            fpr=rates[1],
            youden_index=rates[2],
            expected_cost=rates[3] if costs else None,
            oob_tpr=replicates.out_of_bag(table[:, 3], "pos", confidence),
            oob_fpr=replicates.out_of_bag(table[:, 4], "neg", confidence),
        )


def bootstrap(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    n_resamples: int = 2000,
    resampling: Resampling = "stratified",
    rng: Any = None,
    confidence_level: float = 0.95,
    alternative: Alternative = "two-sided",
    pos_label: Any = None,
    sample_weight: ArrayLike = None,
    cluster: ArrayLike = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
    progress: bool | None = None,
) -> Bootstrap:
    """Sort the sample once and fix its resamples; ask the result for the intervals that you want.

    "stratified" keeps the size of each class, "ordinary" only the total, and "poisson" draws each
    row a Poisson number of times. With `cluster`, whole clusters are drawn. One seed gives one
    result, whatever the number of workers.

    >>> estimate = bootstrap([0, 0, 0, 1, 1, 1], [1, 2, 4, 3, 5, 6], rng=0).auc()
    >>> round(estimate.estimate, 3), estimate.high, estimate.method
    (0.889, 1.0, 'bca')
    """
    options.choice("resampling", resampling, RESAMPLINGS)
    level = checked_confidence(confidence_level, alternative).level
    intervals.checked_count(n_resamples)
    shown = checked_progress(progress)
    sample = read_sample(
        y_true,
        y_score,
        pos_label,
        sample_weight=sample_weight,
        cluster=cluster,
        nan_policy=nan_policy,
        workers=workers,
    )
    replicates = replicate(sample, resampling, intervals.draw_seeds(rng, n_resamples), shown)
    return Bootstrap(int(n_resamples), resampling, level, alternative, replicates)

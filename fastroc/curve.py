"""The empirical ROC curve, and what can be read from it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from . import _statistics, plots
from ._engine import areas, ordering, tally
from ._engine.sample import Sample
from ._inputs import options, tables
from ._inputs.rows import read_sample
from ._kernels.summaries import AUC, N_NEG, N_POS
from ._results import Result, read_only, result
from ._statistics import Statistic
from ._thresholds import Scale, scale_of
from ._types import Array, ArrayLike, NanPolicy
from .points import Costs, OperatingPoint, checked_costs, counted_point

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Source = Literal["exact", "binned", "thinned", "hull", "points"]


@result
class ROC(Result):
    """A ROC curve: one vertex for each distinct score, after the origin.

    Make one with `roc`, `ROC.from_counts` or `ROC.from_points`.
    """

    auc: float
    """The trapezoid area, which is the Mann-Whitney AUC with ties counted as half."""
    n_pos: float | None
    n_neg: float | None
    """The rows in each class; None for a curve made from points."""
    weighted: bool
    source: Source
    """ "exact", or how the vertices were chosen: "binned", "thinned", "hull" or "points"."""
    _scale: Scale
    _tp: Array
    _fp: Array
    _summary: Array | None = None  # for the variance, where the vertices cannot give it

    @classmethod
    def from_counts(cls, scores: ArrayLike, positives: ArrayLike, negatives: ArrayLike) -> "ROC":
        """The curve of rows that were counted by score, in any order; a score may repeat.

        Counts that are not whole numbers are taken as sums of weights.
        """
        sample, whole = tables.read_counts(scores, positives, negatives)
        scores, tp, fp = tally.tally(sample)
        return curve_of(scale_of(scores, sample), tp, fp, weighted=not whole)

    @classmethod
    def from_points(cls, fpr: ArrayLike, tpr: ArrayLike, thresholds: ArrayLike = None) -> "ROC":
        """The curve through published points, in any order, with (0, 0) and (1, 1) added."""
        x, y, cuts = tables.read_points(fpr, tpr, thresholds)
        return cls(
            tally.tally_auc(y, x, weighted=True), None, None, False, "points", Scale(cuts), y, x
        )

    @cached_property
    def fpr(self) -> Array:
        return read_only(self._fp / self._fp[-1])

    @cached_property
    def tpr(self) -> Array:
        return read_only(self._tp / self._tp[-1])

    @cached_property
    def thresholds(self) -> Array:
        """Falling thresholds; `score >= thresholds[i]` gives vertex i. NaN where none is known."""
        known = len(self._scale.scores) > 0
        return read_only(self._scale.thresholds() if known else np.full(len(self._tp), np.nan))

    @property
    def binned(self) -> bool:
        """Whether the scores were put into bins, so that every figure is approximate."""
        return self.source == "binned"

    @property
    def gini(self) -> float:
        return 2 * self.auc - 1

    @property
    def ks(self) -> float:
        """The Kolmogorov-Smirnov statistic in the stated direction: the largest TPR - FPR."""
        point = self.youden()
        return point.tpr - point.fpr

    @property
    def eer(self) -> float:
        """The equal error rate: the FPR where the curve meets the line from (0, 1) to (1, 0)."""
        return float(self._read(_statistics.eer()))

    @property
    def chance_distance(self) -> float:
        """The distance from the equal-error point to (0.5, 0.5); negative below the diagonal."""
        return math.sqrt(2) * (0.5 - self.eer)

    @property
    def average_precision(self) -> float:
        """The mean over the positives of the precision at their scores, as in scikit-learn."""
        self._require_counts("average precision")
        return float(self._read(_statistics.average_precision()))

    def partial_auc(
        self,
        *,
        fpr: Sequence[float] | None = None,
        tpr: Sequence[float] | None = None,
        standardized: bool = False,
    ) -> float:
        """The area of TPR over a range of FPR, or of specificity over a range of TPR.

        McClish's standardization maps chance to 0.5 and a perfect curve to 1.
        """
        return float(self._read(_statistics.partial_auc(fpr, tpr, standardized)))

    def tpr_at(self, fpr: Any) -> Any:
        """The TPR at one FPR or an array of them, interpolated; the highest on a vertical run."""
        return self._read(_statistics.tpr_at(fpr))

    def fpr_at(self, tpr: Any) -> Any:
        """The FPR at one TPR or an array of them, interpolated; the lowest on a flat run."""
        return self._read(_statistics.fpr_at(tpr))

    def point(
        self, threshold: Any = None, *, max_fpr: float | None = None, min_tpr: float | None = None
    ) -> OperatingPoint:
        """The point at a threshold, or the best reachable point within a limit on one rate."""
        name, value = options.exactly_one(threshold=threshold, max_fpr=max_fpr, min_tpr=min_tpr)
        if name == "threshold":
            point = self._point(self._scale.vertex_at(value))
            # Between the vertices of other curves, the rates at `value` are not known.
            return replace(point, threshold=value) if self.source == "exact" else point
        tp, fp, limit = self._tp, self._fp, options.rate(name, value)
        slack = tally.slack(self._rounds)
        if name == "max_fpr":
            reach = tp[fp.searchsorted(limit * fp[-1] * (1 + slack), "right") - 1]
        else:
            enough = tp.searchsorted(limit * tp[-1] * (1 - slack))
            reach = tp[fp.searchsorted(fp[enough], "right") - 1]
        return self._point(int(tp.searchsorted(reach)))

    def youden(self) -> OperatingPoint:
        """The point with the largest TPR - FPR; among equals, the highest threshold."""
        return self._point(int(self._read(_statistics.youden())))

    def closest_topleft(
        self, *, cost_fp: float = 1, cost_fn: float = 1, prevalence: float = 0.5
    ) -> OperatingPoint:
        """The point nearest (0, 1). Costs and a prevalence weigh the two squared errors."""
        costs = self._costs(cost_fp, cost_fn, 0, 0, prevalence)
        return self._point(int(self._read(_statistics.closest_topleft(costs))))

    def min_cost(
        self,
        *,
        cost_fp: float = 1,
        cost_fn: float = 1,
        cost_tp: float = 0,
        cost_tn: float = 0,
        prevalence: float | None = None,
    ) -> OperatingPoint:
        """The point of least Bayes risk, which is its `expected_cost`.

        `prevalence` is the share of positives where the threshold will be used; by default, the
        sample's. The point's counts, precision and accuracy are always the sample's.
        """
        costs = self._costs(cost_fp, cost_fn, cost_tp, cost_tn, prevalence)
        point = self._point(int(self._read(_statistics.min_cost(costs))))
        return replace(point, expected_cost=costs.expected(point.tpr, point.fpr))

    def convex_hull(self) -> "ROC":
        """The curve through the vertices that are best for some costs."""
        kept = tally.hull(self._tp, self._fp, self._rounds)
        hull = self._through(kept, "points" if self.source == "points" else "hull")
        return replace(hull, auc=tally.tally_auc(hull._tp, hull._fp, self._rounds), _summary=None)

    def plot(self, ax: "Axes | None" = None, kind: plots.Kind = "roc", **options: Any) -> "Axes":
        """Draw the curve as "roc", "ndc", "det", "pr" or "cost"; see `plots.plot_curve`."""
        return plots.plot_curve(self, ax, kind, **options)

    @property
    def _rounds(self) -> bool:
        """Whether the vertices are sums of floats rather than whole counts."""
        return self.weighted or self.source == "points"

    def _require_counts(self, purpose: str) -> None:
        if self.source == "points":
            raise ValueError(f"a curve made from points has no counts, which {purpose} needs")

    def _read(self, statistic: Statistic) -> Any:
        reading = statistic.reading(self._rounds)
        values = statistic.finish(tally.read(reading, self._tp, self._fp)).reshape(statistic.shape)
        return values if statistic.shape else values.item()

    def _costs(self, fp: float, fn: float, tp: float, tn: float, prevalence: float | None) -> Costs:
        pos, neg = Fraction(self._tp[-1]), Fraction(self._fp[-1])
        own = None if self.source == "points" else pos / (pos + neg)
        return checked_costs(fp, fn, tp, tn, prevalence, own)

    def _point(self, vertex: int) -> OperatingPoint:
        threshold = self._scale.threshold(vertex)
        sums = self._tp[vertex], self._fp[vertex], self._tp[-1], self._fp[-1]
        tp, fp, pos, neg = map(float if self._rounds else int, sums)
        if self.source == "points":
            return OperatingPoint(threshold, tp, fp, 1 - fp, 1 - tp)
        return counted_point(threshold, tp, fp, pos, neg)

    def _through(self, vertices: Array, source: Source) -> "ROC":
        """The curve through some of the vertices, with this one's AUC."""
        if source == "thinned" and len(vertices) == len(self._tp):
            return self
        scale, tp, fp = self._scale.take(vertices), self._tp[vertices], self._fp[vertices]
        return replace(self, source=source, _scale=scale, _tp=tp, _fp=fp)

    def _public(self) -> dict[str, Any]:
        vertices = {"fpr": self.fpr, "tpr": self.tpr, "thresholds": self.thresholds}
        return super()._public() | {"binned": self.binned} | vertices

    def _shown(self) -> dict[str, Any]:
        shown: dict[str, Any] = {"auc": self.auc, "vertices": len(self._tp)}
        if self.source != "points":
            shown |= {"n_pos": self.n_pos, "n_neg": self.n_neg}
        if self.weighted:
            shown["weighted"] = True
        return shown | ({} if self.source == "exact" else {"source": self.source})


def curve_of(
    scale: Scale, tp: Array, fp: Array, *, weighted: bool, source: Source = "exact"
) -> ROC:
    """The curve of a tally that has both classes."""
    n_pos, n_neg = map(float if weighted else int, (tp[-1], fp[-1]))
    return ROC(tally.tally_auc(tp, fp, weighted), n_pos, n_neg, weighted, source, scale, tp, fp)


def summarised_curve(scale: Scale, tp: Array, fp: Array, summary: Array, weighted: bool) -> ROC:
    """The curve of a tally whose AUC, row counts and variance are in a summary."""
    n_pos, n_neg = int(summary[N_POS]), int(summary[N_NEG])
    return ROC(float(summary[AUC]), n_pos, n_neg, weighted, "exact", scale, tp, fp, summary)


def curve_of_sample(sample: Sample) -> ROC:
    found = tally.survey_or_tally(sample)
    if isinstance(found, tally.Tally):
        return curve_of(scale_of(found.scores, sample), found.tp, found.fp, weighted=False)
    ordered = ordering.order(sample, sample.loads, keys=found)
    return curve_of_ordering(sample, ordered, ordered.loads)


def curve_of_ordering(sample: Sample, ordered: ordering.Ordering, weights: Array) -> ROC:
    """The curve of a sorted sample, whose weights, if any, are given in sorted order."""
    if len(weights):
        (scores, tp, fp), summary = areas.summarised_tally(ordered, weights, sample.score_dtype)
        return summarised_curve(scale_of(scores, sample), tp, fp, summary, True)
    scores, tp, fp = tally.tally_ordered(ordered, weights, sample.score_dtype)
    pairs, scale = areas.pairs_of(ordered), scale_of(scores, sample)
    return ROC(areas.ratio(*pairs), pairs[1], pairs[2], False, "exact", scale, tp, fp)


def roc(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: Any = None,
    sample_weight: ArrayLike = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> ROC:
    """The ROC curve of scores against two classes. A higher score means positive.

    >>> roc([0, 0, 1, 1], [1, 3, 2, 4])
    ROC(auc=0.75, vertices=5, n_pos=2, n_neg=2)
    """
    how = {"sample_weight": sample_weight, "nan_policy": nan_policy, "workers": workers}
    return curve_of_sample(read_sample(y_true, y_score, pos_label, **how))

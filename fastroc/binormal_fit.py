"""The binormal model: TPR = Phi(a + b probit(FPR))."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from scipy import special

from . import plots
from ._engine import binormal as lines
from ._engine import ordering, tally, variance
from ._engine.sample import NO_WEIGHTS, Sample
from ._inputs import options
from ._inputs.rows import read_sample
from ._results import Result, result
from ._types import Array, ArrayLike, NanPolicy
from .curve import ROC, curve_of_sample
from .estimates import Confidence, Estimate, checked_confidence
from .intervals import given_curve, spread_of_curve
from .points import OperatingPoint, counted_point

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@result
class GoodnessOfFit(Result):
    """Pearson's chi-square. A small p-value says that the curve is not binormal."""

    statistic: float
    df: int
    pvalue: float


def _as_given(values: Array) -> Any:
    return values if values.ndim else float(values)


@result
class BinormalFit(Result):
    """A binormal curve. In the model, a = (mean1 - mean0) / sd1 and b = sd0 / sd1."""

    a: float
    b: float
    auc: float
    auc_ci: Estimate
    covariance: Array
    """Of (a, b)."""
    log_likelihood: float | None
    """None for least squares."""
    goodness_of_fit: GoodnessOfFit
    method: str
    _curve: ROC
    _negatives: tuple[float, float] | None  # their mean and deviation, where the method has them

    def tpr_at(self, fpr: Any) -> Any:
        return _as_given(special.ndtr(self.a + self.b * special.ndtri(options.rates("fpr", fpr))))

    def fpr_at(self, tpr: Any) -> Any:
        return _as_given(special.ndtr((special.ndtri(options.rates("tpr", tpr)) - self.a) / self.b))

    def curve(self, n_points: int = 1000) -> ROC:
        """The smooth curve, through points that crowd where it bends."""
        span = np.linspace(-6, 6, options.integer("n_points", n_points, 4, 10**7) // 2)
        z = np.sort(np.concatenate([span, (span - self.a) / self.b]))
        return ROC.from_points(special.ndtr(z), special.ndtr(self.a + self.b * z))

    def min_cost(
        self,
        *,
        cost_fp: float = 1,
        cost_fn: float = 1,
        cost_tp: float = 0,
        cost_tn: float = 0,
        prevalence: float | None = None,
    ) -> OperatingPoint:
        """The least-risk point: where the curve has the slope that the costs set, or a corner.

        The rates and counts are the model's. For "normal" so is the threshold; for the methods
        on ranks it is the sample's score that calls the nearest number of rows positive.
        """
        costs = self._curve._costs(cost_fp, cost_fn, cost_tp, cost_tn, prevalence)
        a, b, z = self.a, self.b, [-math.inf, math.inf]
        if costs.miss and costs.alarm:
            # The slope b phi(a + b z) / phi(z) equals alarm / miss at the roots of a quadratic.
            square, half = 1 - b * b, a * b
            constant = 2 * (math.log(b * costs.miss) - math.log(costs.alarm)) - a * a
            if (discriminant := half * half - square * constant) >= 0:
                q = half + math.copysign(math.sqrt(discriminant), half)
                z += [top / bottom for top, bottom in ((q, square), (constant, q)) if bottom]
        best = min(
            sorted(z),
            key=lambda z: costs.miss * special.ndtr(-a - b * z) + costs.alarm * special.ndtr(z),
        )
        tpr, fpr = float(special.ndtr(a + b * best)), float(special.ndtr(best))
        pos, neg = float(self._curve._tp[-1]), float(self._curve._fp[-1])
        point = counted_point(
            self._threshold(best, tpr * pos + fpr * neg), tpr * pos, fpr * neg, pos, neg
        )
        return replace(point, expected_cost=costs.expected(tpr, fpr))

    def _threshold(self, z: float, called_positive: float) -> Any:
        if self._negatives is not None:
            return self._negatives[0] - self._negatives[1] * z
        curve = self._curve
        return curve._scale.threshold(int(np.abs(curve._tp + curve._fp - called_positive).argmin()))

    def plot(
        self, ax: "Axes | None" = None, kind: Literal["roc", "ndc", "det"] = "roc", **options: Any
    ) -> "Axes":
        """Draw the fitted curve over the sample's. Takes the options of `ROC.plot`."""
        return plots.plot_fit(self, ax, kind, **options)


def _raw_scores(curve: ROC) -> tuple[Array, Any]:
    """The scores as floats, less an offset where a float could not tell them apart."""
    if curve._scale.categories is not None:
        raise ValueError('method="normal" needs numeric scores, not categories')
    scores = curve.thresholds[1:]
    offset = 0 if scores.dtype == float or abs(scores[-1]) == math.inf else scores[-1]
    return (scores - offset).astype(float) if offset else scores.astype(float, copy=False), offset


def _sandwich(sample: Sample, influence: Array) -> Array:
    """The covariance of a and b from each row's influence, for weights and clusters."""
    design = variance.two_class_design(sample)
    ordered = ordering.order(sample, design.slots)
    _, tp, fp = tally.tally_ordered(ordered, NO_WEIGHTS, None)
    cells = np.empty(len(sample), np.intp)
    cells[ordered.loads] = np.repeat(np.arange(len(tp) - 1), np.diff(tp + fp).astype(np.intp))
    shares = design.shares()
    by_slot = np.ascontiguousarray(influence[:, np.repeat([0, 1], design.n_rows), cells] * shares)
    by_slot -= shares * np.repeat(design.by_stratum(by_slot), design.n_rows, axis=1)
    return variance.covariance_from(design.variances(by_slot).total)


def _counted_covariance(tp: Array, fp: Array, influence: Array) -> Array:
    total = np.zeros((2, 2))
    for side, axis in enumerate((fp, tp)):
        shares, own = (axis[1:] - axis[:-1]) / axis[-1], influence[:, side]
        gaps = own - np.einsum("ij,j", own, shares)[:, None]
        total += np.einsum("ik,jk", gaps * shares, gaps) / (axis[-1] - 1)
    return (total + total.T) / 2


def _area(line: lines.Line, covariance: Array, confidence: Confidence) -> Estimate:
    """The delta method, on the probit scale so that the interval stays inside [0, 1]."""
    length = math.hypot(1, line.b)
    distance, slopes = line.a / length, np.array([1 / length, -line.a * line.b / length**3])
    error = math.sqrt(max(slopes @ covariance @ slopes, 0))
    auc, low, high = special.ndtr(distance + confidence.z * error * np.array([0, -1, 1])).tolist()
    error *= math.exp(-distance * distance / 2) / math.sqrt(2 * math.pi)
    return Estimate(auc, low, high, error, confidence.level, "delta")


def binormal(
    y_true: ArrayLike | ROC,
    y_score: ArrayLike = None,
    *,
    method: Literal["ordinal", "normal", "least_squares"] = "ordinal",
    confidence_level: float = 0.95,
    pos_label: Any = None,
    sample_weight: ArrayLike = None,
    cluster: ArrayLike = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> BinormalFit:
    """Fit the binormal model to labels and scores, or to one `ROC` such as a rating table.

    "ordinal" is Dorfman and Alf's (1969) maximum likelihood on ranks, which no increasing
    transform of the scores changes. "normal" takes the scores themselves as normal in each class.
    "least_squares" is pROC's line through the vertices on normal-deviate axes.

    >>> table = ROC.from_counts([1, 2, 3, 4], positives=[2, 5, 13, 30], negatives=[25, 14, 8, 3])
    >>> round(binormal(table).auc, 2)
    0.9
    """
    options.choice("method", method, ("ordinal", "normal", "least_squares"))
    confidence, sample = checked_confidence(confidence_level), None
    how = {"sample_weight": sample_weight, "cluster": cluster, "nan_policy": nan_policy}
    if (curve := given_curve(y_true, y_score, pos_label=pos_label, **how)) is None:
        sample = read_sample(y_true, y_score, pos_label, workers=workers, **how)
        curve = curve_of_sample(sample)
    elif curve.source not in ("exact", "binned") or curve.weighted:
        raise ValueError(
            "a binormal fit needs counts of rows; pass the rows, or use ROC.from_counts"
        )
    tp, fp, negatives = curve._tp, curve._fp, None
    if curve.weighted:  # as many units of weight as there are rows
        total = (tp[-1] + fp[-1]) / len(sample or ())
        tp, fp = tp / total, fp / total
    if method == "normal":
        scores, offset = _raw_scores(curve)
        line, mean, deviation = lines.normal_line(scores, tp, fp)
        negatives = mean + float(offset), deviation
    else:
        line = (lines.ordinal_line if method == "ordinal" else lines.least_squares_line)(tp, fp)
    covariance, sizes = line.covariance, (tp[-1], fp[-1])
    if sample is not None and not (sample.weights is None and sample.clusters is None):
        spread = spread_of_curve(curve) if sample.clusters is None else variance.spread(sample)
        covariance, sizes = _sandwich(sample, line.influence()), (spread.pos_size, spread.neg_size)
        if np.isnan(covariance).any():
            raise ValueError("a binormal fit needs each class in at least two clusters")
    elif covariance is None:
        covariance = _counted_covariance(tp, fp, line.influence())
    area, test = (
        _area(line, covariance, confidence),
        GoodnessOfFit(*lines.pearson_test(tp, fp, line, *sizes)),
    )
    figures = float(line.a), float(line.b), area.estimate, area, covariance, line.log_likelihood
    return BinormalFit(*figures, test, method, curve, negatives)

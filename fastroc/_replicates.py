"""One sample's resamples, and estimates from the statistics read off them."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from . import _bootstrap_intervals as intervals
from ._engine import ordering, schemes, variance
from ._engine.resampler import Resampler, Units, shared_units
from ._engine.sample import Sample, weights_at
from ._engine.variance import Design, Spread
from ._inputs.errors import plain
from ._kernels.distributions import describe, quantiles
from ._kernels.readings import AREA
from ._kernels.resamples import VALUE
from ._kernels.vertices import find_rises
from ._progress import Progress
from ._statistics import Statistic
from ._types import Array
from .curve import ROC, curve_of, curve_of_ordering, curve_of_sample
from .estimates import Confidence, Estimate, score_ends, wilson_ends
from .intervals import spread_of_curve

Measure = Callable[["Replicates"], Array]
"""Gives a row for each resample: its two class totals, and then its statistics."""


class Replicates(NamedTuple):
    curve: ROC
    resampler: Resampler
    seeds: range
    progress: bool
    cluster_spread: Spread | None = None

    @property
    def spread(self) -> Spread:
        return self.cluster_spread or spread_of_curve(self.curve)

    def read(self, statistic: Statistic, vertices: Array | None = None) -> Array:
        intervals.require_room(len(self.seeds), math.prod(statistic.shape))
        with Progress(len(self.seeds), "resample", self.progress) as bar:
            reading = statistic.reading(self.curve.weighted)
            return self.resampler.read(reading, self.seeds, bar.advance, vertices)

    def aucs(self) -> Array:
        """`read` of the AUC."""
        if self.resampler.is_plain and not self.progress:
            return self.resampler.areas(self.seeds, int)
        return self.read(Statistic(AREA))

    def apply(self, function: Callable[[ROC], Any], shape: tuple[int, ...]) -> Array:
        """`function` of each resample's curve, in the layout of `read`."""
        width = math.prod(shape)
        intervals.require_room(len(self.seeds), width)
        table = np.full((len(self.seeds), VALUE + width), np.nan)
        tallies, places = self.resampler.tallies(self.seeds), np.empty(len(self.curve._tp), np.intp)
        scale, weighted = self.curve._scale, self.curve.weighted
        with Progress(len(self.seeds), "resample", self.progress) as bar:
            for (tp, fp), row in zip(tallies, table, strict=True):
                row[0], row[1] = pos, neg = tp[-1], fp[-1]
                if pos and neg:
                    kept = places[: find_rises(tp, fp, places)]
                    curve = curve_of(scale.take(kept), tp[kept], fp[kept], weighted=weighted)
                    row[VALUE:] = np.asarray(function(curve)).reshape(width)
                bar.advance(1)
        return table

    def auc_skewness(self) -> Any:
        """BCa's acceleration for the AUC, whose jackknife has a closed form."""
        powers = self.resampler.influence_powers(self.curve._tp, self.curve._fp, self.curve.auc)
        return intervals.acceleration_from(*powers)

    def jackknife_skewness(self, measure: Measure) -> Any:
        """BCa's acceleration for any statistic, by leaving out a group of units at a time."""
        draws, strata = schemes.jackknife(self.resampler.draws)
        resampler = self.resampler._replace(draws=draws)
        table = measure(self._replace(resampler=resampler, seeds=range(strata[-1].stop)))
        usable = table[:, :VALUE].all(axis=1) & np.isfinite(table).all(axis=1)
        values = [table[s][usable[s], VALUE:] for s in strata]
        return intervals.acceleration([own * (1 / len(own) - 1) for own in values if len(own)])

    def with_width(self, found: Estimate, statistic: Statistic, confidence: Confidence) -> Estimate:
        """Widen to Wilson's interval a rate that is 0 or 1, or that resampling cannot move."""
        top, rate = statistic.top, found.estimate / statistic.top
        stuck = (rate < intervals.SAME) | (1 - rate < intervals.SAME) | is_stuck(found)
        if not np.count_nonzero(stuck):
            return found
        spread = self.spread
        sizes = {"pos": spread.pos_size, "neg": spread.neg_size}
        size = sizes.get(statistic.base, min(sizes.values()))
        low, high = wilson_ends(np.clip(rate, 0, 1), size, confidence)
        low = np.where(stuck, np.minimum(found.low, low * top), found.low)
        high = np.where(stuck, np.maximum(found.high, high * top), found.high)
        low, high = confidence.ends(low, high, 0, top)
        method = f"{found.method}, widened to Wilson's where resamples cannot show the error"
        return replace(found, low=low, high=high, method=method)

    def threshold(self, best: int, vertices: Array, confidence: Confidence) -> Estimate:
        """A percentile interval whose ends are thresholds of the sample, of whatever type."""
        scale, last = self.curve._scale, len(self.curve._tp) - 1
        levels, count = (confidence.tail, 1 - confidence.tail), len(vertices)
        places = (float(round(level * (count - 1))) for level in levels)
        high, low = map(int, quantiles(vertices.copy(), *places, np.empty(count)))
        high = 0 if confidence.alternative == "greater" else high
        low = last if confidence.alternative == "less" else low
        values = scale.thresholds(vertices.astype(np.intp))
        measurable = values.dtype.kind == "f" and np.maximum.reduce(np.abs(values)) < 1e150
        error = describe(values.astype(float, copy=False), 0.0, 0.0)[0] if measurable else math.nan
        ends, dropped = map(plain, scale.thresholds([best, low, high])), len(self.seeds) - count
        return Estimate(*ends, error, confidence.level, "percentile", values, dropped)  # type: ignore[call-arg]

    def out_of_bag(self, rates: Array, base: Any, confidence: Confidence) -> Estimate | None:
        """The mean and range of a rate on undrawn rows; None if hardly a resample left any."""
        kept, total = rates, float(np.add.reduce(rates))
        if math.isnan(total):
            kept = rates[~np.isnan(rates)]
            total = float(kept.sum())
        if len(kept) < 2:
            return None
        mean, count = total / len(kept), len(self.seeds) - len(rates) + len(kept)
        found = resampled_estimate(mean, kept, count, "out-of-bag", confidence)
        return self.with_width(found, Statistic(AREA, base=base), confidence)


def resampled_estimate(
    value: Any,
    values: Array,
    n_resamples: int,
    method: str,
    confidence: Confidence,
    skewness: Any = 0.0,
    limits: tuple[float, float] = (0, 1),
) -> Estimate:
    """The interval from `values`, which has a row for each resample with both classes."""
    if isinstance(value, np.ndarray):
        skews = np.broadcast_to(skewness, value.size)
        each = zip(value.ravel().tolist(), map(np.copy, values.T), skews, strict=True)
        ends = [intervals.bootstrap_ends(v, own, method, confidence, a) for v, own, a in each]
        low, high, error = np.reshape(ends, (-1, 3)).T.reshape(3, *value.shape)
        values = values.reshape(len(values), *value.shape).copy()
    else:
        values = values.flatten()
        skew = skewness if isinstance(skewness, float) else skewness.item()
        low, high, error = intervals.bootstrap_ends(value, values, method, confidence, skew)
    low, high = confidence.ends(low, high, *limits)
    return Estimate(
        value, low, high, error, confidence.level, method, values, n_resamples - len(values)
    )


def with_score_fallback(
    found: Estimate, lone: bool, spread: Callable[[], Spread], confidence: Confidence
) -> Estimate:
    """An AUC's score interval, where resamples cannot show its error."""
    if not (lone or is_stuck(found)):
        return found
    low, high = score_ends(spread(), confidence)
    reason = "a class has only one unit" if lone else "the resamples give the same AUC"
    return replace(found, low=low, high=high, method=f"score ({reason})")


def is_stuck(found: Estimate) -> Any:
    """Whether the interval has no width, or every resample gave the same value."""
    rounding = intervals.SAME * abs(found.estimate)
    return (found.high - found.low <= rounding) | (found.standard_error <= rounding)


def replicate(sample: Sample, resampling: str, seeds: range, progress: bool) -> Replicates:
    if sample.clusters is not None:
        design = variance.two_class_design(sample)
        return replicate_shared(sample, design, shared_units(design, resampling), seeds, progress)
    if sample.weights is None:
        curve = curve_of_sample(sample)
        resampler = Resampler.of_counts(curve._tp, curve._fp, resampling, sample.workers)
    else:
        ordered = ordering.order(sample, sample.weights)
        resampler = Resampler.of_ordering(ordered, ordered.loads, resampling)
        curve = curve_of_ordering(sample, ordered, ordered.loads)
    return Replicates(curve, resampler, seeds, progress)


def replicate_shared(
    sample: Sample, design: Design, units: Units, seeds: range, progress: bool
) -> Replicates:
    """Resamples that draw the same rows for every model with these units and seeds."""
    ordered = ordering.order(sample, design.slots)
    weights = weights_at(design.weights, ordered.loads)
    curve = curve_of_ordering(sample, ordered, weights)
    resampler = Resampler.of_ordering(ordered, weights, units)
    spread = None if design.clusters is None else variance.placed_spread(sample, design)
    return Replicates(curve, resampler, seeds, progress, spread)

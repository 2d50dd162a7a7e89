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
from ._kernels.readings import AREA, find_rises
from ._kernels.resamples import VALUE
from ._kernels.skewness import influence_powers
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
        if self.resampler.is_quick(self.seeds):
            return self.resampler.quick_areas(self.seeds)
        return self.read(Statistic(AREA))

    def apply(self, function: Callable[[ROC], Any], shape: tuple[int, ...]) -> Array:
        """`function` of each resample's curve, in the layout of `read`."""
        width = math.prod(shape)
        intervals.require_room(len(self.seeds), width)
        table = np.full((len(self.seeds), VALUE + width), np.nan)
        tally_of, places = self.resampler.tallies(), np.empty(len(self.curve._tp), np.intp)
        scale, weighted = self.curve._scale, self.curve.weighted
        with Progress(len(self.seeds), "resample", self.progress) as bar:
            for seed, row in zip(self.seeds, table, strict=True):
                tp, fp = tally_of(seed)
                row[0], row[1] = pos, neg = tp[-1], fp[-1]
                if pos and neg:
                    kept = places[: find_rises(tp, fp, places)]
                    curve = curve_of(scale.take(kept), tp[kept], fp[kept], weighted=weighted)
                    row[VALUE:] = np.asarray(function(curve)).reshape(width)
                bar.advance(1)
        return table

    def auc_skewness(self) -> Any:
        """BCa's acceleration for the AUC, whose jackknife has a closed form."""
        curve = self.curve
        if self.resampler.is_plain:
            return intervals.acceleration_from(*influence_powers(curve._tp, curve._fp, curve.auc))
        influence = self.resampler.auc_influence(curve._tp, curve._fp, curve.auc)
        return intervals.acceleration(influence[s] for s in schemes.strata(self.resampler.draws))

    def jackknife_skewness(self, measure: Measure) -> Any:
        """BCa's acceleration for any statistic, by leaving out a group of units at a time."""
        draws, strata = schemes.jackknife(self.resampler.draws)
        resampler = self.resampler._replace(draws=draws)
        table = measure(self._replace(resampler=resampler, seeds=range(strata[-1].stop)))
        usable = table[:, :VALUE].all(axis=1) & np.isfinite(table).all(axis=1)
        values = [table[s][usable[s], VALUE:] for s in strata]
        return intervals.acceleration(own * (1 / len(own) - 1) for own in values if len(own))

    def estimate(
        self,
        value: Any,
        table: Array,
        method: str,
        confidence: Confidence,
        skewness: Callable[[], Any],
        limits: tuple[float, float],
    ) -> Estimate:
        """The interval from `table`, whose resamples all have both classes."""
        return resampled_estimate(
            value, table, len(self.seeds), method, confidence, skewness, limits
        )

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

    def threshold(self, best: Any, vertices: Array, confidence: Confidence) -> Estimate:
        """A percentile interval whose ends are thresholds of the sample, of whatever type."""
        scale, last = self.curve._scale, len(self.curve._tp) - 1
        ordered, levels = np.sort(vertices), (confidence.tail, 1 - confidence.tail)
        high, low = (ordered[round(level * (len(ordered) - 1))] for level in levels)
        high = 0 if confidence.alternative == "greater" else high
        low = last if confidence.alternative == "less" else low
        values = scale.thresholds(vertices)
        measurable = values.dtype.kind == "f" and np.abs(values).max() < 1e150
        error = float(values.std(ddof=1)) if measurable else math.nan
        ends, dropped = map(scale.threshold, (low, high)), len(self.seeds) - len(vertices)
        return Estimate(best, *ends, error, confidence.level, "percentile", values, dropped)  # type: ignore[call-arg]

    def out_of_bag(self, rates: Array, base: Any, confidence: Confidence) -> Estimate | None:
        """The mean and range of a rate on undrawn rows; None if hardly a resample left any."""
        kept = rates[~np.isnan(rates)]
        if len(kept) < 2:
            return None
        table = np.column_stack([np.ones((len(kept), VALUE)), kept])
        found = self.estimate(float(kept.mean()), table, "percentile", confidence, float, (0, 1))
        found = replace(found, method="out-of-bag", n_one_class=len(self.seeds) - len(rates))
        return self.with_width(found, Statistic(AREA, base=base), confidence)


def resampled_estimate(
    value: Any,
    table: Array,
    n_resamples: int,
    method: str,
    confidence: Confidence,
    skewness: Callable[[], Any],
    limits: tuple[float, float],
) -> Estimate:
    skew = skewness() if method == "bca" else 0.0
    if isinstance(value, np.ndarray):
        values = table[:, VALUE:]
        each = zip(value.ravel().tolist(), values.T, np.broadcast_to(skew, value.size), strict=True)
        ends = [intervals.bootstrap_ends(v, own, method, confidence, a) for v, own, a in each]
        low, high, error = np.reshape(ends, (-1, 3)).T.reshape(3, *value.shape)
        values = values.reshape(len(values), *value.shape).copy()
    else:
        values = table[:, VALUE].copy()
        skew = skew if isinstance(skew, float) else float(np.ravel(skew)[0])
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

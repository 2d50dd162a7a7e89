"""Exact results on Dask arrays and series, with the `dask` extra.

They run on the current scheduler: a cluster if a `dask.distributed.Client` exists, else threads.
Each call computes its arguments twice, so persist them first if they are costly to make.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np

from . import _bootstrap_intervals as intervals
from . import _shuffle
from ._averaging import ONE_CLASS, refuse_continuous, warn_undefined
from ._engine import areas, ordering, tally, variance
from ._engine.batches import AREA_READING
from ._engine.cells import Cells, cells_between, tally_of
from ._engine.resampler import Resampler
from ._engine.sample import Sample
from ._inputs import labels, options
from ._kernels.summaries import AUC, N_NEG, N_POS
from ._replicates import resampled_estimate, with_score_fallback
from ._thresholds import scale_in
from ._types import Alternative, Array, ArrayLike, NanPolicy
from .curve import ROC, summarised_curve
from .estimates import AUC_METHODS, Estimate, checked_confidence
from .intervals import Method, estimate_of_spread

__all__ = ["auc_ci", "bootstrap_auc", "roc", "roc_auc_score"]


class _Portion(NamedTuple):
    """What is kept of a range of scores."""

    summary: Array
    cells: Cells | None = None  # of its curve, thinned
    n_distinct: int = 0
    resamples: Array | None = None  # the weight of each class, and the AUC, in each


def _spaced(tp: Array, fp: Array, count: int) -> Array:
    """At most `count` vertices: the convex hull's if there is room, and the rest evenly spread."""
    if len(tp) <= count:
        return np.arange(len(tp))
    needed = tally.hull(tp, fp, weighted=False)
    if len(needed) > count // 2:
        needed = needed[[0, -1]]
    along = tp / (tp[-1] or 1) + fp / (fp[-1] or 1)
    levels = np.linspace(0, along[-1], count - len(needed) + 2)[1:-1]
    return np.union1d(needed, along.searchsorted(levels))


def _summarise(sample: Sample, key: tuple[int, ...], moments: bool) -> _Portion:
    return _Portion(areas.summarise(sample, moments=moments))


def _outline(sample: Sample, key: tuple[int, ...], max_points: int) -> _Portion:
    ordered = ordering.order(sample, sample.loads)
    found, summary = areas.summarised_tally(ordered, ordered.loads, sample.score_dtype)
    cells = cells_between(found, _spaced(found.tp, found.fp, 2 * max_points))
    return _Portion(summary, cells, len(found.tp) - 1)


def _resample(sample: Sample, key: tuple[int, ...], entropy: int, count: int) -> _Portion:
    ordered = ordering.order(sample, sample.loads)
    seeds = intervals.draw_seeds(np.random.SeedSequence(entropy, spawn_key=(len(key), *key)), count)
    table = Resampler.of_ordering(ordered, ordered.loads, "poisson").read(AREA_READING, seeds, int)
    return _Portion(areas.summarise_ordered(ordered, ordered.loads), resamples=np.nan_to_num(table))


def _join_ties(pieces: Sequence[_Portion]) -> _Portion:
    joined = _Portion(areas.merge(np.array([piece.summary for piece in pieces]), tied=True))
    if cells := [piece.cells for piece in pieces if piece.cells is not None]:
        pos, neg = (np.sum([own[side] for own in cells], axis=0) for side in (1, 2))
        return joined._replace(cells=Cells(cells[0].scores, pos, neg), n_distinct=1)
    if tables := [piece.resamples for piece in pieces if piece.resamples is not None]:
        table = np.sum(tables, axis=0)
        table[:, 2] = 0.5
        return joined._replace(resamples=table)
    return joined


def _whole_summary(portions: Sequence[_Portion], found: _shuffle.Survey) -> Array:
    table = np.array([portion.summary for portion in portions])
    summary = areas.merge(table)
    if summary[N_POS] + summary[N_NEG] != found.n_rows:
        raise ValueError(
            "the rows changed between two computations of the inputs; persist them first"
        )
    if not found.profile.weighted:
        # A range is small enough, or its AUC plain enough, for its float to give its pairs back.
        pos, neg = table[:, [N_POS, N_NEG]].astype(np.int64).T.tolist()
        each = zip(np.nan_to_num(table[:, AUC]), pos, neg, strict=True)
        wins = [round(Fraction(auc) * 2 * m * n) for auc, m, n in each]
        summary[AUC] = areas.ratio(*areas.join_pairs(wins, pos, neg))
    return summary


def _survey(y_true: Any, y_score: Any, sample_weight: Any, nan_policy: str) -> _shuffle.Survey:
    options.choice("nan_policy", nan_policy, ("raise", "omit"))
    weights = {} if sample_weight is None else {"sample_weight": sample_weight}
    return _shuffle.survey({"y_true": y_true, "y_score": y_score} | weights, nan_policy)


def _reduce(found: _shuffle.Survey, pos_label: Any, reduce: Any) -> tuple[list[_Portion], Array]:
    labels.require_both(found.profile.classes)
    chosen = labels.positive_label(found.profile.classes, pos_label)
    portions = _shuffle.reduce_ranges(found, chosen, reduce, _join_ties)
    return portions, _whole_summary(portions, found)


def _refuse_clusters(cluster: Any) -> None:
    if cluster is not None:
        raise ValueError("cluster is not available on Dask; use the in-memory call")


def roc_auc_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: Any = None,
    sample_weight: ArrayLike = None,
    nan_policy: NanPolicy = "raise",
) -> float:
    """The exact AUC of two classes, with the conventions of `fastroc.roc_auc_score`."""
    found = _survey(y_true, y_score, sample_weight, nan_policy)
    classes = found.profile.classes
    refuse_continuous(classes)
    if len(classes) == 1:
        warn_undefined(ONE_CLASS)
        return math.nan
    chosen = labels.greater_label(classes) if pos_label is None else pos_label
    return float(_reduce(found, chosen, partial(_summarise, moments=False))[1][AUC])


def auc_ci(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    method: Method = "score",
    confidence_level: float = 0.95,
    alternative: Alternative = "two-sided",
    pos_label: Any = None,
    sample_weight: ArrayLike = None,
    cluster: None = None,
    nan_policy: NanPolicy = "raise",
) -> Estimate:
    """The exact AUC with the interval of `fastroc.auc_ci`."""
    options.choice("method", method, AUC_METHODS)
    _refuse_clusters(cluster)
    confidence = checked_confidence(confidence_level, alternative)
    found = _survey(y_true, y_score, sample_weight, nan_policy)
    _, summary = _reduce(found, pos_label, partial(_summarise, moments=True))
    return estimate_of_spread(variance.spread_of(summary), method, confidence)


def roc(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    max_points: int = 10_000,
    pos_label: Any = None,
    sample_weight: ArrayLike = None,
    nan_policy: NanPolicy = "raise",
) -> ROC:
    """At most `max_points` vertices of the exact curve, evenly spread along it.

    The result's `auc`, and `fastroc.auc_ci` of it, are those of the whole curve. So are its best
    thresholds by Youden's index or by cost, if the convex hull fits in half the points. Its other
    figures are read from the kept vertices, and its `source` is "thinned" if any were dropped.
    """
    count = options.integer("max_points", max_points, 2, 10**7)
    found = _survey(y_true, y_score, sample_weight, nan_policy)
    portions, summary = _reduce(found, pos_label, partial(_outline, max_points=count))
    scores, tp, fp = tally_of([own.cells for own in portions if own.cells is not None])
    kept, profile = _spaced(tp, fp, count), found.profile
    scale = scale_in(scores, profile.dtype, profile.categories).take(kept)
    curve = summarised_curve(scale, tp[kept], fp[kept], summary, profile.weighted)
    is_whole = len(kept) > sum(portion.n_distinct for portion in portions)
    return curve if is_whole else replace(curve, source="thinned")


def bootstrap_auc(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    n_resamples: int = 2000,
    method: Literal["percentile", "basic", "normal"] = "percentile",
    rng: Any = None,
    confidence_level: float = 0.95,
    alternative: Alternative = "two-sided",
    pos_label: Any = None,
    sample_weight: ArrayLike = None,
    cluster: None = None,
    nan_policy: NanPolicy = "raise",
) -> Estimate:
    """The exact AUC with a Poisson bootstrap interval. One seed and one chunking give one result."""
    intervals.checked_method(method, ("percentile", "basic", "normal"))
    _refuse_clusters(cluster)
    count, confidence = (
        intervals.checked_count(n_resamples),
        checked_confidence(confidence_level, alternative),
    )
    entropy = intervals.draw_seeds(rng, 1).start
    found = _survey(y_true, y_score, sample_weight, nan_policy)
    intervals.require_room(count, 3 * (len(found.edges) + 1))
    portions, summary = _reduce(found, pos_label, partial(_resample, entropy=entropy, count=count))
    pos, neg, aucs = np.array([portion.resamples for portion in portions]).transpose(2, 0, 1)
    totals = np.column_stack([pos.sum(axis=0), neg.sum(axis=0)])
    kept = intervals.two_class_resamples(totals, 2)
    pos, neg, aucs = pos[:, kept] / totals[kept, 0], neg[:, kept] / totals[kept, 1], aucs[:, kept]
    values = (neg * (pos.cumsum(axis=0) - pos * (1 - aucs))).sum(axis=0).clip(0, 1)
    estimate = resampled_estimate(float(summary[AUC]), values, count, method, confidence)
    lone = 1 in summary[[N_POS, N_NEG]]
    return with_score_fallback(estimate, lone, lambda: variance.spread_of(summary), confidence)

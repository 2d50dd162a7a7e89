"""The tally: a sample's distinct scores, with the weight of each class at or above each."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .._kernels import readings, small, sweep, vertices
from .._types import Array
from . import ordering, ranges
from .few_scores import count_few_scores
from .ordering import Ordering, running_total
from .sample import Sample

FEW_VERTICES = 4000


class Tally(NamedTuple):
    """Vertices from the highest score down. Slot 0 is the origin, and its score means nothing."""

    scores: Array
    tp: Array
    fp: Array


def from_cells(scores: Array, pos: Array, neg: Array) -> Tally:
    """The tally of distinct falling scores with the weight of each class at each."""
    padded = np.concatenate([np.zeros(1, scores.dtype), scores])
    return Tally(padded, running_total(pos, float), running_total(neg, float))


def _small_tally(sample: Sample) -> Tally:
    scores, n = sample.scores_at(), len(sample)
    levels, totals = np.empty(n + 1, scores.dtype), np.empty((2, n + 1))
    space = np.empty(small.TALLY_SPACE * (n + small.SPARE), np.int64)
    size = small.small_tally(scores, sample.positive_at(), sample.loads, space, levels, totals)
    return Tally(levels[:size], totals[0, :size], totals[1, :size])


def survey_or_tally(sample: Sample, coarseness: int = 1) -> Tally | Array | None:
    """An unweighted tally that needs no `Ordering`, or else any survey that `split` will want."""
    if len(sample) <= ordering.WHOLE_ROWS:
        return _small_tally(sample) if sample.weights is None else None
    survey = ranges.survey(sample, coarseness)
    if sample.weights is None and (few := count_few_scores(sample, survey)):
        return tally(few)
    return survey


def tally(sample: Sample, *, with_scores: bool = True) -> Tally:
    found = _small_tally(sample) if len(sample) <= ordering.WHOLE_ROWS else survey_or_tally(sample)
    if isinstance(found, Tally):
        return found
    ordered = ordering.order(sample, sample.loads, keys=found)
    return tally_ordered(ordered, ordered.loads, sample.score_dtype if with_scores else None)


def tally_ordered(
    ordered: Ordering, weights: Array, dtype: np.dtype[Any] | None, totals: Array | None = None
) -> Tally:
    """The tally of sorted rows with these weights. Without a dtype, the scores are left empty.

    `totals` has the weight of each class in each part, if that is known.
    """
    parts = ordered.parts(weights)
    if totals is None:
        totals = np.empty((len(ordered.n_pos), 2))
        if len(weights):
            ordered.each_run(lambda first, last: sweep.weigh_parts(parts, first, last, totals))
        else:
            totals[:, 0], totals[:, 1] = ordered.n_pos, ordered.n_neg
    above = running_total(totals)
    size = int(parts.vertices_above[-1]) + 1
    result = Tally(np.empty(0 if dtype is None else size, dtype), np.empty(size), np.empty(size))
    result.scores[:1] = result.tp[0] = result.fp[0] = 0

    def fill(first: int, last: int) -> None:
        sweep.tally_parts(parts, first, last, above, result.tp, result.fp)
        if dtype is not None:
            sweep.list_scores(parts, first, last, ordered.below_zero, result.scores)

    ordered.each_run(fill)
    return result


def twice_wins(tp: Array, fp: Array) -> int:
    """Twice the Mann-Whitney U of a tally of whole counts, exactly."""
    high, low = readings.count_twice_wins(tp, fp)
    return int(high) << 64 | int(low)


def tally_auc(tp: Array, fp: Array, weighted: bool) -> float:
    """The trapezoid AUC of a tally with both classes; correctly rounded for whole counts."""
    if weighted:
        return float(read(reading(readings.AREA), tp, fp)[0])
    return twice_wins(tp, fp) / (2 * int(tp[-1]) * int(fp[-1]))


def slack(weighted: bool) -> float:
    """Rates closer than this, relatively, are equal. Sums of weights round more than counts."""
    return 1e-12 if weighted else 2.0**-48


def reading(
    kind: int, numbers: Sequence[float] | Array = (), weighted: bool = False
) -> readings.Reading:
    return readings.Reading(kind, np.array(numbers, float), slack(weighted))


def n_values(statistic: readings.Reading) -> int:
    return len(statistic.numbers) - 2 if statistic.kind == readings.CROSSINGS else 1


def read(statistic: readings.Reading, tp: Array, fp: Array) -> Array:
    values = np.empty(n_values(statistic))
    readings.read_curve(statistic, tp, fp, values)
    return values


def corners(tp: Array, fp: Array, kind: int = readings.AREA) -> Array:
    """The vertices that a kind of reading needs. For an area, those not inside a run of one class."""
    kept = np.empty(len(tp), np.int64)
    return kept[: vertices.find_corners(tp, fp, kind, kept)]


def hull(tp: Array, fp: Array, weighted: bool) -> Array:
    """The vertices of the upper convex hull."""
    kept = np.empty(len(tp), np.int64)
    return kept[: vertices.find_hull(tp, fp, slack(weighted), kept)].copy()


def outline(tp: Array, fp: Array) -> Array:
    """Vertices that draw the curve to within 0.001, and finer toward the ends of each axis."""
    if len(tp) <= FEW_VERTICES:
        return np.arange(len(tp))
    kept = np.empty(len(tp), np.int64)
    return kept[: vertices.find_outline(tp, fp, kept)]


def bends(tp: Array, fp: Array) -> Array:
    """The first two vertices, the last, and those between two unequal steps."""
    kept = np.empty(len(tp), np.int64)
    return kept[: vertices.find_bends(tp, fp, kept)]

"""Areas of one sample, without its whole curve. An AUC comes alone, or in a summary."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._kernels import summaries
from .._kernels.readings import AVERAGE_PRECISION
from .._kernels.summaries import AUC, N_NEG, N_POS, NEG, POS, WIDTH
from .._types import Array
from . import ordering, piles, tally, threads
from .ordering import Ordering
from .presorted import pairs_in_order
from .rare_class import count_rare_class
from .sample import Sample
from .tally import Tally, survey_or_tally, tally_auc, twice_wins


def join_pairs(
    wins: Sequence[int], n_pos: Sequence[int], n_neg: Sequence[int]
) -> tuple[int, int, int]:
    """Twice U and the class sizes, from those of falling score ranges. Python's ints are exact."""
    total, above = sum(wins), 0
    for pos, neg in zip(n_pos, n_neg, strict=True):
        total += 2 * above * neg
        above += pos
    return total, above, sum(n_neg)


def pairs_of(ordered: Ordering) -> tuple[int, int, int]:
    return join_pairs(ordered.twice_wins.tolist(), ordered.n_pos.tolist(), ordered.n_neg.tolist())


def ratio(twice_u: int, n_pos: int, n_neg: int) -> float:
    """The correctly rounded AUC; NaN without both classes."""
    return twice_u / (2 * n_pos * n_neg) if n_pos and n_neg else math.nan


def count_pairs(sample: Sample) -> tuple[int, int, int]:
    """Twice the Mann-Whitney U of an unweighted sample, and its class sizes."""
    found = survey_or_tally(sample, piles.coarseness(len(sample)))
    if isinstance(found, Tally):
        return twice_wins(found.tp, found.fp), int(found.tp[-1]), int(found.fp[-1])
    if (in_order := pairs_in_order(sample)) is not None:
        return join_pairs(*in_order.tolist())
    if pairs := count_rare_class(sample):
        return pairs
    return join_pairs(*(counts.tolist() for counts in piles.pairs_by_range(sample, found)))


def auc(sample: Sample) -> float:
    """The AUC; NaN without both classes."""
    if sample.weights is None:
        return ratio(*count_pairs(sample))
    return float(summarise(sample, moments=False)[AUC])


def summarise(sample: Sample, *, moments: bool = True) -> Array:
    if sample.weights is None and not moments:
        row, pairs = np.zeros(WIDTH), count_pairs(sample)
        row[[AUC, POS, NEG, N_POS, N_NEG]] = ratio(*pairs), *pairs[1:], *pairs[1:]
        return row
    found = survey_or_tally(sample)
    if isinstance(found, Tally):
        both = found.tp[-1] and found.fp[-1]
        area = tally_auc(found.tp, found.fp, weighted=False) if both else math.nan
        return summarise_counts(found.tp, found.fp, area)
    if found is None:
        ordered = ordering.order(sample, sample.loads)
        return summarise_ordered(ordered, ordered.loads, moments=moments)
    if not moments:
        return merge(piles.weighted_summaries(sample, found))
    split = ordering.split(sample, sample.loads, found)

    def of_run(run: tuple[int, int]) -> tuple[Array, Array]:
        ordered = split.sort_alone(*run)
        return _summarise_parts(ordered, ordered.loads.view(float), True), ordered.twice_wins

    runs = threads.run(of_run, split.runs, sample.workers)
    table, wins = map(np.concatenate, zip(*runs, strict=True))
    return _merge_parts(table, wins if sample.weights is None else None)


def average_precision(sample: Sample) -> float:
    """The average precision; 0 without positives."""
    reading, weighted = tally.reading(AVERAGE_PRECISION), sample.weights is not None
    found = tally.tally(sample, with_scores=False) if weighted else survey_or_tally(sample)
    if isinstance(found, Tally):
        return float(tally.read(reading, found.tp, found.fp)[0])
    return piles.average_precision(sample, found)


def summarise_counts(tp: Array, fp: Array, area: float) -> Array:
    row = np.empty(WIDTH)
    summaries.summarise_counts(tp, fp, 0.0 if math.isnan(area) else area, row)
    row[AUC] = area
    return row


def _summarise_parts(ordered: Ordering, weights: Array, moments: bool) -> Array:
    parts = ordered.parts(weights)
    table = np.zeros((len(ordered.n_pos), WIDTH))
    table[:, N_POS], table[:, N_NEG] = ordered.n_pos, ordered.n_neg

    def fill(first: int, last: int) -> None:
        space = summaries.slate(int(ordered.n_distinct[first:last].max()))
        summaries.summarise_parts(parts, first, last, moments, space, table)

    ordered.each_run(fill)
    return table


def _merge_parts(table: Array, wins: Array | None) -> Array:
    """`merge`, with the exact AUC where unweighted parts have their twice U in `wins`."""
    row = merge(table)
    if wins is not None:
        row[AUC] = ratio(*join_pairs(wins.tolist(), *table.T[[N_POS, N_NEG]].astype(int).tolist()))
    return row


def summarised_tally(
    ordered: Ordering, weights: Array, dtype: np.dtype[Any]
) -> tuple[Tally, Array]:
    """`tally_ordered` and `summarise_ordered`, which can share the totals of the parts."""
    table = _summarise_parts(ordered, weights, True)
    found = tally.tally_ordered(ordered, weights, dtype, table[:, POS : NEG + 1])
    return found, _merge_parts(table, None if len(weights) else ordered.twice_wins)


def summarise_ordered(ordered: Ordering, weights: Array, *, moments: bool = True) -> Array:
    table = _summarise_parts(ordered, weights, moments)
    return _merge_parts(table, None if len(weights) else ordered.twice_wins)


def merge(table: Array, *, tied: bool = False) -> Array:
    """One summary for ranges from the highest scores down, or for pieces of one tie."""
    row = np.zeros(WIDTH)
    summaries.merge_summaries(np.where(np.isnan(table), 0, table), tied, row)
    if not (row[N_POS] and row[N_NEG]):
        row[AUC] = math.nan
    return row

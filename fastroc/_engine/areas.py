"""The AUC of one sample, alone or in a summary with the moments for its variance."""

import math
from collections.abc import Sequence

import numpy as np

from .._kernels import summaries
from .._kernels.summaries import AUC, N_NEG, N_POS, NEG, POS, WIDTH
from .._types import Array
from . import ordering
from .ordering import Ordering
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
    found = survey_or_tally(sample)
    if isinstance(found, Tally):
        return twice_wins(found.tp, found.fp), int(found.tp[-1]), int(found.fp[-1])
    if pairs := count_rare_class(sample):
        return pairs
    return pairs_of(ordering.order(sample, keep=False, keys=found))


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
    ordered = ordering.order(sample, sample.loads, keys=found)
    return summarise_ordered(ordered, ordered.loads, moments=moments)


def summarise_counts(tp: Array, fp: Array, area: float) -> Array:
    row = np.empty(WIDTH)
    summaries.summarise_counts(tp, fp, 0.0 if math.isnan(area) else area, row)
    row[AUC] = area
    return row


def summarise_ordered(ordered: Ordering, weights: Array, *, moments: bool = True) -> Array:
    parts = ordered.parts(weights)
    table = np.zeros((len(ordered.n_pos), WIDTH))
    table[:, N_POS], table[:, N_NEG] = ordered.n_pos, ordered.n_neg

    def fill(first: int, last: int) -> None:
        space = summaries.slate(int(ordered.n_distinct[first:last].max()))
        summaries.summarise_parts(parts, first, last, moments, space, table)

    ordered.each_run(fill)
    row = merge(table)
    if len(weights) == 0:
        row[AUC] = ratio(*pairs_of(ordered))
    return row


def merge(table: Array, *, tied: bool = False) -> Array:
    """One summary for ranges from the highest scores down, or for pieces of one tie."""
    row = np.zeros(WIDTH)
    summaries.merge_summaries(np.where(np.isnan(table), 0, table), tied, row)
    if not (row[N_POS] and row[N_NEG]):
        row[AUC] = math.nan
    return row

"""Each row's influence on an AUC, written to the row's slot.

A large sample is dealt by score range, ranked a run of ranges at a time, and dealt back. Neither
its order nor its curve is ever held whole, and no write strays far from the last.
"""

from typing import Any, NamedTuple

import numpy as np

from .._kernels import sweep
from .._kernels.ranges import undeal_ranks
from .._kernels.summaries import AUC, N_NEG, N_POS, NEG, POS, WIDTH
from .._types import Array
from . import areas, ordering, tally, threads
from .cells import Cells, cells_between, tally_of
from .ordering import Ordering
from .sample import Sample, weights_at


class Placed(NamedTuple):
    auc: float
    outline: tally.Tally | None  # enough vertices to draw the curve, if asked for


class _Run(NamedTuple):
    summary: Array  # without the moments
    pairs: tuple[int, int, int]
    outline: Cells | None


def _rank(ordered: Ordering, weights: Array, ranks: Array, dtype: np.dtype[Any] | None) -> _Run:
    """Write the ranks among these rows. Their loads index both `weights` and `ranks`."""
    weights = weights_at(weights, ordered.loads)
    found = _, tp, fp = tally.tally_ordered(ordered, weights, dtype)
    sweep.rank_parts(ordered.parts(weights), ordered.loads, tp, fp, ranks)
    summary, pairs = np.zeros(WIDTH), areas.pairs_of(ordered)
    auc = tally.tally_auc(tp, fp, True) if len(weights) else areas.ratio(*pairs)
    summary[[AUC, POS, NEG, N_POS, N_NEG]] = auc, tp[-1], fp[-1], *pairs[1:]
    outline = None if dtype is None else cells_between(found, tally.outline(tp, fp))
    return _Run(summary, pairs, outline)


def _joined(runs: list[_Run], weighted: bool) -> Placed:
    if weighted:
        auc = float(areas.merge(np.array([run.summary for run in runs]))[AUC])
    else:
        auc = areas.ratio(*areas.join_pairs(*zip(*(run.pairs for run in runs), strict=True)))
    cells = [run.outline for run in runs if run.outline is not None]
    return Placed(auc, tally_of(cells) if cells else None)


def place(
    sample: Sample, slots: Array, weights: Array, influence: Array, *, outlined: bool = False
) -> Placed:
    """Write each row's influence to its slot. `weights` go by slot, or are empty."""
    n, dtype = len(sample), sample.score_dtype if outlined else None
    weights = weights_at(weights, slots)
    if n <= ordering.WHOLE_ROWS:
        ranks = np.empty(n)
        run = _rank(ordering.order(sample, np.arange(n)), weights, ranks, dtype)
        placed = _joined([run], len(weights) > 0)
        totals = run.summary[POS], run.summary[NEG], placed.auc
        sweep.slot_influence(ranks, sample.positive_at(), weights, *totals, slots, influence)
        return placed

    row_parts = np.empty(n, np.uint16)
    split = ordering.split(sample, weights, row_parts=row_parts)
    words, loads, ends, chunk_rows = split.dealt
    dealt_ranks = words.view(float) if words.itemsize == 8 else np.empty(n)  # once they are read
    spans = split.runs
    runs = threads.run(
        lambda span: _rank(
            split.sort_alone(*span, with_places=True), loads.view(float), dealt_ranks, dtype
        ),
        spans,
        sample.workers,
    )
    placed = _joined(runs, len(weights) > 0)
    before = ordering.running_total(np.array([run.summary[[POS, NEG]] for run in runs]))
    above = np.repeat(2 * before[:-1], [last - first for first, last in spans], axis=0)
    totals = before[-1, 0], before[-1, 1], placed.auc

    def deal_back(chunk: int) -> None:
        rows = slice(chunk * chunk_rows, (chunk + 1) * chunk_rows)
        positive, ranks = sample.positive_at(rows), dealt_ranks[rows]
        cached = ranks.copy()  # one pass in order is cheaper than a miss for each piece
        undeal_ranks(row_parts[rows], positive, ends[chunk].copy(), cached, above, ranks)
        sweep.slot_influence(ranks, positive, weights[rows], *totals, slots[rows], influence)

    threads.run(deal_back, range(len(ends)), sample.workers)
    return placed

"""The AUC of resamples of unweighted rows, in whole numbers and without their curves."""

from typing import Any

import numpy as np

from .draws import Draws, draw, fill_sheet, sum_rows
from .intrinsics import viewed
from .jit import In, Out, i64, kernel, u64
from .lanes import LANES, plus, repeated, store, times
from .resamples import NEG, POS, VALUE, Bench, drawn_before, wind


@kernel
def find_steps(pos_stops: In, neg_stops: In, neg_start: int, steps: Out, ties: Out) -> Any:
    """Fill the `steps` and `ties` of `resample_areas`, and return how many there are of each."""
    n_steps, n_ties, pos, neg, rose = u64(0), u64(0), pos_stops[0], neg_stops[0], False
    for i in range(1, len(pos_stops)):
        more_pos, more_neg = pos_stops[i] > pos, neg_stops[i] > neg
        # A step is written until the next negatives close it, with no branch on the labels.
        steps[n_steps, 0], steps[n_steps, 1] = pos, neg_start + neg
        n_steps += u64(rose & more_neg)
        rose = more_pos | (rose & (not more_neg))
        if more_pos & more_neg:
            ties[n_ties, 0], ties[n_ties, 1] = pos, pos_stops[i]
            ties[n_ties, 2], ties[n_ties, 3] = neg_start + neg, neg_start + neg_stops[i]
            n_ties += u64(1)
        pos, neg = pos_stops[i], neg_stops[i]
    steps[n_steps, 0], steps[n_steps, 1] = pos, neg_start + neg
    return n_steps + u64(1), n_ties


@kernel
def resample_areas(
    draws: Draws, first_seed: int, ends: In, steps: In, ties: In, bench: Bench, out: Out
) -> None:
    """The AUC of each resample, where the units are unweighted rows in sorted order.

    All places are unit numbers. `ends` has the first and the last place of each class; `steps`
    has the end of each run of positives, and of the negatives at or above it; `ties` has the
    ends of both classes in each tie that holds both.
    """
    for resample in range(len(out)):
        draw(draws, first_seed + resample, bench.counts, bench.space)
        wind(bench)
        neg_start = drawn_before(bench, ends[2])
        pos, neg = drawn_before(bench, ends[1]), drawn_before(bench, ends[3]) - neg_start
        above, previous, tied = 0, 0, 0
        for i in range(len(steps)):
            drawn = drawn_before(bench, steps[i, 0])
            above += (drawn - previous) * drawn_before(bench, steps[i, 1])
            previous = drawn
        for i in range(len(ties)):
            tied_pos = drawn_before(bench, ties[i, 1]) - drawn_before(bench, ties[i, 0])
            tied += tied_pos * (drawn_before(bench, ties[i, 3]) - drawn_before(bench, ties[i, 2]))
        twice_wins = 2 * (pos * (neg + neg_start) - above) + tied
        out[resample, POS], out[resample, NEG] = pos, neg
        out[resample, VALUE] = twice_wins / (2.0 * pos * neg)


@kernel
def sheet_areas(
    draws: Draws, first_seed: int, tp: In, fp: In, neg_start: int, sheet: Out, space: Out, out: Out
) -> None:
    """`resample_areas` for a sample with LANES, which are all read at once."""
    counts, sums = viewed(sheet, np.uint8), viewed(space, np.uint32)
    negatives = counts[neg_start * LANES :]
    for first in range(0, len(out), LANES):
        fill_sheet(draws, first_seed + first, sheet, space)
        pos = neg = twice_wins = repeated(0)
        for vertex in range(len(tp) - 1):
            above, pos = pos, plus(pos, sum_rows(counts, i64(tp[vertex]), i64(tp[vertex + 1])))
            if fp[vertex + 1] > fp[vertex]:
                level = sum_rows(negatives, i64(fp[vertex]), i64(fp[vertex + 1]))
                neg, twice_wins = plus(neg, level), plus(twice_wins, times(level, plus(above, pos)))
        store(sums, u64(POS * LANES), pos)
        store(sums, u64(NEG * LANES), neg)
        store(sums, u64(VALUE * LANES), twice_wins)
        for lane in range(u64(min(LANES, len(out) - first))):
            own, m, n = out[first + i64(lane)], sums[lane], sums[u64(LANES) + lane]
            own[POS], own[NEG], own[VALUE] = m, n, sums[u64(VALUE * LANES) + lane] / (2.0 * m * n)

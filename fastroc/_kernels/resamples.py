"""Curves and statistics of resamples. Nothing is sorted again: only the rows' counts change."""

from typing import Any, NamedTuple

import numpy as np

from .draws import SCRATCH, SHEET, Draws, draw, fill_sheet, sum_rows
from .intrinsics import fetch_to_read, viewed
from .jit import In, Out, helper, i64, inlined, kernel, summing, u64
from .lanes import LANES, plus, repeated, store, times
from .readings import FIRST_VERTEX, Reading, extended, read
from .sweep import weight_at

POS, NEG, VALUE = range(3)
"""Columns of the output. A best vertex is followed by its TPR and FPR, in and out of the bag."""
CLIMB_ROWS = 1024


class Side(NamedTuple):
    """The rows of one class, from the highest score down."""

    first_unit: int  # where `units` is empty, the rows are the units from here on
    units: In
    weights: In
    stops: In  # the number of these rows at or above each vertex of the sample's curve


class Bench(NamedTuple):
    """Working space for one thread's resamples."""

    counts: Out  # a `counts_buffer`
    space: Out  # a `draw_space`
    # For unweighted rows in sorted order, running totals of counts: before each eight, and within.
    before: Out
    within: Out
    running: Out  # for other rows, CLIMB_ROWS + 1 long
    tp: Out
    fp: Out


@helper
def _wind(bench: Bench) -> None:
    eights, before, within = bench.counts, bench.before, viewed(bench.within, np.uint64)
    for i in range(len(eights)):
        running = eights[i] * u64(0x0101010101010101)
        before[i], within[i] = running >> u64(56), running << u64(8)
    total = np.uint32(0)
    for i in range(len(eights)):
        before[i], total = total, np.uint32(total + before[i])


@inlined
def _drawn_before(bench: Bench, unit: Any) -> Any:
    return i64(bench.before[u64(unit) >> u64(3)]) + i64(bench.within[u64(unit)])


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
        _wind(bench)
        neg_start = _drawn_before(bench, ends[2])
        pos, neg = _drawn_before(bench, ends[1]), _drawn_before(bench, ends[3]) - neg_start
        above, previous, tied = 0, 0, 0
        for i in range(len(steps)):
            drawn = _drawn_before(bench, steps[i, 0])
            above += (drawn - previous) * _drawn_before(bench, steps[i, 1])
            previous = drawn
        for i in range(len(ties)):
            tied_pos = _drawn_before(bench, ties[i, 1]) - _drawn_before(bench, ties[i, 0])
            tied += tied_pos * (_drawn_before(bench, ties[i, 3]) - _drawn_before(bench, ties[i, 2]))
        twice_wins = 2 * (pos * (neg + neg_start) - above) + tied
        out[resample, POS], out[resample, NEG] = pos, neg
        out[resample, VALUE] = twice_wins / (2.0 * pos * neg)


@kernel
def sheet_areas(
    draws: Draws, first_seed: int, tp: In, fp: In, neg_start: int, space: Out, out: Out
) -> None:
    """`resample_areas` for a sample with LANES, which are all read at once."""
    counts, sums = viewed(space[SHEET:], np.uint8), viewed(space[SCRATCH:SHEET], np.uint32)
    for first in range(-(first_seed % LANES), len(out), LANES):
        fill_sheet(draws, first_seed + first, space[SHEET:], space)
        pos = neg = twice_wins = repeated(0)
        for vertex in range(len(tp) - 1):
            above, pos = pos, plus(pos, sum_rows(counts, i64(tp[vertex]), i64(tp[vertex + 1])))
            if fp[vertex + 1] > fp[vertex]:
                level = sum_rows(
                    counts, neg_start + i64(fp[vertex]), neg_start + i64(fp[vertex + 1])
                )
                neg, twice_wins = plus(neg, level), plus(twice_wins, times(level, plus(above, pos)))
        store(sums, u64(POS * LANES), pos)
        store(sums, u64(NEG * LANES), neg)
        store(sums, u64(VALUE * LANES), twice_wins)
        for lane in range(u64(max(-first, 0)), u64(min(LANES, len(out) - first))):
            own, m, n = out[first + i64(lane)], sums[lane], sums[u64(LANES) + lane]
            own[POS], own[NEG], own[VALUE] = m, n, sums[u64(VALUE * LANES) + lane] / (2.0 * m * n)


@inlined
def _unit(side: Side, row: Any) -> Any:
    return u64(side.units[row]) if len(side.units) else u64(side.first_unit) + u64(row)


@inlined
def _weigh_drawn(side: Side, ones: In, start: int, masses: Out) -> None:
    """The weight drawn of each row from `start` on."""
    units, weights, own = side.units[start:], side.weights[start:], ones[side.first_unit + start :]
    if len(units):
        for i in range(len(masses)):
            masses[i] = ones[units[i]] * weight_at(weights, i)
    else:
        for i in range(len(masses)):
            masses[i] = own[i] * weights[i]


@inlined
def _first_above(rising: In, value: int) -> int:
    """The place of the first entry above `value`, or the length. No step branches."""
    first, size = 0, len(rising)
    while size > 1:
        first += size // 2 * (rising[u64(first + size // 2)] <= value)
        size -= size // 2
    return first + (rising[u64(first)] <= value)  # type: ignore[no-any-return]


@helper
def _climb(side: Side, stops: In, bench: Bench, above: float, out: Out) -> None:
    """The class's drawn weight in its first `stops` rows, which is `above` at the first stop."""
    running = bench.running
    if len(running) == 0:
        start = _drawn_before(bench, side.first_unit)
        for i in range(len(stops)):
            out[i] = _drawn_before(bench, side.first_unit + stops[i]) - start
        return
    n, done, size = i64(stops[-1]), 0, 0
    running[0] = above
    for start in range(stops[0], max(n, stops[0] + 1), CLIMB_ROWS):
        total = running[0] = running[size]
        size = min(CLIMB_ROWS, n - start)
        masses = running[1:]
        _weigh_drawn(side, viewed(bench.counts, np.uint8), start, masses[:size])
        # Four rows at a time, so that the additions need not wait for each other.
        for block in range((size + 3) // 4):
            row = 4 * block
            fetch_to_read(side.weights, start + size + row)
            one = masses[row]
            two = one + masses[row + 1]
            three = two + masses[row + 2]
            four = three + masses[row + 3]
            masses[row], masses[row + 1] = total + one, total + two
            masses[row + 2], masses[row + 3] = total + three, total + four
            total += four
        reached = _first_above(stops, start + size)
        for i in range(u64(done), u64(reached)):
            out[i] = running[u64(stops[i]) - u64(start)]
        for i in range(done, reached, 16):
            fetch_to_read(stops, i + len(stops))  # the next stretch's
        done = reached


@summing
def _left_out(side: Side, ones: In, start: Any, stop: Any) -> float:
    """The weight of the rows in this range that were not drawn."""
    if len(side.units) == 0 and len(side.weights) == 0:
        counts, absent = ones[side.first_unit + start : side.first_unit + stop], np.uint32(0)
        for i in range(len(counts)):
            absent = np.uint32(absent + (counts[i] == 0))
        return float(absent)
    total = 0.0
    for row in range(u64(start), u64(stop)):
        total += weight_at(side.weights, row) * (ones[_unit(side, row)] == 0)
    return total


@helper
def _describe_best(sides: tuple[Side, Side], ones: In, pos_rows: int, out: Out) -> None:
    """Write the sample's vertex for the lowest drawn of `pos_rows`, and its out-of-bag rates."""
    while pos_rows and ones[_unit(sides[0], pos_rows - 1)] == 0:
        pos_rows -= 1
    vertex = out[0] = _first_above(sides[0].stops, pos_rows - 1)
    for i in range(2):
        stop, n = i64(sides[i].stops[vertex]), i64(sides[i].stops[-1])
        above = _left_out(sides[i], ones, i64(0), stop)
        out[3 + i] = above / (above + _left_out(sides[i], ones, stop, n))


@kernel
def resample_readings(
    draws: Draws,
    first_seed: int,
    sides: tuple[Side, Side],
    stops: In,
    reading: Reading,
    bench: Bench,
    out: Out,
) -> None:
    """A reading of each resample, from the vertices that `stops` has for each class.

    The last resample's curve stays on the bench. An area or an average precision may have a
    shorter bench, which stays in the cache, and is then read a stretch at a time.
    """
    for resample in range(len(out)):
        row = out[resample]
        draw(draws, first_seed + resample, bench.counts, bench.space)
        if len(bench.running) == 0:
            _wind(bench)
        row[POS] = row[NEG] = 0
        for first in range(0, stops.shape[1] - 1, len(bench.tp) - 1):
            own, earlier = slice(first, first + len(bench.tp)), row[VALUE]
            tp, fp = bench.tp[: stops.shape[1] - first], bench.fp[: stops.shape[1] - first]
            _climb(sides[0], stops[0][own], bench, row[POS], tp)
            _climb(sides[1], stops[1][own], bench, row[NEG], fp)
            row[POS], row[NEG] = tp[-1], fp[-1]
            read(reading, tp, fp, row[VALUE:])
            if first:
                row[VALUE] = extended(reading, earlier, row[VALUE], tp, fp)
        if reading.kind >= FIRST_VERTEX and tp[-1] and fp[-1]:
            best = i64(row[VALUE])
            row[VALUE + 1], row[VALUE + 2] = tp[best] / tp[-1], fp[best] / fp[-1]
            if reading.kind != FIRST_VERTEX:
                _describe_best(
                    sides, viewed(bench.counts, np.uint8), i64(stops[0, best]), row[VALUE:]
                )


@kernel
def add_influence(side: Side, total: float, other: In, mean: float, sign: float, out: Out) -> None:
    """Add the influence of a class's rows on the AUC to their units, given the other class."""
    last_row = i64(side.stops[-1]) - 1
    for vertex in range(len(other) - 1):
        gap = sign * ((other[vertex] + other[vertex + 1]) / (2 * other[-1]) - mean)
        row, stop = i64(side.stops[vertex]), i64(side.stops[vertex + 1])
        # Whether a vertex has any of these rows is a coin toss, so without one it adds 0.
        row, gap = min(row, last_row), gap * (stop > row)
        while True:
            out[_unit(side, row)] += gap * (weight_at(side.weights, row) / total)
            row += 1
            if row >= stop:
                break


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


@summing
def _gap_powers(own: In, other: In, mean: float) -> tuple[float, float]:
    squares, cubes, scale = 0.0, 0.0, 0.5 / other[-1]
    for i in range(len(own) - 1):
        gap = (other[i] + other[i + 1]) * scale - mean
        squares += (own[i + 1] - own[i]) * gap * gap
        cubes += (own[i + 1] - own[i]) * gap * gap * gap
    return squares / own[-1] ** 2, cubes / own[-1] ** 3


@kernel
def influence_powers(tp: In, fp: In, auc: float) -> tuple[float, float]:
    """The sums of the squares and cubes of the influences of a tally's unweighted rows."""
    pos, neg = _gap_powers(tp, fp, 1 - auc), _gap_powers(fp, tp, auc)
    return neg[0] + pos[0], neg[1] - pos[1]

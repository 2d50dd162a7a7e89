"""Curves and statistics of resamples. Nothing is sorted again: only the rows' counts change."""

from typing import Any, NamedTuple

import numpy as np

from .draws import Counts, Draws, counts_buffer, draw
from .jit import In, Out, helper, i64, inlined, kernel, summing, u64
from .readings import FIRST_VERTEX, Reading, read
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


class Clock(NamedTuple):
    """Running totals of counts: before each group of eight units, and within it."""

    before: Out
    within: Counts


def clock_buffer(n_units: int) -> Clock:
    return Clock(np.empty(n_units // 8 + 1, np.uint32), counts_buffer(n_units))


@helper
def _wind(counts: Counts, clock: Clock) -> None:
    eights, before, within = counts.eights, clock.before, clock.within.eights
    for i in range(len(eights)):
        running = eights[i] * u64(0x0101010101010101)
        before[i], within[i] = running >> u64(56), running << u64(8)
    total = np.uint32(0)
    for i in range(len(eights)):
        before[i], total = total, np.uint32(total + before[i])


@inlined
def _drawn_before(clock: Clock, unit: Any) -> Any:
    return i64(clock.before[u64(unit) >> u64(3)]) + i64(clock.within.ones[u64(unit)])


@kernel
def resample_areas(
    draws: Draws, seeds: In, ends: In, steps: In, ties: In, counts: Counts, clock: Clock, out: Out
) -> None:
    """The AUC of each resample, where the units are unweighted rows in sorted order.

    All places are unit numbers. `ends` has the first and the last place of each class; `steps`
    has the end of each run of positives, and of the negatives at or above it; `ties` has the
    ends of both classes in each tie that holds both.
    """
    for resample in range(len(seeds)):
        draw(draws, seeds[resample], counts)
        _wind(counts, clock)
        neg_start = _drawn_before(clock, ends[2])
        pos, neg = _drawn_before(clock, ends[1]), _drawn_before(clock, ends[3]) - neg_start
        above, previous, tied = 0, 0, 0
        for i in range(len(steps)):
            drawn = _drawn_before(clock, steps[i, 0])
            above += (drawn - previous) * _drawn_before(clock, steps[i, 1])
            previous = drawn
        for i in range(len(ties)):
            tied_pos = _drawn_before(clock, ties[i, 1]) - _drawn_before(clock, ties[i, 0])
            tied += tied_pos * (_drawn_before(clock, ties[i, 3]) - _drawn_before(clock, ties[i, 2]))
        twice_wins = 2 * (pos * (neg + neg_start) - above) + tied
        out[resample, POS], out[resample, NEG] = pos, neg
        out[resample, VALUE] = twice_wins / (2.0 * pos * neg)


@inlined
def _count(side: Side, ones: In, row: Any) -> Any:
    return i64(ones[u64(side.units[row]) if len(side.units) else u64(side.first_unit) + u64(row)])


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


@helper
def _climb(side: Side, stops: In, counts: Counts, clock: Clock, running: Out, out: Out) -> None:
    """The class's drawn weight in its first `stops` rows."""
    if len(running) == 0:
        start = _drawn_before(clock, side.first_unit)
        for i in range(len(stops)):
            out[i] = _drawn_before(clock, side.first_unit + stops[i]) - start
        return
    n, done, size = i64(side.stops[-1]), u64(0), 0
    running[0] = 0.0
    for start in range(0, max(n, 1), CLIMB_ROWS):
        total = running[0] = running[size]
        size = min(CLIMB_ROWS, n - start)
        masses = running[1:]
        _weigh_drawn(side, counts.ones, start, masses[:size])
        # Four rows at a time, so that the additions need not wait for each other.
        for block in range((size + 3) // 4):
            row = 4 * block
            one = masses[row]
            two = one + masses[row + 1]
            three = two + masses[row + 2]
            four = three + masses[row + 3]
            masses[row], masses[row + 1] = total + one, total + two
            masses[row + 2], masses[row + 3] = total + three, total + four
            total += four
        while done < u64(len(stops)) and stops[done] <= start + size:
            out[done] = running[u64(stops[done] - start)]
            done += u64(1)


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
        total += weight_at(side.weights, row) * (_count(side, ones, row) == 0)
    return total


@helper
def _describe_best(sides: tuple[Side, Side], ones: In, pos_rows: int, out: Out) -> None:
    """Write the sample's vertex for the lowest drawn of `pos_rows`, and its out-of-bag rates."""
    while pos_rows and _count(sides[0], ones, pos_rows - 1) == 0:
        pos_rows -= 1
    vertex, last = 0, len(sides[0].stops) - 1
    while vertex < last:
        middle = (vertex + last) >> 1
        vertex, last = (middle + 1, last) if sides[0].stops[middle] < pos_rows else (vertex, middle)
    out[0] = vertex
    for i in range(2):
        stop, n = i64(sides[i].stops[vertex]), i64(sides[i].stops[-1])
        above = _left_out(sides[i], ones, i64(0), stop)
        out[3 + i] = above / (above + _left_out(sides[i], ones, stop, n))


class Bench(NamedTuple):
    """Working space for one thread's resamples."""

    counts: Counts
    clock: Clock
    running: Out  # CLIMB_ROWS + 1 long; empty for unweighted rows in sorted order
    tp: Out
    fp: Out


@kernel
def resample_readings(
    draws: Draws,
    seeds: In,
    sides: tuple[Side, Side],
    stops: In,
    reading: Reading,
    bench: Bench,
    out: Out,
) -> None:
    """A reading of each resample, from the vertices that `stops` has for each class.

    The last resample's curve stays on the bench.
    """
    tp, fp = bench.tp, bench.fp
    for resample in range(len(seeds)):
        row = out[resample]
        draw(draws, seeds[resample], bench.counts)
        if len(bench.running) == 0:
            _wind(bench.counts, bench.clock)
        _climb(sides[0], stops[0], bench.counts, bench.clock, bench.running, tp)
        _climb(sides[1], stops[1], bench.counts, bench.clock, bench.running, fp)
        row[POS], row[NEG] = tp[-1], fp[-1]
        read(reading, tp, fp, row[VALUE:])
        if reading.kind >= FIRST_VERTEX and tp[-1] and fp[-1]:
            best = i64(row[VALUE])
            row[VALUE + 1], row[VALUE + 2] = tp[best] / tp[-1], fp[best] / fp[-1]
            if reading.kind != FIRST_VERTEX:
                _describe_best(sides, bench.counts.ones, i64(stops[0, best]), row[VALUE:])


@kernel
def add_influence(side: Side, total: float, other: In, mean: float, sign: float, out: Out) -> None:
    """Add the influence of a class's rows on the AUC to their units, given the other class."""
    for vertex in range(len(other) - 1):
        gap = sign * ((other[vertex] + other[vertex + 1]) / (2 * other[-1]) - mean)
        for row in range(u64(side.stops[vertex]), u64(side.stops[vertex + 1])):
            unit = side.units[row] if len(side.units) else side.first_unit + i64(row)
            out[unit] += gap * (weight_at(side.weights, row) / total)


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

"""Curves and statistics of resamples. Nothing is sorted again: only the rows' counts change."""

from typing import Any, NamedTuple

import numpy as np

from .draws import Draws, draw
from .intrinsics import fetch_to_read, viewed
from .jit import In, Out, helper, i64, inlined, kernel, summing, u64
from .readings import FIRST_VERTEX, Reading, extended, read
from .sweep import weight_at

POS, NEG, VALUE, OUT_OF_BAG = 0, 1, 2, 5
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

    counts: Out  # a `sheet_buffer`
    space: Out  # a `draw_space`
    # For unweighted rows in sorted order, running totals of counts: before each eight, and within.
    before: Out
    within: Out
    running: Out  # for other rows, CLIMB_ROWS + 1 long
    curves: Out  # (1, classes, vertices)


@helper
def wind(bench: Bench) -> None:
    eights, before, within = bench.counts, bench.before, viewed(bench.within, np.uint64)
    for i in range(len(eights)):
        running = eights[i] * u64(0x0101010101010101)
        before[i], within[i] = running >> u64(56), running << u64(8)
    total = np.uint32(0)
    for i in range(len(eights)):
        before[i], total = total, np.uint32(total + before[i])


@inlined
def drawn_before(bench: Bench, unit: Any) -> Any:
    return i64(bench.before[u64(unit) >> u64(3)]) + i64(bench.within[u64(unit)])


@inlined
def unit_of(side: Side, row: Any) -> Any:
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
        start = drawn_before(bench, side.first_unit)
        for i in range(len(stops)):
            out[i] = drawn_before(bench, side.first_unit + stops[i]) - start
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
        total += weight_at(side.weights, row) * (ones[unit_of(side, row)] == 0)
    return total


@inlined
def describe_best(reading: Reading, tp: In, fp: In, out: Out) -> bool:
    """Follow any vertex in `out` with its rates. Returns whether it has out-of-bag rates too."""
    if reading.kind < FIRST_VERTEX or tp[-1] == 0 or fp[-1] == 0:
        return False
    out[1], out[2] = tp[u64(out[0])] / tp[-1], fp[u64(out[0])] / fp[-1]
    return reading.kind != FIRST_VERTEX


@inlined
def lowest_drawn(pos: Side, rows: int, ones: In, lanes: int) -> int:
    """The sample's vertex for the last of the first `rows` positives that was drawn."""
    while rows and ones[unit_of(pos, rows - 1) * u64(lanes)] == 0:
        rows -= 1
    return _first_above(pos.stops, rows - 1)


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
    all_tp, all_fp = bench.curves[0, 0], bench.curves[0, 1]
    for resample in range(len(out)):
        row = out[resample]
        draw(draws, first_seed + resample, bench.counts, bench.space)
        if len(bench.running) == 0:
            wind(bench)
        row[POS] = row[NEG] = 0
        for first in range(0, stops.shape[1] - 1, len(all_tp) - 1):
            own, earlier = slice(first, first + len(all_tp)), row[VALUE]
            tp, fp = all_tp[: stops.shape[1] - first], all_fp[: stops.shape[1] - first]
            _climb(sides[0], stops[0][own], bench, row[POS], tp)
            _climb(sides[1], stops[1][own], bench, row[NEG], fp)
            row[POS], row[NEG] = tp[-1], fp[-1]
            read(reading, tp, fp, row[VALUE:])
            if first:
                row[VALUE] = extended(reading, earlier, row[VALUE], tp, fp)
        if describe_best(reading, tp, fp, row[VALUE:]):
            ones = viewed(bench.counts, np.uint8)
            vertex = row[VALUE] = lowest_drawn(sides[0], i64(stops[0, u64(row[VALUE])]), ones, 1)
            for i in range(2):
                stop, n = i64(sides[i].stops[vertex]), i64(sides[i].stops[-1])
                above = _left_out(sides[i], ones, i64(0), stop)
                row[OUT_OF_BAG + i] = above / (above + _left_out(sides[i], ones, stop, n))

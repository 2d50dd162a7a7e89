"""Statistics of a small sample's resamples, whose curves are built a BUNDLE of lanes at a time."""

from typing import NamedTuple

import numpy as np

from .draws import Draws, fill_sheet
from .intrinsics import viewed
from .jit import In, Out, helper, i64, kernel, u64
from .lanes import BUNDLE, LANES, load_absent, load_floats, plus, repeated, store, times
from .readings import FIRST_VERTEX, Reading, read
from .resamples import NEG, OUT_OF_BAG, POS, VALUE, Side, describe_best, lowest_drawn, unit_of
from .sweep import weight_at


class SheetBench(NamedTuple):
    """Working space for one thread's sheets."""

    counts: Out  # a `sheet_buffer`
    space: Out  # a `draw_space`
    running: Out  # for each class, a BUNDLE of zeros, and one of totals after each row
    curves: Out  # (a multiple of BUNDLE, classes, vertices), which the lanes take in turn


@helper
def _add_up(side: Side, ones: In, absent: bool, running: Out) -> None:
    """The weight of the rows that were drawn, or else of those that were not."""
    total = repeated(0.0)
    for row in range(u64(side.stops[-1])):
        place = unit_of(side, row) * u64(LANES)
        counts = load_absent(ones, place) if absent else load_floats(ones, place)
        total = plus(total, times(counts, repeated(weight_at(side.weights, row))))
        store(running, (row + u64(1)) * u64(BUNDLE), total)


@helper
def _part_lanes(running: In, stops: In, curves: Out, step: int) -> None:
    """Copy each lane's totals at the stops to its curve. Integers are stored quicker than floats."""
    totals, out = viewed(running, np.int64), viewed(curves, np.int64)
    for vertex in range(u64(len(stops))):
        first = u64(stops[vertex]) * u64(BUNDLE)
        for lane in range(u64(BUNDLE)):
            out[lane * u64(step) + vertex] = totals[first + lane]


@kernel
def sheet_readings(
    draws: Draws,
    first_seed: int,
    sides: tuple[Side, Side],
    stops: In,
    reading: Reading,
    bench: SheetBench,
    out: Out,
) -> None:
    """`resample_readings` for a sample with LANES. The last curves stay on the bench."""
    size, running = stops.shape[1], bench.running
    for first in range(0, len(out), BUNDLE):
        if first % LANES == 0:
            fill_sheet(draws, first_seed + first, bench.counts, bench.space)
        ones = viewed(bench.counts, np.uint8)[first % LANES :]
        curves = viewed(bench.curves[first % len(bench.curves) :], np.float64)
        for i in range(2):
            _add_up(sides[i], ones, False, running[i])
            _part_lanes(running[i], stops[i], curves[i * size :], 2 * size)
            if reading.kind > FIRST_VERTEX:
                _add_up(sides[i], ones, True, running[i])
        for lane in range(min(BUNDLE, len(out) - first)):
            row, own = out[first + lane], curves[2 * lane * size :]
            tp, fp = own[:size], own[size : 2 * size]
            row[POS], row[NEG] = tp[-1], fp[-1]
            read(reading, tp, fp, row[VALUE:])
            if describe_best(reading, tp, fp, row[VALUE:]):
                rows = i64(stops[0, u64(row[VALUE])])
                vertex = row[VALUE] = lowest_drawn(sides[0], rows, ones[lane:], LANES)
                for i in range(2):
                    absent, ends = running[i][lane:], sides[i].stops
                    row[OUT_OF_BAG + i] = absent[BUNDLE * ends[vertex]] / absent[BUNDLE * ends[-1]]

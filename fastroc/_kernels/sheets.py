"""Statistics of a small sample's resamples, whose curves are built a BUNDLE of lanes at a time."""

from typing import Any, NamedTuple

import numpy as np

from .draws import Draws, fill_sheet
from .intrinsics import viewed
from .jit import In, Out, helper, i64, inlined, kernel, u64
from .lanes import (
    BUNDLE,
    LANES,
    load,
    load_drawn,
    plus,
    repeated,
    store,
    times,
    transposed,
    where_zero,
)
from .readings import FIRST_VERTEX, Reading, read
from .resamples import NEG, OUT_OF_BAG, POS, VALUE, Side, describe_best, lowest_drawn, unit_of
from .sweep import weight_at


class SheetBench(NamedTuple):
    """Working space for one thread's sheets."""

    counts: Out  # a `sheet_buffer`
    space: Out  # a `draw_space`
    running: Out  # a BUNDLE of zeros, and then one of totals after each row of a class
    left_out: Out  # the same for each class, with the rows that were not drawn
    curves: Out  # (lanes, classes, vertices), the first and last in whole BUNDLEs


@helper
def _add_up(side: Side, ones: In, running: Out, left_out: Out) -> None:
    """The weight drawn down to each row; and, where there is room, that of the rows not drawn."""
    drawn = absent = repeated(0.0)
    for row in range(u64(side.stops[-1])):
        place, slot = unit_of(side, row) * u64(LANES), (row + u64(1)) * u64(BUNDLE)
        counts, weight = load_drawn(ones, place), repeated(weight_at(side.weights, row))
        drawn = plus(drawn, times(counts, weight))
        store(running, slot, drawn)
        if len(left_out):
            absent = plus(absent, where_zero(counts, weight))
            store(left_out, slot, absent)


@inlined
def _at(running: In, stops: In, vertex: int) -> Any:
    return load(running, u64(stops[u64(min(vertex, len(stops) - 1))]) * u64(BUNDLE))


@helper
def _part_lanes(running: In, stops: In, curves: Out, step: int) -> None:
    """Copy each lane's totals at the stops to its curve, which is `step` after the last one."""
    for v in range(0, len(stops), BUNDLE):
        a, b = _at(running, stops, v), _at(running, stops, v + 1)
        c, d = _at(running, stops, v + 2), _at(running, stops, v + 3)
        e, f = _at(running, stops, v + 4), _at(running, stops, v + 5)
        g, h = _at(running, stops, v + 6), _at(running, stops, v + 7)
        lanes = transposed((a, b, c, d, e, f, g, h))
        for lane in range(BUNDLE):
            store(curves, u64(lane * step + v), lanes[lane])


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
    size, room = stops.shape[1], bench.curves.shape[2]
    for first in range(0, len(out), BUNDLE):
        if first % LANES == 0:
            fill_sheet(draws, first_seed + first, bench.counts, bench.space)
        ones = viewed(bench.counts, np.uint8)[first % LANES :]
        curves = viewed(bench.curves[first % len(bench.curves) :], np.float64)
        for i in range(2):
            left_out = bench.left_out[i][: len(bench.running) * (reading.kind > FIRST_VERTEX)]
            _add_up(sides[i], ones, bench.running, left_out)
            _part_lanes(bench.running, stops[i], curves[i * room :], 2 * room)
        for lane in range(min(BUNDLE, len(out) - first)):
            row, own = out[first + lane], curves[2 * lane * room :]
            tp, fp = own[:size], own[room : room + size]
            row[POS], row[NEG] = tp[-1], fp[-1]
            read(reading, tp, fp, row[VALUE:])
            if describe_best(reading, tp, fp, row[VALUE:]):
                rows = i64(stops[0, u64(row[VALUE])])
                vertex = row[VALUE] = lowest_drawn(sides[0], rows, ones[lane:], LANES)
                for i in range(2):
                    absent, ends = bench.left_out[i][lane:], sides[i].stops
                    row[OUT_OF_BAG + i] = absent[BUNDLE * ends[vertex]] / absent[BUNDLE * ends[-1]]

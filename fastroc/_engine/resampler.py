"""Running the resampling kernels over one sorted sample."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from .._kernels import resamples as kernels
from .._kernels import skewness
from .._kernels.draws import Draws, draw_space, sheet_buffer
from .._kernels.lanes import BUNDLE, LANES
from .._kernels.readings import AREA, AVERAGE_PRECISION, FIRST_VERTEX, Reading
from .._kernels.resampled_areas import find_steps, resample_areas, sheet_areas
from .._kernels.resamples import VALUE, Bench, Side
from .._kernels.sheets import SheetBench, sheet_readings
from .._kernels.sweep import split_classes
from .._types import Array
from . import schemes, tally, threads
from .ordering import Ordering
from .sample import NO_WEIGHTS
from .variance import Design

TASK_DRAWS = 30_000_000
"""Rows times resamples in one task: short enough for Ctrl-C and a progress bar."""
SHARED_DRAWS = 1_000_000
"""Fewer than this are not worth waking a thread for."""
SCRATCH_BYTES = 300_000_000
"""Threads beyond two are used only while their working space fits in this."""
STRETCH_VERTICES = 1025
"""How much of a curve stays in the cache while its area is read."""
NO_UNITS = np.empty(0, np.uint32)

Report = Callable[[int], object]
"""Told how many more resamples are done."""


class Units(NamedTuple):
    """A scheme that several models on the same rows can share."""

    draws: Draws
    of_slot: Array


def shared_units(design: Design, resampling: str) -> Units:
    """The units of a two-class design: its rows, or its clusters."""
    if design.clusters is None:
        kinds, ids = np.repeat([0, 1], design.n_rows), None
    else:
        # A cluster may hold both classes, so the strata are those with and without the rarer.
        rarer, ids = int(design.n_units.argmin()), design.clusters
        kinds = np.zeros(design.n_clusters[0], np.int64)
        kinds[ids[design.bounds[rarer] : design.bounds[rarer + 1]]] = 1
    second = int(np.count_nonzero(kinds))
    draws, start = schemes.scheme(len(kinds) - second, second, resampling)
    numbers = np.empty(len(kinds), np.uint32)
    numbers[kinds == 0] = np.arange(len(kinds) - second)
    numbers[kinds == 1] = np.arange(second) + start
    return Units(draws, numbers if ids is None else numbers[ids])


class Resampler(NamedTuple):
    """A sample's two classes in sorted order, and how their rows are drawn.

    A resample is named by its seed. Seeds run on one by one from a multiple of LANES.
    """

    draws: Draws
    sides: tuple[Side, Side]
    workers: int
    is_plain: bool  # the units are unweighted rows in sorted order

    @classmethod
    def of_counts(cls, tp: Array, fp: Array, resampling: str, workers: int) -> "Resampler":
        """For independent rows of equal weight, whose tally says everything."""
        draws, start = schemes.scheme(int(tp[-1]), int(fp[-1]), resampling)
        pos = Side(0, NO_UNITS, NO_WEIGHTS, tp.astype(np.uint32))
        neg = Side(start, NO_UNITS, NO_WEIGHTS, fp.astype(np.uint32))
        return cls(draws, (pos, neg), workers, True)

    @classmethod
    def of_ordering(cls, ordered: Ordering, weights: Array, units: Units | str) -> "Resampler":
        """For sorted rows with their weights. With shared `units`, the loads must be the slots."""
        parts, n_pos = ordered.parts(weights), int(np.add.reduce(ordered.n_pos))
        n_neg = len(ordered.words) - n_pos
        stops = np.zeros((2, parts.vertices_above[-1] + 1), np.uint32)

        def by_class(values: Array) -> tuple[Array, Array]:
            pos, neg = (np.empty(min(n, len(values)) + 1, values.dtype) for n in (n_pos, n_neg))
            split_classes(parts, values, pos, neg, stops)
            return pos[:-1], neg[:-1]

        if isinstance(units, str):
            (draws, start), numbers = schemes.scheme(n_pos, n_neg, units), (NO_UNITS, NO_UNITS)
            masses = by_class(weights)
        else:
            draws, start, numbers = units.draws, 0, by_class(units.of_slot[ordered.loads])
            masses = by_class(weights) if len(weights) else (weights, weights)
        pos, neg = map(Side, (0, start), numbers, masses, stops)
        return cls(draws, (pos, neg), ordered.workers, isinstance(units, str) and len(weights) == 0)

    @property
    def _rows(self) -> list[int]:
        return [int(side.stops[-1]) for side in self.sides]

    def _sheet(self) -> tuple[Array, Array]:
        return sheet_buffer(schemes.n_units(self.draws), self.draws.lanes), draw_space()

    def _bench(self, n_vertices: int, n_curves: int = BUNDLE) -> Bench | SheetBench:
        counts, space = self._sheet()
        if self.draws.lanes == LANES:
            running = np.zeros((3, (max(self._rows) + 1) * BUNDLE))
            curves = np.empty((n_curves, 2, -(-n_vertices // BUNDLE) * BUNDLE))
            return SheetBench(counts, space, running[0], running[1:], curves)
        wound = len(counts) * self.is_plain
        clock = np.empty(wound, np.uint32), np.empty(8 * wound, np.uint8)
        climbed = np.zeros(0 if self.is_plain else kernels.CLIMB_ROWS + 1)
        return Bench(counts, space, *clock, climbed, np.empty((1, 2, n_vertices)))

    @property
    def _readings(self) -> Callable[..., None]:
        return sheet_readings if self.draws.lanes == LANES else kernels.resample_readings

    def _run(
        self,
        work: Callable[[int, Any, Array], object],
        seeds: range,
        width: int,
        make_bench: Callable[[], Any],
        bench_bytes: int,
        report: Report,
    ) -> Array:
        out, cost = np.zeros((len(seeds), VALUE + width)), sum(self._rows) + 40 * width + 100
        if len(seeds) * cost <= SHARED_DRAWS:
            work(seeds.start, make_bench(), out)
            report(len(out))
            return out
        most_workers = max(SCRATCH_BYTES // (3 * cost + bench_bytes), 2)
        workers, lanes = min(threads.thread_count(self.workers), most_workers), self.draws.lanes
        n_tasks = -(-len(seeds) * cost // (TASK_DRAWS * 2 * workers)) * 2 * workers
        step = -(-len(seeds) // (n_tasks * lanes)) * lanes
        benches: list[Any] = []

        def fill(first: int) -> None:
            own = out[first : first + step]
            with threads.borrowed(benches, make_bench) as bench:
                work(seeds[first], bench, own)
            report(len(own))

        threads.run(fill, range(0, len(seeds), step), workers)
        return out

    def read(
        self, reading: Reading, seeds: range, report: Report, vertices: Array | None = None
    ) -> Array:
        """A row for each seed: the weight drawn of each class, and then the reading.

        The resampled curve runs through `vertices`; by default, all that the reading needs.
        """
        pos, neg = self.sides
        if vertices is None and reading.kind == AREA and self.is_plain:
            return self.areas(seeds, report)
        if vertices is None:
            vertices = tally.corners(pos.stops, neg.stops, reading.kind)
        stops, read = np.array([pos.stops.take(vertices), neg.stops.take(vertices)]), self._readings

        def work(seed: int, bench: Any, out: Array) -> None:
            read(self.draws, seed, self.sides, stops, reading, bench, out)

        width, size = 5 if reading.kind >= FIRST_VERTEX else tally.n_values(reading), len(vertices)
        if reading.kind in (AREA, AVERAGE_PRECISION) and self.draws.lanes == 1:
            size = min(size, STRETCH_VERTICES)
        return self._run(work, seeds, width, lambda: self._bench(size), 16 * size, report)

    def areas(self, seeds: range, report: Report) -> Array:
        """`read` of the AUC, for a sample that `is_plain`."""
        pos, neg = self.sides
        if self.draws.lanes == LANES:

            def in_lanes(seed: int, sheet: tuple[Array, Array], out: Array) -> None:
                sheet_areas(self.draws, seed, pos.stops, neg.stops, neg.first_unit, *sheet, out)

            return self._run(in_lanes, seeds, 1, self._sheet, 0, report)
        n_pos, n_neg = self._rows
        most = min(n_pos, n_neg + 1, len(pos.stops)) + 1
        steps, ties = np.empty((most, 2), np.uint32), np.empty((most, 4), np.uint32)
        n_steps, n_ties = find_steps(pos.stops, neg.stops, neg.first_unit, steps, ties)
        plan = (
            np.array([0, n_pos, neg.first_unit, neg.first_unit + n_neg]),
            steps[:n_steps],
            ties[:n_ties],
        )

        def work(seed: int, bench: Bench, out: Array) -> None:
            resample_areas(self.draws, seed, *plan, bench, out)

        return self._run(work, seeds, 1, lambda: self._bench(0), 0, report)

    def tallies(self, seeds: range) -> Iterator[Array]:
        """Each resample's `tp` and `fp` at every vertex, which later ones overwrite."""
        stops, lanes = np.array([side.stops for side in self.sides]), self.draws.lanes
        bench, out = self._bench(stops.shape[1], lanes), np.empty((lanes, VALUE + 1))
        for seed in seeds[::lanes]:
            self._readings(self.draws, seed, self.sides, stops, tally.reading(AREA), bench, out)
            yield from bench.curves[: seeds.stop - seed, :, : stops.shape[1]]

    def influence_powers(self, tp: Array, fp: Array, auc: float) -> tuple[float, float]:
        """The sums of the squares and cubes of the units' influences on the sample's own AUC."""
        if self.is_plain:
            return skewness.row_powers(tp, fp, auc)  # type: ignore[no-any-return]
        influence = np.zeros(schemes.n_units(self.draws))
        return skewness.unit_powers(self.draws, self.sides, tp, fp, auc, influence)  # type: ignore[no-any-return]

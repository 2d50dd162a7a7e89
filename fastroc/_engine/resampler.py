"""Running the resampling kernels over one sorted sample."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from .._kernels import resamples as kernels
from .._kernels.draws import Draws, counts_buffer, draw_space
from .._kernels.lanes import LANES
from .._kernels.readings import AREA, AVERAGE_PRECISION, FIRST_VERTEX, Reading
from .._kernels.resampled_areas import find_steps, resample_areas, sheet_areas
from .._kernels.resamples import VALUE, Bench, Side
from .._kernels.skewness import add_influence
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


def _by_class(ordered: Ordering, values: Array) -> tuple[Array, Array]:
    if len(values) == 0:
        return values, values
    sizes = ordered.n_pos.sum(), ordered.n_neg.sum()
    pos, neg = (np.empty(size + 1, values.dtype) for size in sizes)
    split_classes(ordered.words, values, pos, neg)
    return pos[:-1], neg[:-1]


class Resampler(NamedTuple):
    """A sample's two classes in sorted order, and how their rows are drawn.

    A resample is named by its seed, and seeds run on one by one.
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
        _, tp, fp = tally.tally_ordered(ordered, NO_WEIGHTS, None)
        plain = cls.of_counts(
            tp, fp, units if isinstance(units, str) else "poisson", ordered.workers
        )
        draws, numbers = plain.draws, NO_UNITS
        if not isinstance(units, str):
            draws, numbers = units.draws, units.of_slot[ordered.loads]
        own = zip(
            plain.sides, _by_class(ordered, numbers), _by_class(ordered, weights), strict=True
        )
        pos, neg = (side._replace(units=rows, weights=loads) for side, rows, loads in own)
        return cls(draws, (pos, neg), ordered.workers, len(numbers) == len(weights) == 0)

    @property
    def _rows(self) -> list[int]:
        return [int(side.stops[-1]) for side in self.sides]

    def _bench(self, n_vertices: int) -> Bench:
        units = schemes.n_units(self.draws)
        counts, space = counts_buffer(units), draw_space(units, self.draws.lanes)
        wound = len(counts) * self.is_plain
        clock = np.empty(wound, np.uint32), np.empty(8 * wound, np.uint8)
        running = np.zeros(0 if self.is_plain else kernels.CLIMB_ROWS + 1)
        return Bench(counts, space, *clock, running, np.empty(n_vertices), np.empty(n_vertices))

    def _run(
        self,
        work: Callable[[int, Bench, Array], object],
        seeds: range,
        width: int,
        n_vertices: int,
        report: Report,
    ) -> Array:
        out, cost = np.zeros((len(seeds), VALUE + width)), sum(self._rows) + 40 * width + 100
        scratch = 3 * cost + 16 * n_vertices
        workers = min(threads.thread_count(self.workers), max(SCRATCH_BYTES // scratch, 2))
        n_tasks, lanes = -(-len(seeds) * cost // TASK_DRAWS), self.draws.lanes
        if len(seeds) * cost > SHARED_DRAWS:
            n_tasks = -(-n_tasks // (4 * workers)) * 4 * workers
        step = -(-len(seeds) // (n_tasks * lanes)) * lanes
        benches: list[Bench] = []

        def fill(first: int) -> None:
            own = out[first : first + step]
            with threads.borrowed(benches, lambda: self._bench(n_vertices)) as bench:
                work(seeds[first], bench, own)
            report(len(own))

        threads.run(fill, range(0, len(seeds), step), workers)
        return out

    def _stops(self, vertices: Any) -> Array:
        return np.array([side.stops[vertices] for side in self.sides])

    def read(
        self, reading: Reading, seeds: range, report: Report, vertices: Array | None = None
    ) -> Array:
        """A row for each seed: the weight drawn of each class, and then the reading.

        The resampled curve runs through `vertices`; by default, all that the reading needs.
        """
        pos, neg = self.sides
        if vertices is None and reading.kind == AREA and self.is_plain:
            return self._read_areas(seeds, report)
        if vertices is None and reading.kind == AVERAGE_PRECISION:
            rises = np.concatenate([[True], pos.stops[1:-1] != pos.stops[:-2], [True]])
            vertices = np.flatnonzero(rises)
        stops = self._stops(tally.corners(pos.stops, neg.stops) if vertices is None else vertices)

        def work(seed: int, bench: Bench, out: Array) -> None:
            kernels.resample_readings(self.draws, seed, self.sides, stops, reading, bench, out)

        width = 5 if reading.kind >= FIRST_VERTEX else tally.n_values(reading)
        most = STRETCH_VERTICES if reading.kind in (AREA, AVERAGE_PRECISION) else stops.shape[1]
        return self._run(work, seeds, width, min(most, stops.shape[1]), report)

    def is_quick(self, seeds: range) -> bool:
        """Whether `quick_areas` applies, and is done before a second thread would be of use."""
        draws = self.draws
        return (
            self.is_plain and draws.lanes == LANES and len(seeds) * sum(draws.sizes) <= SHARED_DRAWS
        )

    def _sheet_areas(self, seed: int, space: Array, out: Array) -> None:
        pos, neg = self.sides
        sheet_areas(self.draws, seed, pos.stops, neg.stops, neg.first_unit, space, out)

    def quick_areas(self, seeds: range) -> Array:
        """`read` of the AUC in one call."""
        out = np.empty((len(seeds), VALUE + 1))
        self._sheet_areas(seeds.start, draw_space(schemes.n_units(self.draws), LANES), out)
        return out

    def _read_areas(self, seeds: range, report: Report) -> Array:
        if self.draws.lanes == LANES:

            def in_lanes(seed: int, bench: Bench, out: Array) -> None:
                self._sheet_areas(seed, bench.space, out)

            return self._run(in_lanes, seeds, 1, 0, report)
        (pos, neg), (n_pos, n_neg) = self.sides, self._rows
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

        return self._run(work, seeds, 1, 0, report)

    def tallies(self) -> Callable[[int], tuple[Array, Array]]:
        """A function from a seed to its resample's totals at every vertex."""
        stops, reading = self._stops(slice(None)), tally.reading(AREA)
        bench, out = self._bench(stops.shape[1]), np.empty((1, VALUE + 1))

        def of_seed(seed: int) -> tuple[Array, Array]:
            kernels.resample_readings(self.draws, seed, self.sides, stops, reading, bench, out)
            return bench.tp, bench.fp

        return of_seed

    def auc_influence(self, tp: Array, fp: Array, auc: float) -> Array:
        """Each unit's influence on the AUC of the sample's own curve."""
        influence = np.zeros(schemes.n_units(self.draws))
        add_influence(self.sides[0], float(tp[-1]), fp, 1 - auc, -1.0, influence)
        add_influence(self.sides[1], float(fp[-1]), tp, auc, 1.0, influence)
        return influence

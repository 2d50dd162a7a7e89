"""Ordering a sample once, on all threads."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from .._kernels import ranges as kernels
from .._kernels.sort import desk
from .._kernels.sweep import Parts
from .._types import Array
from . import ranges, threads
from .sample import NO_WEIGHTS, Sample

PIECE_ROWS = 128
"""What a chunk should hold of each part, for the pieces to be quick to collect."""
WHOLE_ROWS = 24_000
"""Up to here, one thread sorts the sample whole."""


@dataclass
class Ordering:
    """A sample from its highest score down, in parts by score range."""

    words: Array
    loads: Array
    bounds: Array
    below_zero: Array
    workers: int
    twice_wins: Array  # within each part, as are the next two
    n_pos: Array
    n_distinct: Array

    def __post_init__(self) -> None:
        self.vertices_above = running_total(self.n_distinct)

    @property
    def n_neg(self) -> Array:
        counts: Array = self.bounds[1:] - self.bounds[:-1] - self.n_pos
        return counts

    def parts(self, weights: Array) -> Parts:
        """The kernels' view, with these weights in sorted order."""
        return Parts(self.words, weights, self.bounds, self.vertices_above)

    def each_run(self, work: Callable[[int, int], object]) -> None:
        """Call `work(first, last)` on runs of parts, on all threads."""
        threads.run(lambda run: work(*run), part_runs(self.bounds, self.workers), self.workers)


def running_total(values: Array, dtype: Any = None) -> Array:
    """The sums of the first 0, 1, ... len(values) entries."""
    totals = np.zeros((len(values) + 1, *values.shape[1:]), dtype or values.dtype)
    np.add.accumulate(values, axis=0, dtype=totals.dtype, out=totals[1:])
    return totals


def word_type(scores_dtype: np.dtype[Any]) -> type[np.unsignedinteger[Any]]:
    return np.uint32 if scores_dtype.itemsize == 4 else np.uint64


class UnrankedError(ValueError):
    """The engine met a NaN. Only callers that have skipped the input layer can see this."""


def deal(
    sample: Sample,
    loads: Array,
    parts: kernels.Ranges,
    chunk_rows: int,
    by_class: bool = False,
    row_parts: Array | None = None,
) -> kernels.Dealt:
    """Group each chunk's words, and its loads if any, by part, and then if asked by class.

    `row_parts`, if given, gets each row's part.
    """
    n, n_piles = len(sample), (len(parts.edges) + 1) << by_class
    words, moved = np.empty(n, word_type(sample.score_dtype)), np.empty(len(loads), np.int64)
    ends = np.zeros((-(-n // chunk_rows), n_piles + 1), np.uint32)

    def deal_chunk(chunk: int) -> None:
        rows = slice(chunk * chunk_rows, (chunk + 1) * chunk_rows)
        scores = sample.scores_at(rows)
        inputs = scores, sample.positive_at(rows), loads[rows], parts, by_class
        space = kernels.block_space(), np.empty(len(scores), np.uint32)
        if not kernels.deal_chunk(*inputs, *space, words[rows], moved[rows], ends[chunk]):
            raise UnrankedError
        if row_parts is not None:
            row_parts[rows] = space[1]

    threads.run(deal_chunk, range(len(ends)), sample.workers)
    return kernels.Dealt(words, moved, ends, chunk_rows)


class Split(NamedTuple):
    """A sample dealt into parts that are not yet sorted."""

    ranges: kernels.Ranges
    dealt: kernels.Dealt
    bounds: Array
    workers: int

    @property
    def below_zero(self) -> Array:
        return np.concatenate([self.ranges.edges <= 0, [False]])

    @property
    def runs(self) -> list[tuple[int, int]]:
        """Runs of parts that do not depend on the threads, so that rounding does not."""
        return part_runs(self.bounds, 2)

    def sort_alone(self, first: int, last: int, *, with_places: bool = False) -> Ordering:
        """The ordering of a run of parts. `with_places` makes a row's place in the deal its load."""
        starts = self.bounds - self.bounds[first]
        bounds, loaded = starts[first : last + 1], with_places or len(self.dealt.loads) > 0
        words = np.empty(bounds[-1], self.dealt.words.dtype)
        loads, counts = np.empty(len(words) * loaded, np.int64), np.empty((last, 3), np.int64)
        dealt = self.dealt._replace(loads=loads[:0]) if with_places else self.dealt
        space = desk(int((bounds[1:] - bounds[:-1]).max()), words.dtype, loaded)
        kernels.sort_parts(dealt, np.arange(first, last), starts, words, loads, space, counts)
        return Ordering(words, loads, bounds, self.below_zero[first:last], 1, *counts[first:].T)


def split(
    sample: Sample,
    loads: Array = NO_WEIGHTS,
    keys: Array | None = None,
    *,
    by_class: bool = False,
    coarseness: int = 1,
    row_parts: Array | None = None,
) -> Split:
    """Deal a large sample, with its 64-bit loads if any. `keys` is its `survey`, if known."""
    n, keys = len(sample), ranges.survey(sample) if keys is None else keys
    n_parts = min(-(-n // (ranges.PART_ROWS * coarseness)), ranges.MOST_PARTS >> by_class)
    parts = ranges.index_ranges(ranges.quantile_edges(keys, n_parts), exact=False)
    most_rows = max(threads.CHUNK_ROWS // 2, min((n_parts << by_class) * PIECE_ROWS, n // 64))
    n_chunks = -(-n // (2 * most_rows)) * 2
    dealt = deal(sample, loads.view(np.int64), parts, -(-n // n_chunks), by_class, row_parts)
    return Split(parts, dealt, np.add.reduce(dealt.ends, 0, np.int64), sample.workers)


def part_runs(bounds: Array, workers: int) -> list[tuple[int, int]]:
    """Runs of parts that make tasks of about equal size."""
    n = int(bounds[-1])
    if n <= WHOLE_ROWS:
        return [(0, len(bounds) - 1)]
    n_threads = threads.thread_count(workers)
    count = -(-n // (threads.CHUNK_ROWS * n_threads)) * n_threads
    cuts = np.searchsorted(bounds, np.arange(count) * n // count).tolist()
    return [run for run in pairwise([*cuts, len(bounds) - 1]) if run[0] < run[1]]


def order(sample: Sample, loads: Array = NO_WEIGHTS, keys: Array | None = None) -> Ordering:
    """Sort a sample, stably, with one 64-bit load for each row if `loads` is given.

    `keys` is the sample's `survey`, if the caller has it.
    """
    n, kind, loaded = len(sample), word_type(sample.score_dtype), len(loads) > 0
    words, moved = np.empty(n, kind), np.empty(len(loads), np.int64)
    if n <= WHOLE_ROWS:
        counts = np.empty((2, 3), np.int64)
        inputs = sample.scores_at(), sample.positive_at(), loads.view(np.int64)
        middle = kernels.sort_whole(*inputs, words, moved, desk(n, kind, loaded), counts)
        bounds, below_zero = np.array([0, middle, n]), np.array([True, False])
    else:
        parts = split(sample, loads, keys)
        bounds, below_zero = parts.bounds, parts.below_zero
        sizes, counts = bounds[1:] - bounds[:-1], np.empty((len(below_zero), 3), np.int64)

        def sort_run(run: tuple[int, int]) -> None:
            space = desk(int(sizes[slice(*run)].max()), kind, loaded)
            kernels.sort_parts(parts.dealt, np.arange(*run), bounds, words, moved, space, counts)

        threads.run(sort_run, part_runs(bounds, sample.workers), sample.workers)
    return Ordering(words, moved.view(loads.dtype), bounds, below_zero, sample.workers, *counts.T)

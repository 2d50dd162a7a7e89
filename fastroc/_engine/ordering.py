"""Ordering a sample once, on all threads."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from .._kernels import ranges as kernels
from .._kernels.keys import fill_keys, fill_scores
from .._kernels.sort import desk
from .._kernels.sweep import Parts
from .._types import Array
from . import threads
from .sample import NO_WEIGHTS, Sample

WHOLE_ROWS = 24_000
"""Up to here, one thread sorts the sample whole."""
PART_ROWS = 6_000
MOST_PARTS = 2048
KEYS_PER_PART = 12
LARGEST_KEY = 2**63 - 1


@dataclass(frozen=True)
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

    @property
    def n_neg(self) -> Array:
        counts: Array = self.bounds[1:] - self.bounds[:-1] - self.n_pos
        return counts

    def parts(self, weights: Array) -> Parts:
        """The kernels' view, with these weights in sorted order."""
        return Parts(self.words, weights, self.bounds, running_total(self.n_distinct))

    def each_run(self, work: Callable[[int, int], object]) -> None:
        """Call `work(first, last)` on runs of parts, on all threads."""
        threads.run(lambda run: work(*run), part_runs(self.bounds, self.workers), self.workers)


def running_total(values: Array, dtype: Any = None) -> Array:
    """The sums of the first 0, 1, ... len(values) entries."""
    totals = np.zeros((len(values) + 1, *values.shape[1:]), dtype or values.dtype)
    np.add.accumulate(values, axis=0, dtype=totals.dtype, out=totals[1:])
    return totals


def distinct(values: Array) -> Array:
    """`np.unique`, which is several times slower on integers."""
    values = np.sort(values)
    return values.compress(np.concatenate([[True], values[1:] != values[:-1]]))


def word_type(scores_dtype: np.dtype[Any]) -> type[np.unsignedinteger[Any]]:
    return np.uint32 if scores_dtype.itemsize == 4 else np.uint64


def keys_of(scores: Array) -> Array:
    keys = np.empty(len(scores), np.int64)
    fill_keys(np.ascontiguousarray(scores), keys)
    return keys


def scores_of(keys: Array, dtype: np.dtype[Any]) -> Array:
    scores = np.empty(len(keys), dtype)
    fill_scores(np.ascontiguousarray(keys), scores)
    return scores


@cache
def _scattered_fractions() -> Array:
    """Multiples of the golden ratio, which no period in the rows can line up with."""
    return np.arange(MOST_PARTS * KEYS_PER_PART) * 0.6180339887498949 % 1


def scattered_rows(n: int, count: int) -> Array:
    """The numbers of up to `count` rows from all over a sample of n."""
    return (_scattered_fractions()[: min(count, n)] * n).astype(np.intp)


def survey(sample: Sample) -> Array:
    """The sorted keys of a few rows."""
    count = max(len(sample) // PART_ROWS * KEYS_PER_PART, 512)
    keys = keys_of(sample.scores_at(scattered_rows(len(sample), count)))
    keys.sort()
    return keys


def quantile_edges(keys: Array, n_parts: int) -> Array:
    """Edges that split sorted keys evenly. A key that fills a part gets a part to itself."""
    picks = keys[np.arange(1, n_parts) * len(keys) // n_parts]
    heavy = picks[1:][picks[1:] == picks[:-1]]
    return distinct(np.concatenate([picks, heavy[heavy < LARGEST_KEY] + 1, [0]]))


def _grid_for(edges: Array, spare_bits: int) -> kernels.Grid:
    """A grid over rising `edges`, with about 2**spare_bits cells for each, and a cell border at 0."""
    away = edges[(edges < -1) | (edges > 0)]  # the edges at zero would undo the grid's gap
    floor, low, high = 0, -1, 0
    if len(away):
        floor = int(np.abs(away + (away < 0)).min())
        ends = (int(end) - min(max(int(end), -floor), floor) for end in (away[0], away[-1]))
        low, high = min(next(ends), 0), max(next(ends), 0)
        # A margin keeps the edge at zero out of its neighbours' cells.
        margin = min((high - low) >> 6, floor)
        floor, low, high = floor - margin, low - 2 * margin - 1, high + 2 * margin
    shift = max((high - low).bit_length() - min(len(edges).bit_length() + spare_bits, 18), 0)
    return kernels.Grid(
        floor, max(low >> shift << shift, -LARGEST_KEY - 1), min(high, LARGEST_KEY), shift
    )


def _index(edges: Array, grid: kernels.Grid) -> kernels.Ranges:
    first_edge = np.zeros(((grid.high - grid.low) >> grid.shift) + 2, np.uint32)
    most = kernels.index_edges(edges, grid, first_edge)
    padded = np.concatenate([edges, np.full(2 * most, LARGEST_KEY)])
    return kernels.Ranges(edges, padded, grid, first_edge, 1 << most.bit_length() >> 1)


def index_ranges(edges: Array, spare_bits: int = 5) -> kernels.Ranges:
    """A lookup table for the parts between rising `edges`."""
    return _index(edges, _grid_for(edges, spare_bits))


def _index_loosely(edges: Array) -> kernels.Ranges:
    """`index_ranges`, with edges moved to the borders of their cells if none shares one.

    A cell then names its part, with no search.
    """
    ranges = index_ranges(edges)
    if ranges.first_step != 1 or single_key_parts(edges).any():
        return ranges
    moved = edges.copy()
    kernels.snap_edges(ranges.grid, moved)
    return _index(moved, ranges.grid)


def single_key_parts(edges: Array) -> Array:
    """Which parts can hold only one score."""
    return np.concatenate([[False], edges[1:] - 1 == edges[:-1], [edges[-1] == LARGEST_KEY]])


def deal(sample: Sample, loads: Array, ranges: kernels.Ranges, chunk_rows: int) -> kernels.Dealt:
    """Group each chunk's words, and its loads if any, by part."""
    n = len(sample)
    words, moved = np.empty(n, word_type(sample.score_dtype)), np.empty(len(loads), np.int64)
    ends = np.zeros((-(-n // chunk_rows), len(ranges.edges) + 2), np.uint32)

    def deal_chunk(chunk: int) -> None:
        rows = slice(chunk * chunk_rows, (chunk + 1) * chunk_rows)
        scores = sample.scores_at(rows)
        keys, parts = kernels.block_space(), np.empty(len(scores), np.uint32)
        inputs = scores, sample.positive_at(rows), loads[rows]
        kernels.deal_chunk(*inputs, ranges, keys, parts, words[rows], moved[rows], ends[chunk])

    threads.run(deal_chunk, range(len(ends)), sample.workers)
    return kernels.Dealt(words, moved, ends, chunk_rows)


class Split(NamedTuple):
    """A sample dealt into parts that are not yet sorted."""

    ranges: kernels.Ranges
    dealt: kernels.Dealt
    bounds: Array
    below_zero: Array

    def sort_alone(self, first: int, last: int) -> Ordering:
        """The ordering of a run of parts, with each row's place in the deal as its load."""
        bounds = self.bounds[first : last + 1] - self.bounds[first]
        words, places = np.empty(bounds[-1], self.dealt.words.dtype), np.empty(bounds[-1], np.int64)
        dealt, counts = self.dealt._replace(loads=places[:0]), np.empty((last, 3), np.int64)
        starts = self.bounds - self.bounds[first]
        space = desk(int((bounds[1:] - bounds[:-1]).max()), words.dtype, True)
        kernels.sort_parts(dealt, np.arange(first, last), starts, words, places, space, counts)
        return Ordering(words, places, bounds, self.below_zero[first:last], 1, *counts[first:].T)


def split(sample: Sample, loads: Array, keys: Array | None = None) -> Split:
    """Deal a large sample, with its int64 loads if any. `keys` is its `survey`, if known."""
    n = len(sample)
    n_parts = min(-(-n // PART_ROWS), MOST_PARTS)
    ranges = _index_loosely(quantile_edges(survey(sample) if keys is None else keys, n_parts))
    most_rows = max(threads.CHUNK_ROWS // 2, min(n_parts * 128, n // 64))
    n_chunks = -(-n // (2 * most_rows)) * 2
    dealt = deal(sample, loads, ranges, -(-n // n_chunks))
    below_zero = np.concatenate([ranges.edges <= 0, [False]])
    return Split(ranges, dealt, dealt.ends.sum(axis=0, dtype=np.int64), below_zero)


def part_runs(bounds: Array, workers: int) -> list[tuple[int, int]]:
    """Runs of parts that make tasks of about equal size."""
    n = int(bounds[-1])
    if n <= WHOLE_ROWS:
        return [(0, len(bounds) - 1)]
    n_threads = threads.thread_count(workers)
    count = -(-n // (threads.CHUNK_ROWS * n_threads)) * n_threads
    cuts = np.searchsorted(bounds, np.arange(count) * n // count).tolist()
    return [run for run in pairwise([*cuts, len(bounds) - 1]) if run[0] < run[1]]


def order(
    sample: Sample, loads: Array = NO_WEIGHTS, *, keep: bool = True, keys: Array | None = None
) -> Ordering:
    """Sort a sample, stably, with one 64-bit load for each row if `loads` is given.

    Without `keep`, only the counts are wanted, and the sorted words are not stored.
    `keys` is the sample's `survey`, if the caller has it.
    """
    n, carried = len(sample), loads.view(np.int64)
    kind, loaded = word_type(sample.score_dtype), len(loads) > 0
    words, moved = np.empty(n if keep or n <= WHOLE_ROWS else 0, kind), np.empty_like(carried)
    if n <= WHOLE_ROWS:
        counts = np.empty((2, 3), np.int64)
        inputs = sample.scores_at(), sample.positive_at(), carried
        middle = kernels.sort_whole(*inputs, words, moved, desk(n, kind, loaded), counts)
        bounds, below_zero = np.array([0, middle, n]), np.array([True, False])
        return Ordering(
            words, moved.view(loads.dtype), bounds, below_zero, sample.workers, *counts.T
        )

    ranges, dealt, bounds, below_zero = split(sample, carried, keys)
    sizes = bounds[1:] - bounds[:-1]
    counts = np.zeros((len(sizes), 3), np.int64)
    skipped = single_key_parts(ranges.edges) & (not keep)
    places = bounds if keep else np.zeros_like(bounds)

    def sort_run(run: tuple[int, int]) -> None:
        parts = np.arange(*run)
        for part in parts[skipped[parts]].tolist():
            n_neg = kernels.count_negatives(dealt, part)
            counts[part] = (sizes[part] - n_neg) * n_neg, sizes[part] - n_neg, sizes[part] > 0
        parts = parts[~skipped[parts]]
        largest = int(sizes[parts].max(initial=0))
        target, space = words if keep else np.empty(largest, kind), desk(largest, kind, loaded)
        kernels.sort_parts(dealt, parts, places, target, moved, space, counts)

    threads.run(sort_run, part_runs(bounds, sample.workers), sample.workers)
    return Ordering(words, moved.view(loads.dtype), bounds, below_zero, sample.workers, *counts.T)

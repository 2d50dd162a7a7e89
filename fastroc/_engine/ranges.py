"""Score ranges that split a sample evenly, chosen from a few of its rows."""

from functools import cache
from typing import Any

import numpy as np

from .._kernels.keys import LARGEST_KEY, fill_keys, fill_scores
from .._kernels.ranges import Grid, Ranges, index_edges
from .._kernels.sort import OCTAVE_BITS
from .._types import Array
from .sample import Sample

PART_ROWS = 6_000
MOST_PARTS = 2048
KEYS_PER_PART = 10
MOST_SHIFTED = 3
"""Edges that may move to one cell border. More would make a part too large for the cache."""


def distinct(values: Array) -> Array:
    """`np.unique`, which is several times slower on integers."""
    values = np.sort(values)
    return values.compress(np.concatenate([[True], values[1:] != values[:-1]]))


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


def survey(sample: Sample, coarseness: int = 1) -> Array:
    """The sorted keys of a few rows, enough to choose parts of `coarseness` times PART_ROWS."""
    count = max(len(sample) // (PART_ROWS * coarseness) * KEYS_PER_PART, 512)
    keys = keys_of(sample.scores_at(scattered_rows(len(sample), count)))
    keys.sort()
    return keys


def quantile_edges(keys: Array, n_parts: int) -> Array:
    """Edges that split sorted keys evenly. A key that fills a part gets a part to itself."""
    places, half = np.arange(1, n_parts) * len(keys) // n_parts, len(keys) // n_parts // 2 + 1
    picks, before, after = (keys.take(places + step, mode="clip") for step in (0, -half, half))
    heavy = picks[(picks == before) | (picks == after)]
    return distinct(np.concatenate([picks, heavy[heavy < LARGEST_KEY] + 1, [0]]))


def _grid_for(edges: Array, spare_bits: int) -> Grid:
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
    return Grid(floor, max(low >> shift << shift, -LARGEST_KEY - 1), min(high, LARGEST_KEY), shift)


def _index(edges: Array, grid: Grid, exact: bool) -> Ranges:
    n_cells = ((grid.high - grid.low) >> grid.shift) + (63 << grid.zoom) + 2
    first_edge = np.zeros(n_cells, np.uint32)
    most, pinned = index_edges(edges, grid, first_edge)
    if most <= MOST_SHIFTED and not (exact or pinned):
        return Ranges(edges, edges, grid, first_edge, 0)
    padded = np.concatenate([edges, np.full(2 * most, LARGEST_KEY)])
    return Ranges(edges, padded, grid, first_edge, 1 << most.bit_length() >> 1)


def index_ranges(
    edges: Array, *, exact: bool = True, spare_bits: int = 5, good_step: int = 1
) -> Ranges:
    """A lookup table for the parts between rising `edges`.

    Unless `exact`, edges may shift a little so that a cell names its part, with no search. The
    edge at 0 and those of a single key's part never do. If searches start beyond `good_step`, the
    grid zooms in on the highest scores, where that helps.
    """
    plain = _index(edges, _grid_for(edges, spare_bits), exact)
    if plain.first_step <= good_step:
        return plain
    zoom = min(max(len(edges).bit_length() + spare_bits - 8, 1), OCTAVE_BITS)
    zoomed = _index(
        edges, plain.grid._replace(peak=max(int(edges[0]), -LARGEST_KEY) - 1, zoom=zoom), exact
    )
    return zoomed if zoomed.first_step < plain.first_step else plain


def single_key_parts(edges: Array) -> Array:
    """Which parts can hold only one score."""
    return np.concatenate([[False], edges[1:] - 1 == edges[:-1], [edges[-1] == LARGEST_KEY]])

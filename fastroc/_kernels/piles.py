"""Areas within score ranges, without sorting.

A range has a *pile* of keys for each class, and a pile is dealt into even value cells. A row then
comes after every row of earlier cells, and is compared with those of its own cell in one vector
instruction. Where cells are crowded, both piles are cut around them, and each piece is dealt again.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from .intrinsics import WINDOW, rank_in_window, under_in_window, viewed, weight_in_window
from .jit import In, Out, by_type, i64, inlined, kernel, pasted, summing, u64
from .ranges import Dealt, piece_of
from .readings import unit_scale
from .sort import copy, even_cells, fill_cells

LEAST_CELLS = 8


class Pile(NamedTuple):
    keys: Out  # all negative, with WINDOW zeros after them
    weights: Out  # or empty
    starts: Out  # where each cell starts in `keys`


class Table(NamedTuple):
    """Working space for one thread."""

    piles: tuple[Pile, Pile]
    keys: Out  # these three are of the last pile to be dealt, in the order that it had before
    weights: Out
    cells: Out
    above: Out  # the running weight of the first pile
    cuts: Out  # where the pieces that wait end in each pile; the next piece is the last
    largest_crowd: int


def table(rows: Sequence[int], both: bool, key: Any, weighted: bool, crowd: int) -> Table:
    """Space for `sum_parts` on piles of up to these numbers of rows."""
    most, n_starts = max(rows), (max(rows) if both else rows[0]) // 2 + LEAST_CELLS + 1
    first, second = (
        Pile(np.empty(size, key), np.zeros(size * weighted), np.empty(n_starts, np.uint32))
        for size in (rows[0] + WINDOW, rows[1] + WINDOW)
    )
    spare = np.empty(most, key), np.empty(most * weighted), np.empty(most, np.uint32)
    # A crowded cell adds two cuts, and one may stay behind each time that the keys' range halves.
    cuts = np.empty((2 * sum(rows) // crowd + 66, 2), np.int64)
    return Table((first, second), *spare, np.zeros((rows[0] + 1) * weighted), cuts, crowd)


class Ranks(NamedTuple):
    """For each part, twice the pairs in which the first pile's row comes first, plus those tied."""

    totals: Out


class WeightedRanks(NamedTuple):
    """`Ranks`, and the same by weight. A pile's weights are first multiplied by its scale."""

    totals: Out
    weighed: Out
    masses: Out  # of each part's piles, as are the scales
    scales: Out


class Precisions(NamedTuple):
    """For each part, the sum of the precisions of the second pile, which has the positives."""

    totals: Out
    above: In  # the positives and the negatives of earlier parts


@inlined
def _collect(dealt: Dealt, number: int, pile: Pile) -> int:
    filled, sign = 0, u64(1) << u64(8 * pile.keys.itemsize - 1)
    for chunk in range(len(dealt.ends)):
        first, last = piece_of(dealt, chunk, number)
        words, own = dealt.words[first:last], pile.keys[filled:]
        for i in range(len(words)):
            own[i] = u64(words[i]) >> u64(1) | sign
        copy(viewed(dealt.loads, np.float64)[first:last], pile.weights[filled:])
        filled += last - first
    for i in range(WINDOW):
        pile.keys[filled + i] = 0
    return filled


@pasted
def _deal(pile: Pile, first: int, last: int, n_cells: Any, space: Table) -> Any:
    """Order a piece of a pile by `space.cells`. Returns the most rows in a cell."""
    keys, weights, starts, cells = pile.keys, pile.weights, pile.starts, space.cells
    copy(keys[first:last], space.keys)
    copy(weights[first:last], space.weights)
    for cell in range(n_cells + u64(1)):
        starts[cell] = 0
    for i in range(last - first):
        starts[cells[i]] += 1
    crowd, filled = starts[0], u64(first)
    for cell in range(n_cells):
        crowd = max(crowd, starts[cell])
    for cell in range(n_cells + u64(1)):
        filled += u64(starts[cell])
        starts[cell] = filled
    for i in range(last - first):
        cell = cells[i]
        place = u64(starts[cell]) - u64(1)
        starts[cell], keys[place] = place, space.keys[i]
        if len(weights):
            weights[place] = space.weights[i]
    return crowd


@pasted
def _cut_around_crowds(space: Table, n_cells: int, both: bool, waiting: int) -> int:
    """Add cuts after `waiting`, from the last cell back. Returns the place of the last."""
    one, other = space.piles[0].starts, space.piles[1].starts
    for cell in range(n_cells, 0, -1):
        size = max(i64(one[cell] - one[cell - 1]), i64(other[cell] - other[cell - 1]) * both)
        for edge in range(2 if size > space.largest_crowd else 0):
            waiting += 1
            space.cuts[waiting, 0], space.cuts[waiting, 1] = one[cell - edge], other[cell - edge]
    return waiting


def _add_ranks(sums: Any, part: int, space: Table, piece: Any, tied: bool) -> None:
    ((first, begin), (last, end)), total = piece, u64(0)
    table, starts, stops = space.piles[0].keys, space.piles[0].starts, space.piles[0].starts[1:]
    keys, cells = space.piles[1].keys[begin:end], space.cells
    for i in range(0 if tied else len(keys)):
        start, stop = u64(starts[cells[i]]), u64(stops[cells[i]])
        total += start + start + rank_in_window(table, start, keys[i])
        while start + u64(WINDOW) < stop:
            start += u64(WINDOW)
            total += rank_in_window(table, start, keys[i])
    sums.totals[part] += (first + last) * len(keys) if tied else i64(total)


@summing
def _rescale(weights: Out) -> Any:
    """Bring the total near 1, so that products neither overflow nor vanish. Returns the scale."""
    total = 0.0
    for i in range(len(weights)):
        total += weights[i]
    scale = unit_scale(total)
    for i in range(len(weights)):
        weights[i] *= scale
    return scale


def _add_weighted_ranks(sums: Any, part: int, space: Table, piece: Any, tied: bool) -> None:
    ((first, begin), (last, end)), total, weighed = piece, u64(0), 0.0
    (table, masses, starts), above, cells = space.piles[0], space.above, space.cells
    keys, weights = space.piles[1].keys[begin:end], space.piles[1].weights[begin:end]
    running, mass = above[first], 0.0
    for i in range(u64(first), u64(last)):
        running += masses[i]
        above[i + u64(1)] = running
    for i in range(len(keys)):
        mass += weights[i]
        if tied:
            continue
        start, stop = u64(starts[cells[i]]), u64(starts[cells[i] + u64(1)])
        total, rank = total + start + start, 2 * above[start]
        while True:
            total += rank_in_window(table, start, keys[i])
            rank += weight_in_window(table, start, keys[i], masses)
            start += u64(WINDOW)
            if start >= stop:
                break
        weighed += weights[i] * rank
    sums.totals[part] += (first + last) * len(keys) if tied else i64(total)
    sums.weighed[part] += (above[first] + running) * mass if tied else weighed
    sums.masses[part, 0] = running
    sums.masses[part, 1] += mass


@inlined
def _at_most(pile: Pile, cell: Any, key: Any) -> Any:
    start, stop = u64(pile.starts[cell]), u64(pile.starts[cell + u64(1)])
    count = start + under_in_window(pile.keys, start, key + 1)
    while start + u64(WINDOW) < stop:
        start += u64(WINDOW)
        count += under_in_window(pile.keys, start, key + 1)
    return i64(count)


def _add_precisions(sums: Any, part: int, space: Table, piece: Any, tied: bool) -> None:
    ((_, begin), (last, end)), total = piece, 0.0
    pos, neg = sums.above[part, 0], sums.above[part, 1]
    for i in range(0 if tied else end - begin):
        tp = pos + _at_most(space.piles[1], space.cells[i], space.keys[i])
        total += tp / (tp + neg + _at_most(space.piles[0], space.cells[i], space.keys[i]))
    if tied and end > begin:
        total = (end - begin) * ((pos + end) / (pos + end + neg + last))
    sums.totals[part] += total


@by_type
def _add_piece(sums: Any, part: Any, space: Any, piece: Any, tied: Any) -> Callable[..., Any]:
    """Add the rows between the two cuts of `piece`. They are in cells, unless all are `tied`."""
    adders = {Ranks: _add_ranks, WeightedRanks: _add_weighted_ranks, Precisions: _add_precisions}
    return adders[sums.instance_class]


@by_type
def _weigh(sums: Any, part: Any, side: Any, weights: Any) -> Callable[..., Any]:
    def weigh(sums: Any, part: int, side: int, weights: Out) -> None:
        sums.scales[part, side] = _rescale(weights)

    return weigh if sums.instance_class is WeightedRanks else lambda sums, part, side, weights: None


@kernel
def sum_parts(
    dealt: Dealt, parts: In, first_class: In, both: bool, space: Table, sums: Any
) -> None:
    """Add to `sums` for each of `parts`, whose rows were dealt by class.

    `first_class` is 1 where a part's first pile is to have the negatives. The second pile is
    dealt only if the first is crowded, or the sums need `both`.
    """
    cuts, limit, key = space.cuts, space.largest_crowd, space.keys.dtype.type
    least_key = key(-1 << (8 * space.keys.itemsize - 1))
    for part in parts:
        for side in range(2):
            pile = space.piles[side]
            cuts[0, side] = _collect(dealt, 2 * part + (first_class[part] ^ side), pile)
            _weigh(sums, part, side, pile.weights[: cuts[0, side]])
        waiting, starts = 0, (0, 0)
        while waiting >= 0:
            stops, low, high, crowd = (cuts[waiting, 0], cuts[waiting, 1]), key(0), least_key, 0
            for side in range(2):
                keys = space.piles[side].keys
                for i in range(u64(starts[side]), u64(stops[side])):
                    low, high = min(low, keys[i]), max(high, keys[i])
            rows = max(stops[0] - starts[0], (stops[1] - starts[1]) * both)
            shift, scale, n_cells = even_cells(u64(high - low), rows // 2 + LEAST_CELLS)
            for side in range(2 if low < high else 0):
                pile, first, last = space.piles[side], starts[side], stops[side]
                fill_cells(pile.keys[first:last], low, shift, scale, space.cells)
                if side == 0 or both or crowd > limit:
                    crowd = max(crowd, i64(_deal(pile, first, last, n_cells, space)))
            if crowd <= limit:
                _add_piece(sums, part, space, (starts, stops), low >= high)
                waiting, starts = waiting - 1, stops
            else:
                waiting = _cut_around_crowds(space, i64(n_cells), both, waiting)

"""The pairs between a class and each of its rivals, in the class's own column of scores.

Only that class is sorted. The other rows find their ranks in it through a tree with WINDOW keys in
each node. Even cells over the scores skip the top of the tree, or all of it if no cell is crowded.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from .intrinsics import WINDOW, WINDOW_BITS, under_in_window, viewed
from .jit import In, Out, i64, inlined, kernel, u64
from .keys import LARGEST_KEY, key_in, key_of
from .ranges import BLOCK
from .sort import Desk, sort_rows

CELLS_PER_ROW = 3
MOST_LEVELS = 16


class Tree(NamedTuple):
    keys: Out  # sorted, and then level upon level with the last key of each node below
    starts: Out  # of the levels
    ties: Out  # how often each sorted key occurs from there on
    before: Out  # how many keys lie in earlier cells


def tree_space(rows: int) -> Tree:
    keys = np.empty(rows + rows // (WINDOW - 1) + MOST_LEVELS * WINDOW, np.int64)
    ties, before = np.empty(rows + 1, np.uint32), np.empty(CELLS_PER_ROW * rows + 3, np.uint32)
    return Tree(keys, np.empty(MOST_LEVELS, np.uint64), ties, before)


@inlined
def _cell(score: Any, low: float, high: float, scale: float) -> Any:
    return np.uint32(np.int32((high - min(max(float(score), low), high)) * scale))


@inlined
def _fill_cells(scores: In, before: Out) -> tuple[float, float, float, int]:
    """Returns what `_cell` takes, and the most scores in a cell."""
    low, high, n_cells = math.inf, -math.inf, CELLS_PER_ROW * len(scores)
    for i in range(len(scores)):
        low, high = min(low, float(scores[i])), max(high, float(scores[i]))
    scale = n_cells / (high - low)
    if not 0 < scale < math.inf:
        low = high = scale = 0.0
    for cell in range(n_cells + 3):
        before[cell] = 0
    for i in range(len(scores)):
        before[_cell(scores[i], low, high, scale) + u64(1)] += 1
    crowd, total = 0, 0
    for cell in range(n_cells + 3):
        crowd, total = max(crowd, i64(before[cell])), total + before[cell]
        before[cell] = total
    return low, high, scale, crowd


@inlined
def _grow(words: In, below_zero: int, crowd: int, tree: Tree) -> int:
    """Build on what `sort_rows` gives, up to the level where a window spans a crowd. Returns that."""
    keys, ties, size = tree.keys, tree.ties, len(words)
    for i in range(size):
        keys[i] = key_in(words[i], i < below_zero, words)
    keys[size], ties[size], run = LARGEST_KEY, 0, 0
    for i in range(size - 1, -1, -1):
        ties[i] = run = (run & -i64(keys[i] == keys[i + 1])) + 1
    start, level, reach = 0, 0, WINDOW
    while True:
        tree.starts[level], stop = start, start + size + WINDOW
        for i in range(start + size, stop):
            keys[i] = LARGEST_KEY
        if reach >= crowd:
            return level
        for node in range(size // WINDOW):
            keys[stop + node] = keys[start + node * WINDOW + WINDOW - 1]
        start, size, level, reach = stop, size // WINDOW, level + 1, reach * WINDOW


@inlined
def _sum_ranks(keys: In, cells: Out, tree: Tree, top: int) -> Any:
    """Twice the tree's keys under each of `keys`, plus those equal."""
    places, total = cells, u64(0)
    for i in range(len(keys)):
        places[i] = tree.before[cells[i]] >> np.uint32(WINDOW_BITS * top)
    for level in range(top, 0, -1):
        start = tree.starts[level]
        for i in range(len(keys)):
            place = u64(places[i])
            places[i] = (place + under_in_window(tree.keys, start + place, keys[i])) * u64(WINDOW)
    for i in range(len(keys)):
        place = u64(places[i]) + under_in_window(tree.keys, u64(places[i]), keys[i])
        total += place + place + (u64(tree.ties[place]) & -u64(tree.keys[place] == keys[i]))
    return i64(total)


@kernel
def count_rival_wins(
    columns: In,
    first_class: int,
    rows: In,
    bounds: In,
    scores: Out,
    words: Out,
    desk: Desk,
    tree: Tree,
    keys: Out,
    cells: Out,
    wins: Out,
) -> None:
    """Add to wins[a, b] twice the Mann-Whitney U of class a against class b, in a's column.

    `rows` lists the rows class by class, between `bounds`. `keys` and `cells` hold a block.
    """
    for own in range(first_class, first_class + len(columns)):
        column, members = columns[own - first_class], rows[bounds[own] : bounds[own + 1]]
        size, any_labels = len(members), viewed(tree.keys, np.uint8)
        for i in range(size):
            scores[i] = column[members[i]]
        low, high, scale, crowd = _fill_cells(scores[:size], tree.before)
        middle = sort_rows(scores[:size], any_labels, keys[:0], words[:size], keys[:0], desk)
        top = _grow(words[:size], middle, crowd, tree)
        for rival in range(len(bounds) - 1):
            for first in range(bounds[rival], 0 if rival == own else bounds[rival + 1], BLOCK):
                others = rows[first : min(first + BLOCK, bounds[rival + 1])]
                for i in range(len(others)):
                    scores[i] = column[others[i]]
                for i in range(len(others)):
                    keys[i], cells[i] = key_of(scores[i]), _cell(scores[i], low, high, scale)
                wins[own, rival] += _sum_ranks(keys[: len(others)], cells, tree, top)

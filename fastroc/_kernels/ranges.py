"""Splitting rows by score range into parts that threads can sort apart.

Each chunk of rows is dealt within its own stretch of the output, so the writes stay in the
cache. A part is then the pieces that the chunks hold of it.
"""

from typing import Any, NamedTuple

import numpy as np

from .intrinsics import fetch_to_write
from .jit import In, Out, helper, i64, inlined, kernel, u64
from .keys import key_of, word_of
from .sort import Desk, copy, sort_rows, sort_words
from .sweep import count_wins

BLOCK = 512


class Grid(NamedTuple):
    """Even cells over the keys from `low` to `high`, with the gap of (-floor, floor) cut out.

    Floats of both signs leave that gap, and it would otherwise take nearly all the cells.
    """

    floor: int
    low: int
    high: int
    shift: int


class Ranges(NamedTuple):
    """Part p holds the keys from edges[p - 1] up to, but not including, edges[p]."""

    edges: In
    padded: In  # the edges and then the largest key, so that a search may overshoot
    grid: Grid
    first_edge: In  # for each cell, the number of edges at or before its first key
    first_step: int  # where a binary search among the edges of one cell starts
    sparse: bool = False  # most scores lie in cells with no edge, so only the others are searched


@inlined
def _cell(key: int, grid: Grid) -> Any:
    closed = key - min(max(key, -grid.floor), grid.floor)
    closed = min(closed, (key >> 63) | (2**63 - 1))  # a key under zero stays under it
    return u64(min(max(closed, grid.low), grid.high) - grid.low) >> u64(grid.shift)


@kernel
def index_edges(edges: In, grid: Grid, first_edge: Out) -> int:
    """Fill `first_edge`, which has zeros, and return the most edges that lie inside one cell."""
    most, run, previous = 0, 0, u64(0)
    for edge in edges:
        cell = _cell(edge, grid)
        if edge > -(2**63) and _cell(edge - 1, grid) != cell:
            first_edge[cell] += 1
            continue
        run = run + 1 if cell == previous else 1
        most, previous = max(most, run), cell
        first_edge[cell + u64(1)] += 1
    total = u64(0)
    for cell in range(len(first_edge)):
        total += first_edge[cell]
        first_edge[cell] = total
    return most


@kernel
def snap_edges(grid: Grid, edges: Out) -> None:
    """Lower each edge to the first key of its cell."""
    for i in range(len(edges)):
        cell = _cell(edges[i], grid)
        for bit in range(min(grid.shift, 62), -1, -1):
            if edges[i] >= -(2**63) + (1 << bit) and _cell(edges[i] - (1 << bit), grid) == cell:
                edges[i] -= 1 << bit


def block_space() -> Out:
    """Working space for `locate`: a block's keys, and then its rows that need a search."""
    return np.empty(2 * BLOCK, np.int64)


@inlined
def _advance(part: Any, step: Any, key: int, edges: In) -> Any:
    return u64(part) + (step & -u64(key >= edges[u64(part) + step - u64(1)]))


@helper
def locate(scores: In, ranges: Ranges, keys: Out, parts: Out) -> None:
    """The key and the part of each score. Short loops let many lookups be in flight at once."""
    n, edges, grid, first_edge = len(scores), ranges.padded, ranges.grid, ranges.first_edge
    for i in range(n):
        keys[i] = key_of(scores[i])
        parts[i] = _cell(keys[i], grid)
    unsure, count = keys[BLOCK:], u64(0)
    if ranges.sparse:
        for i in range(n):
            cell = u64(parts[i])
            first, last = first_edge[cell], first_edge[cell + u64(1)]
            parts[i], unsure[count] = first, i
            count += u64(first != last)
    else:
        for i in range(n):
            parts[i] = first_edge[parts[i]]
    step = u64(ranges.first_step)
    while step:
        for i in range(0 if ranges.sparse else n):
            parts[i] = _advance(parts[i], step, keys[i], edges)
        for j in range(count):
            row = u64(unsure[j])
            parts[row] = _advance(parts[row], step, keys[row], edges)
        step >>= u64(1)
    for i in range(n if ranges.first_step else 0):
        parts[i] = min(parts[i], u64(len(ranges.edges)))


@kernel
def deal_chunk(
    scores: In,
    positive: In,
    loads: In,
    ranges: Ranges,
    keys: Out,
    parts: Out,
    words: Out,
    moved: Out,
    ends: Out,
) -> None:
    """Group a chunk's words and loads by part. Part p comes to lie in ends[p]:ends[p + 1]."""
    n, cursors = len(scores), ends[1:]
    for start in range(0, n, BLOCK):
        stop = min(start + BLOCK, n)
        locate(scores[start:stop], ranges, keys, parts[start:])
        # The scatter would wait for each line, above all for one that another core holds.
        for line in range(start, stop, 64 // words.itemsize):
            fetch_to_write(words, line)
        for line in range(start, min(stop, len(loads)), 8):
            fetch_to_write(moved, line)
        for i in range(u64(start), u64(stop)):
            cursors[parts[i]] += 1
    filled = 0
    for part in range(len(cursors)):
        cursors[part], filled = filled, filled + cursors[part]
    for start in range(0, n, BLOCK):
        block, labels, own = scores[start : start + BLOCK], positive[start:], parts[start:]
        for i in range(len(block)):
            keys[i] = word_of(key_of(block[i]), labels[i])
        for i in range(len(block)):
            part = own[i]
            place = cursors[part]
            cursors[part] = place + 1
            words[place] = keys[i]
            if len(loads):
                moved[place] = loads[u64(start + i)]


class Dealt(NamedTuple):
    """The output of `deal_chunk` for all chunks."""

    words: In
    loads: In
    ends: In  # (chunks, parts + 1)
    chunk_rows: int


@kernel
def sort_parts(
    dealt: Dealt, parts: In, places: In, words: Out, loads: Out, space: Desk, counts: Out
) -> None:
    """Collect and sort each of `parts` at its place in `words`, and count its wins.

    Where `loads` has room but none were dealt, each word's load is its place in the deal.
    """
    for part in parts:
        start = filled = places[part]
        for chunk in range(len(dealt.ends)):
            ahead = min(chunk + 3, len(dealt.ends) - 1)
            piece = ahead * dealt.chunk_rows + dealt.ends[ahead, part]
            for line in range(
                0, min(dealt.ends[ahead, part + 1] - dealt.ends[ahead, part], 128), 8
            ):
                fetch_to_write(dealt.words, piece + line)
            first = chunk * dealt.chunk_rows + dealt.ends[chunk, part]
            last = chunk * dealt.chunk_rows + dealt.ends[chunk, part + 1]
            copy(dealt.words[first:last], words[filled:])
            copy(dealt.loads[first:last], loads[filled:])
            numbers = loads[filled : filled + (0 if len(dealt.loads) else last - first)]
            for i in range(len(numbers)):
                numbers[i] = first + i
            filled += last - first
        sort_words(words[start:filled], loads[start:filled], space, True)
        counts[part, 0], counts[part, 1], counts[part, 2] = count_wins(words[start:filled])


@kernel
def undeal_ranks(
    scores: In,
    positive: In,
    ranges: Ranges,
    keys: Out,
    parts: Out,
    cursors: Out,
    dealt: In,
    above: In,
    ranks: Out,
) -> None:
    """Put a chunk's `dealt` ranks back in row order, each with above[part, positive] added."""
    for start in range(0, len(scores), BLOCK):
        block, labels, own = scores[start : start + BLOCK], positive[start:], ranks[start:]
        locate(block, ranges, keys, parts)
        for i in range(len(block)):
            part = parts[i]
            place = cursors[part]
            cursors[part] = place + 1
            own[i] = dealt[place] + above[part, u64(labels[i])]


@kernel
def count_negatives(dealt: Dealt, part: int) -> int:
    """All that the area needs from a part of one score, which may be too large to copy."""
    negatives = 0
    for chunk in range(len(dealt.ends)):
        piece = dealt.words[chunk * dealt.chunk_rows :]
        for i in range(u64(dealt.ends[chunk, part]), u64(dealt.ends[chunk, part + 1])):
            negatives += i64(piece[i] & u64(1))
    return negatives


@kernel
def sort_whole(
    scores: In, positive: In, loads: In, words: Out, moved: Out, space: Desk, counts: Out
) -> Any:
    """Sort a small sample as two parts, split at zero. Returns the size of the first."""
    middle = sort_rows(scores, positive, loads, words, moved, space)
    counts[0, 0], counts[0, 1], counts[0, 2] = count_wins(words[:middle])
    counts[1, 0], counts[1, 1], counts[1, 2] = count_wins(words[middle:])
    return middle


@kernel
def sum_by_part(
    scores: In, positive: In, wanted: bool, ranges: Ranges, values: In, keys: Out, parts: Out
) -> int:
    """The sum, over the rows of the `wanted` class, of their parts' `values`."""
    total = 0
    for start in range(0, len(scores), BLOCK):
        block, labels = scores[start : start + BLOCK], positive[start : start + BLOCK]
        locate(block, ranges, keys, parts)
        for i in range(len(block)):
            total += i64(values[parts[i]]) & -i64(labels[i] == wanted)
    return total

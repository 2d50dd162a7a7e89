"""Splitting rows by score range into parts that threads can sort apart.

Each chunk of rows is dealt within its own stretch of the output, so the writes stay in the
cache. A part is then the pieces that the chunks hold of it.
"""

from typing import Any, NamedTuple

import numpy as np

from .intrinsics import fetch_to_read, fetch_to_write
from .jit import In, Out, helper, inlined, kernel, u64
from .keys import has_nan, key_of, word_of
from .sort import OCTAVE_BITS, Desk, copy, octaves, sort_rows, sort_words
from .sweep import count_wins

BLOCK = 512
AHEAD = 4
"""A part's next cache line is fetched this many rows before it is written."""


class Grid(NamedTuple):
    """Even cells over the keys from `low` to `high`, with the gap of (-floor, floor) cut out.

    Floats of both signs leave that gap, and it would otherwise take nearly all the cells.
    Saturated probabilities crowd toward 1 on every scale, so a `zoom` above 0 adds 2**zoom cells
    for each doubling of the distance from the key `peak`.
    """

    floor: int
    low: int
    high: int
    shift: int
    peak: int = 0
    zoom: int = 0


class Ranges(NamedTuple):
    """Part p holds the keys from edges[p - 1] up to, but not including, edges[p].

    With no search, an edge inside a cell acts as if it were at the start of the next.
    """

    edges: In
    padded: In  # the edges and then the largest key, so that a search may overshoot
    grid: Grid
    first_edge: In  # for each cell, the number of edges at or before its first key
    first_step: int  # where a binary search among the edges of one cell starts; 0 for none


@inlined
def _even_cell(key: int, grid: Grid) -> Any:
    closed = key - min(max(key, -grid.floor), grid.floor)
    closed = min(closed, (key >> 63) | (2**63 - 1))  # a key under zero stays under it
    return u64(min(max(closed, grid.low), grid.high) - grid.low) >> u64(grid.shift)


@inlined
def _zoomed_cells(key: int, grid: Grid) -> Any:
    distance = min(u64(max(key, grid.peak) - grid.peak), u64(2**62))
    return u64(octaves(distance + distance)) >> u64(OCTAVE_BITS - grid.zoom)


@inlined
def _cell(key: int, grid: Grid) -> Any:
    return _even_cell(key, grid) + (_zoomed_cells(key, grid) if grid.zoom else u64(0))


@kernel
def index_edges(edges: In, grid: Grid, first_edge: Out) -> tuple[int, bool]:
    """Fill `first_edge`, which has zeros, and return the most edges that lie inside one cell.

    Also whether one of those bounds a part of a single key, and so may not move.
    """
    most, run, previous, pinned = 0, 0, u64(0), False
    for i in range(len(edges)):
        edge = edges[i]
        cell = _cell(edge, grid)
        if edge > -(2**63) and _cell(edge - 1, grid) != cell:
            first_edge[cell] += 1
            continue
        run = run + 1 if cell == previous else 1
        most, previous = max(most, run), cell
        first_edge[cell + u64(1)] += 1
        pinned |= i > 0 and edges[i - 1] == edge - 1
        pinned |= edges[i + 1] - 1 == edge if i + 1 < len(edges) else edge == 2**63 - 1
    total = u64(0)
    for cell in range(len(first_edge)):
        total += first_edge[cell]
        first_edge[cell] = total
    return most, pinned


def block_space() -> Out:
    """Working space for a block's keys."""
    return np.empty(BLOCK, np.int64)


@helper
def locate(scores: In, ranges: Ranges, keys: Out, parts: Out) -> None:
    """The key and the part of each score. Short loops let many lookups be in flight at once."""
    n, edges, grid, first_edge = len(scores), ranges.padded, ranges.grid, ranges.first_edge
    for i in range(n):
        keys[i] = key_of(scores[i])
        parts[i] = _even_cell(keys[i], grid)
    for i in range(n if grid.zoom else 0):
        parts[i] += _zoomed_cells(keys[i], grid)
    for i in range(n):
        parts[i] = first_edge[parts[i]]
    step = u64(ranges.first_step)
    while step:
        for i in range(n):
            part = u64(parts[i])
            parts[i] = part + (step & -u64(keys[i] >= edges[part + step - u64(1)]))
        step >>= u64(1)
    for i in range(n if ranges.first_step else 0):
        parts[i] = min(parts[i], u64(len(ranges.edges)))


@kernel
def deal_chunk(
    scores: In,
    positive: In,
    loads: In,
    ranges: Ranges,
    by_class: bool,
    keys: Out,
    parts: Out,
    words: Out,
    moved: Out,
    ends: Out,
) -> bool:
    """Group a chunk's words and loads by part. False if a score is NaN.

    Part p comes to lie in ends[p]:ends[p + 1], and `parts` keeps each row's p. `by_class` doubles
    p, and adds 1 for negatives.
    """
    n, cursors = len(scores), ends[1:]
    for start in range(0, n, BLOCK):
        stop = min(start + BLOCK, n)
        block, labels, own = scores[start:stop], positive[start:], parts[start:]
        if has_nan(block):
            return False
        locate(block, ranges, keys, own)
        for i in range(len(block) if by_class else 0):
            own[i] += own[i] + np.uint32(not labels[i])
        # The scatter would wait for each line, above all for one that another core holds.
        for line in range(start, stop, 64 // words.itemsize):
            fetch_to_write(words, line)
        for line in range(start, min(stop, len(loads)), 8):
            fetch_to_write(moved, line)
        for line in range(stop, stop + BLOCK, 64 // scores.itemsize):
            fetch_to_read(scores, line)
        for i in range(len(block)):
            cursors[own[i]] += 1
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
            fetch_to_write(words, place + AHEAD)
            if len(loads):
                moved[place] = loads[u64(start + i)]
                fetch_to_write(moved, place + AHEAD)
    return True


class Dealt(NamedTuple):
    """The output of `deal_chunk` for all chunks."""

    words: In
    loads: In
    ends: In  # (chunks, parts + 1)
    chunk_rows: int


@inlined
def piece_of(dealt: Dealt, chunk: int, part: int) -> tuple[int, int]:
    """Where a chunk has a part's words. Those of a later chunk are fetched meanwhile."""
    ahead = min(chunk + 3, len(dealt.ends) - 1)
    later = ahead * dealt.chunk_rows + dealt.ends[ahead, part]
    for line in range(0, min(dealt.ends[ahead, part + 1] - dealt.ends[ahead, part], 128), 8):
        fetch_to_read(dealt.words, later + line)
    start = chunk * dealt.chunk_rows
    return start + dealt.ends[chunk, part], start + dealt.ends[chunk, part + 1]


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
            begin, end = piece_of(dealt, chunk, part)
            copy(dealt.words[begin:end], words[filled:])
            copy(dealt.loads[begin:end], loads[filled:])
            numbers = loads[filled : filled + (0 if len(dealt.loads) else end - begin)]
            for i in range(len(numbers)):
                numbers[i] = begin + i
            filled += end - begin
        sort_words(words[start:filled], loads[start:filled], space, True)
        counts[part, 0], counts[part, 1], counts[part, 2] = count_wins(words[start:filled])


@kernel
def undeal_ranks(parts: In, positive: In, cursors: Out, dealt: In, above: In, ranks: Out) -> None:
    """Put a chunk's `dealt` ranks back in row order, each with above[part, positive] added."""
    for i in range(len(parts)):
        part = parts[i]
        place = cursors[part]
        cursors[part] = place + 1
        ranks[i] = dealt[place] + above[part, u64(positive[i])]


@kernel
def sort_whole(
    scores: In, positive: In, loads: In, words: Out, moved: Out, space: Desk, counts: Out
) -> Any:
    """Sort a small sample as two parts, split at zero. Returns the size of the first."""
    middle = sort_rows(scores, positive, loads, words, moved, space)
    counts[0, 0], counts[0, 1], counts[0, 2] = count_wins(words[:middle])
    counts[1, 0], counts[1, 1], counts[1, 2] = count_wins(words[middle:])
    return middle

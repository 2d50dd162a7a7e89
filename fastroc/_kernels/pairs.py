"""The AUC's pairs, counted without sorting.

Only the rarer class is dealt into value cells. A row of the other class then beats every row in
earlier cells, and is compared with those of its own cell in one vector instruction.
"""

from typing import Any

import numpy as np

from .intrinsics import WINDOW, fetch_to_read, rank_in_window
from .jit import In, Out, i64, inlined, kernel, u64
from .keys import has_nan
from .ranges import BLOCK, Dealt, Ranges, locate, piece_of
from .sort import MOST_CELLS, bit_length

CROWDED = -1
LARGEST_CROWD = 64
"""Where a cell has more rows than this, sorting is quicker."""


@inlined
def _collect(dealt: Dealt, part: int, keys: Out) -> int:
    """Fill in the part's keys, made negative so that a zero comes after them. Returns how many."""
    filled, sign = 0, u64(1) << u64(8 * keys.itemsize - 1)
    for chunk in range(len(dealt.ends)):
        first, last = piece_of(dealt, chunk, part)
        words, own = dealt.words[first:last], keys[filled:]
        for i in range(len(words)):
            own[i] = u64(words[i]) >> u64(1) | sign
        filled += last - first
    return filled


@inlined
def _fetch_piece(dealt: Dealt, chunk: int, pile: int) -> None:
    """Ask for a chunk's words of two piles, so that they arrive while earlier ones are counted."""
    first, size = dealt.ends[chunk, pile], dealt.ends[chunk, pile + 2] - dealt.ends[chunk, pile]
    for line in range(0, min(i64(size), 512), 64 // dealt.words.itemsize):
        fetch_to_read(dealt.words, chunk * dealt.chunk_rows + first + line)


@inlined
def _find_cells(keys: In, low: Any, high: Any, shift: Any, scale: Any, cells: Out) -> None:
    for i in range(len(keys)):
        offset = np.uint32(u64(min(max(keys[i], low), high) - low) >> shift)
        cells[i] = np.uint32(offset * scale) >> np.uint32(16)


@kernel
def count_pairs(
    dealt: Dealt, parts: In, sizes: In, keys: Out, table: Out, cells: Out, starts: Out, wins: Out
) -> None:
    """Twice the Mann-Whitney U, or CROWDED, for each of `parts`, which all have both classes.

    The rows were dealt by class, and `sizes` has each part's positives and negatives.
    """
    for part in parts:
        rarer = i64(sizes[part, 1] < sizes[part, 0])
        few = keys[: _collect(dealt, 2 * part + rarer, keys)]
        low, high = few[0], few[0]
        for i in range(len(few)):
            low, high = min(low, few[i]), max(high, few[i])
        shift = u64(max(bit_length(high - low) - 16, 0))
        span = (u64(high - low) >> shift) + u64(1)
        n_cells = min(u64(min(len(few) // 2 + 8, MOST_CELLS)), span)
        scale = np.uint32((n_cells << u64(16)) // span)
        _find_cells(few, low, high, shift, scale, cells)

        for cell in range(n_cells + u64(1)):
            starts[cell] = 0
        for i in range(len(few)):
            starts[cells[i]] += 1
        crowd, filled = starts[0], u64(0)
        for cell in range(n_cells):
            crowd = max(crowd, starts[cell])
        if crowd > LARGEST_CROWD:
            wins[part] = CROWDED
            continue
        for cell in range(n_cells + u64(1)):
            filled += u64(starts[cell])
            starts[cell] = filled
        for i in range(len(few)):
            cell = cells[i]
            place = u64(starts[cell]) - u64(1)
            starts[cell], table[place] = place, few[i]
        for i in range(WINDOW):
            table[len(few) + i] = 0

        many = keys[: _collect(dealt, 2 * part + 1 - rarer, keys)]
        stops, total = starts[1:], u64(0)
        _find_cells(many, low, high, shift, scale, cells)
        step = -(-len(many) // len(dealt.ends))
        for chunk in range(len(dealt.ends)):
            _fetch_piece(dealt, chunk, min(2 * part + 2, dealt.ends.shape[1] - 3))
            for i in range(u64(chunk * step), u64(min(chunk * step + step, len(many)))):
                start, stop = u64(starts[cells[i]]), u64(stops[cells[i]])
                total += start + start + rank_in_window(table, start, many[i])
                while start + u64(WINDOW) < stop:
                    start += u64(WINDOW)
                    total += rank_in_window(table, start, many[i])
        wins[part] = 2 * len(few) * len(many) - i64(total) if rarer else i64(total)


@kernel
def sum_ranks(scores: In, ranges: Ranges, table: In, keys: Out, starts: Out) -> int:
    """Twice the keys of `table` under each score's, plus those equal; -1 if a score is NaN.

    The table is sorted and ends in WINDOW larger keys. A score's part is a place to start from.
    """
    total = u64(0)
    for first in range(0, len(scores), BLOCK):
        block = scores[first : first + BLOCK]
        if has_nan(block):
            return -1
        locate(block, ranges, keys, starts)
        for i in range(len(block)):
            start = u64(starts[i])
            total += start + start + rank_in_window(table, start, keys[i])
            while table[start + u64(WINDOW - 1)] <= keys[i]:
                start += u64(WINDOW)
                total += rank_in_window(table, start, keys[i])
    return i64(total)  # type: ignore[no-any-return]


@kernel
def count_in_order(scores: In, positive: In, rising: bool) -> tuple[int, int, int]:
    """Twice U and the class sizes of the rows that have labels; -1s unless all are in order."""
    in_order = True
    for i in range(len(scores) - 1):
        in_order &= scores[i] <= scores[i + 1] if rising else scores[i] >= scores[i + 1]
    if not in_order:
        return -1, -1, -1
    # A pair counts 2 if its positive comes first, and 1 if it ties.
    pos = tied_pos = tied_neg = total = 0
    for i in range(len(positive)):
        same, negative = -i64(scores[i] == scores[u64(max(i - 1, 0))]), i64(positive[i]) - 1
        tied_pos, tied_neg = tied_pos & same, tied_neg & same
        total += (2 * pos - tied_pos) & negative | tied_neg & ~negative
        pos, tied_pos, tied_neg = pos + 1 + negative, tied_pos + 1 + negative, tied_neg - negative
    neg = len(positive) - pos
    return 2 * pos * neg - total if rising else total, pos, neg

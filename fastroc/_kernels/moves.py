"""Moving rows and columns into the layouts that other kernels want."""

from typing import Any

import numpy as np

from .intrinsics import fetch_to_read, fetch_to_write
from .jit import In, Out, i64, inlined, kernel, u64


@inlined
def _pile(codes: In, positive: In, i: int) -> Any:
    """A row's code; or, with labels, twice that plus 1 for a positive."""
    return u64(codes[i]) + (u64(codes[i]) + u64(positive[i]) if len(positive) else u64(0))


@kernel
def count_piles(codes: In, positive: In, counts: Out) -> None:
    for i in range(len(codes)):
        counts[_pile(codes, positive, i)] += 1


@kernel
def group_rows(
    codes: In,
    positive: In,
    scores: In,
    weights: In,
    cursors: Out,
    moved_scores: Out,
    moved_weights: Out,
) -> None:
    """Move each row to the next free place of its code and class."""
    for i in range(len(codes)):
        fetch_to_write(moved_scores, cursors[_pile(codes, positive, min(i + 24, len(codes) - 1))])
        pile = _pile(codes, positive, i)
        place = u64(cursors[pile])
        cursors[pile], moved_scores[place] = place + u64(1), scores[i]
        if len(weights):
            moved_weights[place] = weights[i]


@kernel
def counts_to_cursors(counts: Out, bounds: Out) -> None:
    """Turn counts[task, pile] into the first place for those rows, and note where each pile ends."""
    filled = 0
    for pile in range(len(bounds) - 1):
        for task in range(len(counts)):
            counts[task, pile], filled = filled, filled + counts[task, pile]
        bounds[pile + 1] = filled


@kernel
def mark_odd_piles(bounds: In, marks: Out) -> None:
    """`marks` needs 32 spare places, because whole vectors are written."""
    for pile in range(len(bounds) - 1):
        for start in range(bounds[pile], bounds[pile + 1], 32):
            for i in range(u64(32)):
                marks[u64(start) + i] = pile & 1


@kernel
def transpose(matrix: In, first: int, rows: Out) -> None:
    """Fill `rows` with the matrix's columns from `first` on."""
    n, width = len(matrix), len(rows)
    for start in range(0, n, 8):
        for ahead in range(start + 8, min(start + 16, n)):
            for column in range(first, first + width, 8):
                fetch_to_read(matrix, ahead * matrix.shape[1] + column)
        if start + 8 <= n:
            for column in range(u64(width)):
                for i in range(u64(8)):
                    rows[column, u64(start) + i] = matrix[u64(start) + i, u64(first) + column]
        else:
            for column in range(width):
                for i in range(start, n):
                    rows[column, i] = matrix[i, first + column]


@kernel
def assign_slots(codes: In, cursors: Out, slots: Out) -> None:
    """Each row's place in a stable sort by code, from the first free place of each code."""
    for i in range(len(codes)):
        code = u64(codes[i])
        slots[i] = cursors[code]
        cursors[code] += 1


@kernel
def scatter(values: In, slots: In, out: Out) -> None:
    for i in range(len(values)):
        out[u64(slots[i])] = values[i]


@kernel
def list_counts(pos: In, neg: In, scores: In, listed: Out, weights: Out, positive: Out) -> Any:
    """Write a row for each count above zero. The outputs need a place for every count.

    Returns the positive rows, all rows, the total (NaN if a count is negative), and whether all
    counts are whole.
    """
    filled, n_pos, total, signed, whole = u64(0), 0, 0.0, False, True
    for side in range(2):
        counts, n_pos = neg if side else pos, i64(filled)
        for i in range(len(counts)):
            count = counts[i]
            listed[filled], weights[filled], positive[filled] = scores[i], count, side == 0
            filled, total = filled + u64(count > 0), total + count
            signed, whole = signed | (count < 0), whole & (count == np.floor(count))
    return n_pos, i64(filled), np.nan if signed else total, whole

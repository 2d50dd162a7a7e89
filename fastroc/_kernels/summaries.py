"""Summaries: all that an AUC and its variance need from a range of scores, in one row of floats.

A row's *gap* is the share of the other class above it, minus the mean of that share. With q as
its share of its own class, a class's *moments* are the sums of q², q² gap and q² gap².
"""

from typing import NamedTuple

import numpy as np

from .intrinsics import WINDOW, rank_in_window
from .jit import In, Out, helper, i64, inlined, kernel, summing, u64
from .keys import LARGEST_KEY, key_of
from .readings import area
from .sweep import Parts, differ, is_negative, tally_words

POS, NEG, AUC, N_POS, N_NEG, POS_MOMENTS, NEG_MOMENTS, WIDTH = 0, 1, 2, 3, 4, 5, 8, 11


class Slate(NamedTuple):
    """Working space for one curve."""

    tp: Out
    fp: Out
    pos_squares: Out
    neg_squares: Out


def slate(vertices: int) -> Slate:
    """Space for a curve with this many vertices after the origin."""
    return Slate(*np.zeros((4, vertices + 1)))


@helper
def square_shares(words: In, weights: In, pos: float, neg: float, at: int, space: Slate) -> None:
    """Sum the squared shares of each class at each distinct score, from slot `at` on."""
    slot, pos_sum, neg_sum = u64(at), 0.0, 0.0
    for i in range(len(words)):
        fresh = differ(words[i], words[max(i - 1, 0)])
        negative = float(is_negative(words[i]))
        square = (weights[i] / (negative * neg + (1 - negative) * pos)) ** 2
        slot += fresh
        pos_sum = pos_sum * (not fresh) + square * (1 - negative)
        neg_sum = neg_sum * (not fresh) + square * negative
        space.pos_squares[slot], space.neg_squares[slot] = pos_sum, neg_sum


@summing
def _moments(own: In, other: In, squares: In, mean: float, out: Out) -> None:
    unit = 1 / own[-1] ** 2 if own[-1] else 0.0
    twice_other = 2 * other[-1] if other[-1] else 1.0
    zeroth, first, second = 0.0, 0.0, 0.0
    for i in range(len(own) - 1):
        square = squares[i] if len(squares) else (own[i + 1] - own[i]) * unit
        gap = (other[i] + other[i + 1]) / twice_other - mean
        zeroth += square
        first += square * gap
        second += square * gap * gap
    out[0], out[1], out[2] = zeroth, first, second


@helper
def add_moments(tp: In, fp: In, pos_squares: In, neg_squares: In, row: Out) -> None:
    """Complete a row that has its AUC. Empty squares mean that the curve counts rows."""
    _moments(tp, fp, pos_squares, 1 - row[AUC], row[POS_MOMENTS:])
    _moments(fp, tp, neg_squares, row[AUC], row[NEG_MOMENTS:])


def pair_space(rows: int) -> Out:
    """Working space for `summarise_pairs` on up to this many rows."""
    return np.empty((2, rows + WINDOW), np.int64)


@inlined
def _rank_powers(keys: In, others: Out, n_others: int) -> tuple[int, int]:
    """The sum of the ranks of `keys` among the first of `others`, and of their squares."""
    n_windows, total, squares = (n_others + WINDOW - 1) // WINDOW, 0, 0
    for i in range(WINDOW):
        others[u64(n_others + i)] = LARGEST_KEY
    for key in keys:
        rank = 0 if key != LARGEST_KEY else n_others - n_windows * WINDOW
        for window in range(u64(n_windows)):
            rank += i64(rank_in_window(others, window * u64(WINDOW), key))
        total, squares = total + rank, squares + rank * rank
    return total, squares


@inlined
def summarise_pairs(scores: In, positive: In, moments: bool, keys: Out, row: Out) -> int:
    """The summary of a few unweighted rows, from all their pairs. Returns the positives."""
    m = 0
    for i in range(len(scores)):
        keys[0, u64(m)] = keys[1, u64(i - m)] = key_of(scores[i])
        m += positive[i]
    n = len(scores) - m
    wins, neg_squares = _rank_powers(keys[1][:n], keys[0], m)
    row[POS], row[NEG], row[AUC] = m, n, wins / max(2 * m * n, 1)
    if moments and m and n:
        losses, pos_squares = _rank_powers(keys[0][:m], keys[1], n)
        unit = 1 / (2.0 * m * n) ** 2
        row[POS_MOMENTS], row[POS_MOMENTS + 2] = 1 / m, (m * pos_squares - losses**2) * unit / m
        row[NEG_MOMENTS], row[NEG_MOMENTS + 2] = 1 / n, (n * neg_squares - wins**2) * unit / n
    return m


@kernel
def summarise_counts(tp: In, fp: In, auc: float, row: Out) -> None:
    row[POS], row[NEG], row[AUC], row[N_POS], row[N_NEG] = tp[-1], fp[-1], auc, tp[-1], fp[-1]
    add_moments(tp, fp, tp[:0], fp[:0], row)


@kernel
def summarise_parts(
    parts: Parts, first: int, last: int, with_moments: bool, space: Slate, table: Out
) -> None:
    """One row for each part in a run, but for its row counts."""
    for part in range(first, last):
        start, stop, row = parts.bounds[part], parts.bounds[part + 1], table[part]
        words, weights = parts.words[start:stop], parts.weights[start:stop]
        size = tally_words(words, weights, 0.0, 0.0, space.tp[1:], space.fp[1:])
        tp, fp = space.tp[: size + 1], space.fp[: size + 1]
        row[POS], row[NEG], row[AUC] = tp[-1], fp[-1], area(tp, fp)
        if with_moments:
            if len(weights):
                square_shares(words, weights, tp[-1], fp[-1], 0, space)
            kept = size if len(weights) else 0
            add_moments(tp, fp, space.pos_squares[:kept], space.neg_squares[:kept], row)


@helper
def _shift_moments(moments: In, own: float, other: float, offset: float, out: Out) -> None:
    """Add a range's moments, whose gaps become `offset + other * gap` in the whole."""
    zeroth, first, second = moments[0], other * moments[1], other * other * moments[2]
    out[0] += own * own * zeroth
    out[1] += own * own * (offset * zeroth + first)
    out[2] += own * own * (offset * (offset * zeroth + 2 * first) + second)


@kernel
def merge_summaries(table: In, tied: bool, out: Out) -> None:
    """Join ranges that run from the highest scores down, or, if `tied`, all hold one score."""
    for row in table:
        for column in (POS, NEG, N_POS, N_NEG):
            out[column] += row[column]
    pos_total, neg_total = max(out[POS], 5e-324), max(out[NEG], 5e-324)
    wins, losses, pos_above, neg_above = 0.0, 0.0, 0.0, 0.0
    for row in table:
        pos, neg = row[POS] / pos_total, row[NEG] / neg_total
        wins += neg * (pos_above + pos * row[AUC])
        losses += pos * (neg_above + neg * (1 - row[AUC]))
        pos_above, neg_above = pos_above + pos, neg_above + neg
    auc = out[AUC] = 0.5 if tied else wins / (wins + losses) if wins else 0.0
    pos_above, neg_above = 0.0, 0.0
    for row in table:
        pos, neg = row[POS] / pos_total, row[NEG] / neg_total
        pos_offset = 0.0 if tied else neg_above + neg * (1 - row[AUC]) - (1 - auc)
        neg_offset = 0.0 if tied else pos_above + pos * row[AUC] - auc
        _shift_moments(row[POS_MOMENTS:], pos, neg, pos_offset, out[POS_MOMENTS:])
        _shift_moments(row[NEG_MOMENTS:], neg, pos, neg_offset, out[NEG_MOMENTS:])
        pos_above, neg_above = pos_above + pos, neg_above + neg


@summing
def _squared_distance(a: In, b: In) -> float:
    total = 0.0
    for i in range(len(a)):
        total += (a[i] - b[i]) ** 2 if len(b) else a[i] ** 2
    return total


@kernel
def sum_squares(values: In, bounds: In, first: int, last: int, out: Out) -> None:
    """For each stratum, each model's sum of squares, and off the diagonal each difference's.

    Only the slots from `first` to `last` count. Differences are squared as they are: from
    covariances they would cancel for close models.
    """
    for stratum in range(len(bounds) - 1):
        end = min(bounds[stratum + 1], last)
        for start in range(max(bounds[stratum], first), end, 1024):
            stop = min(start + 1024, end)
            for a in range(len(values)):
                for b in range(a + 1):
                    other = values[b][start : stop if b < a else start]
                    out[stratum, a, b] += _squared_distance(values[a][start:stop], other)
                    out[stratum, b, a] = out[stratum, a, b]

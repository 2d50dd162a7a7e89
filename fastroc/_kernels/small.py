"""One small sample in one call.

`small_auc` and `small_curve_score` take unchecked input, and return -1 if it needs the checks.
Each kernel carves its working space from one array: allocations would cost as much as the work.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from .intrinsics import viewed
from .jit import In, Out, by_type, inlined, kernel, pasted
from .keys import has_nan
from .readings import area, average_precision
from .segments import tally_halves, wins_of_halves
from .sort import Desk, sort_rows
from .summaries import Slate
from .sweep import list_words

SPARE = 32
AUC_SPACE, TALLY_SPACE, CURVE_SPACE = 4, 6, 8
"""The 64-bit words of working space for each row, and for each of SPARE more."""


@by_type
def _word_type(scores: Any) -> Callable[..., Any]:
    word = np.uint32 if scores.dtype.bitwidth == 32 else np.uint64
    return lambda scores: word


@inlined
def _are_ordinary(weights: In) -> bool:
    ordinary = 0
    for i in range(len(weights)):
        ordinary += (weights[i] > 0) & (weights[i] < 1e200)
    return ordinary == len(weights)


@kernel
def check_weights(weights: In) -> bool:
    """Whether every weight is above zero, and too small for any sum to overflow."""
    return _are_ordinary(weights)


@kernel
def is_rankable(scores: In, positive: In) -> bool:
    """Whether there are both classes, and no NaN."""
    n_pos = 0
    for i in range(len(positive)):
        n_pos += positive[i]
    return 0 < n_pos < len(positive) and not has_nan(scores)


@pasted
def _sort(scores: In, positive: In, loads: In, moved: Out, spare: Out, space: Out) -> Any:
    """`sort_rows`, with the words at the start of `space`."""
    size, word = len(scores) + SPARE, _word_type(scores)
    padded, counters = (
        viewed(space[size : 2 * size], word),
        viewed(space[2 * size : 4 * size], np.uint32),
    )
    words = viewed(space, word)[: len(scores)]
    return sort_rows(scores, positive, loads, words, moved, Desk(padded, spare, counters))


@kernel
def small_auc(scores: In, positive: In, space: Out) -> Any:
    if has_nan(scores):
        return -1.0
    none, words = space[:0], viewed(space, _word_type(scores))[: len(scores)]
    middle = _sort(scores, positive, none, none, none, space)
    twice_wins, n_pos = wins_of_halves(words, middle)
    pairs = n_pos * (len(words) - n_pos)
    return twice_wins / (2 * pairs) if pairs else -1.0


@pasted
def _tally(scores: In, positive: In, weights: In, space: Out, tp: Out, fp: Out) -> Any:
    """Sort and tally. Returns the words under zero, the vertices among those, and all vertices."""
    size, words = len(scores) + SPARE, viewed(space, _word_type(scores))[: len(scores)]
    moved, spare = space[4 * size : 4 * size + len(weights)], space[5 * size : 6 * size]
    middle = _sort(scores, positive, viewed(weights, np.int64), moved, spare, space)
    tp[0] = fp[0] = 0
    split, total = tally_halves(words, viewed(moved, np.float64), middle, Slate(tp, fp, tp, fp))
    return middle, split + 1, total + 1


@kernel
def small_curve_score(scores: In, positive: In, weights: In, precision: bool, space: Out) -> Any:
    """The AUC, or the average precision. Empty `weights` mean that every weight is 1."""
    if has_nan(scores) or not _are_ordinary(weights):
        return -1.0
    size, totals = len(scores) + SPARE, viewed(space, np.float64)
    tp, fp = totals[TALLY_SPACE * size :], totals[(TALLY_SPACE + 1) * size :]
    size = _tally(scores, positive, weights, space, tp, fp)[2]
    tp, fp = tp[:size], fp[:size]
    if tp[-1] == 0 or fp[-1] == 0:
        return -1.0
    return average_precision(tp, fp) if precision else area(tp, fp)


@kernel
def small_tally(scores: In, positive: In, weights: In, space: Out, levels: Out, totals: Out) -> Any:
    """Write the scores, and tp and fp, from the origin on. Returns the number of vertices."""
    middle, split, size = _tally(scores, positive, weights, space, totals[0], totals[1])
    words, levels[0] = viewed(space, _word_type(scores))[: len(scores)], 0
    list_words(words[:middle], True, levels[1:split])
    list_words(words[middle:], False, levels[split:size])
    return size


@kernel
def mark_ones(labels: In, positive: Out) -> bool:
    """Mark the labels that are 1. False unless all others are 0."""
    known = 0
    for i in range(len(labels)):
        positive[i] = labels[i] == 1
        known += (labels[i] == 1) | (labels[i] == 0)
    return known == len(labels)

"""The route for clean arrays, which are checked as they are used.

At a hundred rows the input layer costs ten times the arithmetic, and at a million it costs a pass
over the scores. Whatever is not plainly right goes to that layer, which names the fault.
"""

import contextlib
from typing import Any

import numpy as np

from .._kernels import small
from .._kernels.small import AUC_SPACE, CURVE_SPACE, SPARE, mark_ones, small_auc
from .._kernels.summaries import AUC
from .._types import Array
from . import areas, ordering, threads
from .columns import summarise_columns
from .sample import NO_WEIGHTS, Sample

_BOOL, _FLOAT = np.dtype(bool), np.dtype(np.float64)
_SCORES = frozenset(map(np.dtype, (np.float64, np.float32, np.int64)))
_LABELS = _SCORES | frozenset(map(np.dtype, (bool, np.int32, np.int8, np.uint8)))


def _are_plain(labels: Any, scores: Any, weights: Any = None) -> bool:
    plain = (
        type(labels) is type(scores) is np.ndarray
        and scores.dtype in _SCORES
        and labels.dtype in _LABELS
        and labels.shape == scores.shape == (scores.size,)
    )
    if weights is None or not plain:
        return plain
    return type(weights) is np.ndarray and weights.dtype == _FLOAT and weights.shape == scores.shape


def _packed(values: Array) -> Array:
    return values if values.flags.carray else values.copy()


def _positives(labels: Array) -> Array | None:
    """None unless the labels are all 0 or 1."""
    if labels.dtype == _BOOL:
        return _packed(labels)
    positive = np.empty(len(labels), _BOOL)
    return positive if mark_ones(_packed(labels), positive) else None


def quick_sample(labels: Any, scores: Any, weights: Any) -> Sample | None:
    """The sample of unchecked input, if it is small and clean and has both classes."""
    if not _are_plain(labels, scores, weights) or len(scores) > ordering.WHOLE_ROWS:
        return None
    positive, scores = _positives(labels), _packed(scores)
    if positive is None or not small.is_rankable(scores, positive):
        return None
    if weights is not None and not small.check_weights(weights := _packed(weights)):
        return None
    return Sample(positive, scores, True, weights)


def _large_score(labels: Array, scores: Array, weights: Array | None, precision: bool) -> float:
    def is_clean(rows: slice) -> bool:
        weighed = weights is None or small.check_weights(_packed(weights[rows]))
        return weighed and (labels.dtype == _BOOL or _positives(labels[rows]) is not None)

    to_check = [] if weights is None and labels.dtype == _BOOL else threads.spans(len(scores))
    if all(threads.run(is_clean, to_check, -1)):
        sample = Sample(labels, scores, True, None if weights is None else _packed(weights))
        with contextlib.suppress(ordering.UnrankedError):
            score = areas.average_precision(sample) if precision else areas.auc(sample)
            return score if score > 0 or (score == 0 and not precision) else -1.0
    return -1.0


def quick_score(labels: Any, scores: Any, weights: Any, precision: bool) -> float:
    """The AUC or average precision of unchecked input; negative unless it is clean."""
    if not _are_plain(labels, scores, weights):
        return -1.0
    n = len(scores)
    if n > ordering.WHOLE_ROWS:
        return _large_score(labels, scores, weights, precision)
    if (positive := _positives(labels)) is None:
        return -1.0
    if weights is None and not precision:
        space = np.empty(AUC_SPACE * (n + SPARE), np.int64)
        return small_auc(_packed(scores), positive, space)  # type: ignore[no-any-return]
    loads = NO_WEIGHTS if weights is None else _packed(weights)
    space = np.empty(CURVE_SPACE * (n + SPARE), np.int64)
    return float(small.small_curve_score(_packed(scores), positive, loads, precision, space))


def quick_columns(labels: Any, scores: Any) -> Array | None:
    """The AUC of each column of unchecked input, if it is clean and has both classes."""
    if type(scores) is not np.ndarray or scores.ndim != 2 or scores.size == 0:
        return None
    if not _are_plain(labels, scores[:, 0]) or (positive := _positives(labels)) is None:
        return None
    if 0 < np.count_nonzero(positive) < len(positive):
        with contextlib.suppress(ordering.UnrankedError):
            return summarise_columns(scores, lambda _: positive, None, -1)[:, AUC].copy()
    return None

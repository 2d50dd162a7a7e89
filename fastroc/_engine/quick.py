"""The route for small, clean arrays. At a hundred rows the general route's Python costs ten times
the arithmetic."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._kernels.small import AUC_SPACE, CURVE_SPACE, SPARE, mark_ones, small_auc, small_curve_score
from .._types import Array
from . import ordering
from .sample import NO_WEIGHTS, Sample

_BOOL, _FLOAT = np.dtype(bool), np.dtype(np.float64)
_SCORES = frozenset(map(np.dtype, (np.float64, np.float32, np.int64)))
_LABELS = _SCORES | frozenset(map(np.dtype, (bool, np.int32, np.int8, np.uint8)))
_markers: dict[Any, Callable[..., Any]] = {}
_areas: dict[Any, Callable[..., float]] = {}
_curves: dict[Any, Callable[..., float]] = {}


def _as_kernels_take(labels: Any, scores: Any) -> tuple[Array, Array] | None:
    """The positives and the scores of small arrays whose labels are all 0 or 1."""
    if type(labels) is not np.ndarray or type(scores) is not np.ndarray:
        return None
    label_kind, n = labels.dtype, scores.size
    if n > ordering.WHOLE_ROWS or scores.dtype not in _SCORES or label_kind not in _LABELS:
        return None
    if not labels.shape == scores.shape == (n,):
        return None
    positive = labels if labels.flags.carray else labels.copy()
    if label_kind != _BOOL:
        labels, positive = positive, np.empty(n, _BOOL)
        if label_kind not in _markers:
            _markers[label_kind] = mark_ones.compiled_for(labels, positive)
        if not _markers[label_kind](labels, positive):
            return None
    return positive, scores if scores.flags.carray else scores.copy()


def quick_sample(labels: Any, scores: Any) -> Sample | None:
    """The sample of unchecked input, if it is small and clean and has both classes."""
    if (found := _as_kernels_take(labels, scores)) is None:
        return None
    positive, scores = found
    if not 0 < np.count_nonzero(positive) < len(positive) or np.count_nonzero(scores != scores):
        return None
    return Sample(positive, scores)


def quick_score(labels: Any, scores: Any, weights: Any, precision: bool) -> float:
    """The AUC or average precision of unchecked input; negative unless it is small and clean."""
    if (found := _as_kernels_take(labels, scores)) is None:
        return -1.0
    positive, scores = found
    kind, n = scores.dtype, len(scores)
    if weights is None and not precision:
        space = np.empty(AUC_SPACE * (n + SPARE), np.int64)
        if kind not in _areas:
            _areas[kind] = small_auc.compiled_for(scores, positive, space)
        return _areas[kind](scores, positive, space)
    if weights is None:
        weights = NO_WEIGHTS
    elif type(weights) is not np.ndarray or weights.dtype != _FLOAT or weights.shape != (n,):
        return -1.0
    elif not weights.flags.carray:
        weights = weights.copy()
    args = scores, positive, weights, precision, np.empty(CURVE_SPACE * (n + SPARE), np.int64)
    if kind not in _curves:
        _curves[kind] = small_curve_score.compiled_for(*args)
    return _curves[kind](*args)

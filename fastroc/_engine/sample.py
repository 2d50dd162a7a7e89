"""Checked input, as everything past the input layer sees it."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from .._types import Array

ALL = slice(None)
NO_WEIGHTS = np.empty(0)


@cache
def kernel_dtype(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The narrowest dtype that the kernels rank and that holds `dtype` exactly."""
    if dtype.kind == "f":
        return np.dtype(np.float32 if dtype.itemsize <= 4 else np.float64)
    if dtype.kind == "u" and dtype.itemsize >= 4:
        return np.dtype(f"u{dtype.itemsize}")
    return np.dtype(np.int32 if dtype.itemsize <= 4 else np.int64)


def for_kernels(values: Array, dtype: Any) -> Array:
    """`values` as a contiguous, aligned array of this dtype."""
    values = np.ascontiguousarray(values, dtype)
    return values if values.flags.aligned else values.copy()


def weights_at(weights: Array, places: Array) -> Array:
    """The weights at these places. No weights stay no weights."""
    return weights.take(places) if len(weights) else weights


@dataclass(slots=True)
class Sample:
    """Rows with no missing entry and no zero weight.

    `labels` and `scores` may be the caller's own arrays, with any stride. They are converted a
    chunk at a time, so that a large sample is never copied whole. Nothing changes a sample;
    freezing it would treble the cost of making one.
    """

    labels: Array
    scores: Array
    pos_label: Any = True
    weights: Array | None = None
    clusters: Array | None = None  # numbered from 0
    # Where no kernel can hold the scores, `scores` index these: numbers, or a tuple of categories.
    levels: Array | tuple[Any, ...] | None = None
    workers: int = -1

    def __len__(self) -> int:
        return len(self.scores)

    @property
    def score_dtype(self) -> np.dtype[Any]:
        return kernel_dtype(self.scores.dtype)

    @property
    def loads(self) -> Array:
        """The weights, or an empty array."""
        return NO_WEIGHTS if self.weights is None else self.weights

    def scores_at(self, rows: slice | Array = ALL) -> Array:
        return for_kernels(self.scores[rows], self.score_dtype)

    def positive_at(self, rows: slice | Array = ALL) -> Array:
        if self.pos_label is True and self.labels.dtype == bool:
            return np.ascontiguousarray(self.labels[rows])
        positive: Array = self.labels[rows] == self.pos_label
        return positive

    def take(self, rows: slice | Array) -> "Sample":
        weights, clusters = (
            None if own is None else own[rows] for own in (self.weights, self.clusters)
        )
        labels, scores = self.labels[rows], self.scores[rows]
        return Sample(labels, scores, self.pos_label, weights, clusters, self.levels, self.workers)

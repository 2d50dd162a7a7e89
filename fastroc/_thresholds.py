"""A tally's scores as the thresholds that users compare their own scores with."""

import bisect
import numbers
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from ._engine.sample import Sample
from ._inputs.columns import holds_large_values
from ._inputs.errors import plain
from ._types import Array


class Scale(NamedTuple):
    """The score at each vertex, in the sample's own dtype. Slot 0 is the origin's."""

    scores: Array
    categories: tuple[Any, ...] | None = None  # if given, `scores` index these

    def take(self, vertices: Array) -> "Scale":
        return Scale(self.scores[vertices], self.categories) if len(self.scores) else self

    def thresholds(self, vertices: Any = slice(None)) -> Array:
        """float64 where that holds every score exactly, else the scores as they are."""
        scores: Array = self.scores[vertices]
        if self.scores.dtype.kind in "fO":
            return scores.astype(float, copy=False) if scores.dtype.char in "efd" else scores
        if self.categories is not None:
            values: Array = np.fromiter(self.categories, object, len(self.categories))[scores]
        else:
            ends = self.scores[[min(1, len(self.scores) - 1), -1]]
            values = scores.astype(object if holds_large_values(ends) else float)
        is_slice = isinstance(vertices, slice)
        values[0 if is_slice else np.equal(vertices, 0)] = np.inf
        return values

    def threshold(self, vertex: int) -> Any:
        return plain(self.thresholds([vertex])[0]) if len(self.scores) else None

    def vertex_at(self, threshold: Any) -> int:
        """The last vertex whose score is `>= threshold`, compared as NumPy compares them."""
        if len(self.scores) == 0:
            raise ValueError("this curve was made from points without thresholds")
        if self.categories is not None and threshold != np.inf:
            if threshold not in self.categories:
                raise ValueError(f"threshold must be one of {self.categories}, not {threshold!r}")
            threshold = self.categories.index(threshold)
        if not isinstance(threshold, numbers.Real | Decimal | np.bool_):
            raise TypeError(f"threshold must be a number, not {threshold!r}")
        if threshold != threshold and self.scores[0] == self.scores[0]:
            raise ValueError("threshold is NaN")
        with np.errstate(over="ignore"):
            return bisect.bisect(self.scores, False, 1, key=lambda s: not s >= threshold) - 1


def scale_in(scores: Array, dtype: Any, levels: Array | tuple[Any, ...] | None) -> Scale:
    """The scale for a tally's scores, which it takes over, given the sample's dtype and levels."""
    if isinstance(levels, tuple):
        return Scale(scores, levels)
    scores = (
        scores.astype(dtype.newbyteorder("="), copy=False) if levels is None else levels[scores]
    )
    if scores.dtype.kind in "fO":
        # The origin's threshold is one that no score reaches.
        scores[0] = np.nan if scores[1] == np.inf else np.inf
    return Scale(scores)


def scale_of(scores: Array, sample: Sample) -> Scale:
    return scale_in(scores, sample.scores.dtype, sample.levels)

"""Cells: distinct falling scores with the weight of each class at each. Unlike tallies, they add."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .._kernels.distinct import merge_cells
from .._kernels.moves import list_counts
from .._types import Array
from . import tally
from .sample import ALL, Sample, for_kernels, kernel_dtype


class Cells(NamedTuple):
    scores: Array
    pos: Array
    neg: Array

    def cast(self, dtype: np.dtype[Any]) -> "Cells":
        return self._replace(scores=for_kernels(self.scores, kernel_dtype(dtype)))

    def plus(self, other: "Cells") -> "Cells":
        """The sum with cells of the same dtype."""
        if len(self.scores) == 0 or len(other.scores) == 0:
            return other if len(other.scores) else self
        room = len(self.scores) + len(other.scores)
        merged = Cells(np.empty(room, self.scores.dtype), np.empty(room), np.empty(room))
        size = merge_cells(*self, *other, *merged)
        return Cells(*(own[:size] if size > 0.9 * room else own[:size].copy() for own in merged))


NO_CELLS = Cells(np.empty(0), np.empty(0), np.empty(0))


def cells_between(found: tally.Tally, vertices: Array | slice = ALL) -> Cells:
    """A cell for each step between these vertices, which start at the origin."""
    scores, tp, fp = (own[vertices] for own in found)
    return Cells(scores[1:], tp[1:] - tp[:-1], fp[1:] - fp[:-1])


def cells_of(sample: Sample) -> Cells:
    return cells_between(tally.tally(sample))


def tally_of(runs: Sequence[Cells]) -> tally.Tally:
    """The tally of cells for falling score ranges."""
    return tally.from_cells(*map(np.concatenate, zip(*runs, strict=True)))


class Counted(NamedTuple):
    sample: Sample
    n_pos: int
    total: float  # NaN if a weight is negative
    whole: bool


def sample_of_counts(scores: Array, pos: Array, neg: Array) -> Counted:
    """A row for each weight above zero, for scores in any order."""
    room, bits = 2 * len(scores), f"u{scores.itemsize}"
    listed, weights, positive = np.empty(room, scores.dtype), np.empty(room), np.empty(room, bool)
    given = pos, neg, for_kernels(scores, scores.dtype).view(bits)
    n_pos, n, total, whole = list_counts(*given, listed.view(bits), weights, positive)
    return Counted(Sample(positive[:n], listed[:n], True, weights[:n]), n_pos, total, whole)

"""Batches and shards of one sample, which must agree on their labels and their kind of scores."""

from typing import Any, NamedTuple

import numpy as np

from .._engine.sample import Sample
from .._types import Array
from . import labels
from .columns import holds_large_values
from .errors import plain
from .rows import Rows
from .values import HEAVIEST_TOTAL, as_scores


class Profile(NamedTuple):
    """What some rows hold."""

    classes: tuple[Any, ...] = ()
    dtype: np.dtype[Any] | None = None  # that holds every score exactly
    large: bool = False  # whether a float would round an integer score
    categories: tuple[Any, ...] | None = None
    weighted: bool = False
    weight: float = 0.0

    def join(self, other: "Profile", first_rows: tuple[int, ...] | None = None) -> "Profile":
        """The profile of both. `first_rows` has the row where each class of `other` first appears."""
        if other.dtype is None or self.dtype is None:
            return self if other.dtype is None else other
        classes = list(self.classes)
        for i, label in enumerate(other.classes):
            classes += [] if label in classes else [label]
            if len(classes) > 2:
                if first_rows is None:
                    raise ValueError(
                        f"together these have three labels: {labels.describe(classes)}"
                    )
                raise labels.third_label(classes, first_rows[i])
        if self.categories != other.categories:
            raise ValueError(
                "y_score must have the same ordered categories in every batch, or in none"
            )
        dtype, large = np.promote_types(self.dtype, other.dtype), self.large or other.large
        if large and dtype.kind == "f":
            raise ValueError(
                f"y_score has {self.dtype} and {other.dtype} batches, and integers beyond 2**53 "
                "that no dtype can rank exactly with both"
            )
        if (weight := self.weight + other.weight) > HEAVIEST_TOTAL:
            raise ValueError(f"sample_weight adds up to more than {HEAVIEST_TOTAL:g}")
        weighted = self.weighted or other.weighted
        return Profile(tuple(classes), dtype, large, self.categories, weighted, weight)


class Shard(NamedTuple):
    """Checked rows whose positive label is not settled yet."""

    rows: Rows
    scores: Array
    first_rows: list[int]
    profile: Profile

    @property
    def places(self) -> tuple[int, ...]:
        """Where in the input each class first appears."""
        return tuple(map(self.rows.place_of, self.first_rows))

    def sample(self, pos_label: Any) -> Sample:
        rows = self.rows
        values, chosen = rows.positives(pos_label, list(self.profile.classes), self.first_rows)
        return Sample(values, self.scores, chosen, rows.weights, workers=rows.workers)


def read_shard(rows: Rows) -> Shard:
    if len(rows) == 0:
        return Shard(rows, np.empty(0), [], Profile())
    classes, first_rows = rows.classes()
    scores, levels = as_scores(rows.columns["y_score"], "y_score")
    if levels is not None and not isinstance(levels, tuple):
        raise TypeError(
            "in batches, y_score must be floats or integers of at most 64 bits, or categories"
        )
    large = scores.dtype.kind in "iu" and holds_large_values(scores)
    weight = len(rows) if rows.weights is None else float(rows.weights.sum())
    kind = scores.dtype.newbyteorder("="), large, levels, rows.weights is not None
    return Shard(rows, scores, first_rows, Profile(tuple(map(plain, classes)), *kind, weight))

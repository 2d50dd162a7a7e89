"""Columns that pair by position, with missing and zero-weight rows dealt with."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

from .._engine import threads
from .._engine.quick import quick_sample
from .._engine.sample import Sample
from .._types import Array, ArrayLike
from . import labels as label_checks
from . import options
from .columns import Column, as_column
from .errors import RowError
from .ids import number_ids
from .values import as_scores, as_weights


def _is_missing(item: Any) -> bool:
    if item is None or item is np.ma.masked:
        return True
    if isinstance(item, Decimal):
        return item.is_nan()
    unequal = item != item
    # pandas' NA compares as NA. Nested values are left for the type checks to name.
    return bool(unequal) if isinstance(unequal, bool | np.bool_) else unequal is item


def _missing_values(values: Array, workers: int) -> Array | None:
    kind = values.dtype.kind
    if kind == "f" and values.size <= label_checks.SCAN_ROWS // 16:
        missing = np.isnan(values)
        return missing if np.count_nonzero(missing) else None
    if kind == "f":
        whole = values.T if values.ndim == 2 and values.flags.f_contiguous else values
        chunks = threads.spans(
            len(whole), max(label_checks.SCAN_ROWS * len(whole) // whole.size, 1)
        )
        lowest = threads.run(lambda chunk: np.minimum.reduce(whole[chunk], None), chunks, workers)
        return np.isnan(values) if any(low != low for low in lowest) else None
    if kind in "mM":
        return np.isnat(values)
    if kind == "O" and not set(map(type, values.flat)) <= {str, int, bool}:
        return np.fromiter(map(_is_missing, values.flat), bool, values.size).reshape(values.shape)
    return None


def missing_entries(column: Column, workers: int = 1) -> Array | None:
    """Which entries are NaN, None, NA, null or masked; None if none is."""
    if column.categories is None:
        missing = _missing_values(column.values, workers)
    elif (missing := _missing_values(column.categories, workers)) is not None:
        missing = missing[column.values]
    if column.missing is not None:
        missing = column.missing if missing is None else missing | column.missing
    return missing if missing is not None and missing.any() else None


def require_equal_lengths(columns: Mapping[str, Column]) -> int:
    (first, n), *others = [(name, len(column.values)) for name, column in columns.items()]
    for name, length in others:
        if length != n:
            raise ValueError(f"{first} and {name} have unequal lengths: {n} and {length} rows")
    return n


def complete_rows(
    columns: Mapping[str, Column], nan_policy: str | None, workers: int = 1
) -> Array | None:
    """The rows to keep, or None for all. A `nan_policy` of None raises without offering to omit."""
    found = {name: missing_entries(column, workers) for name, column in columns.items()}
    masks = {name: m.reshape(len(m), -1).any(axis=1) for name, m in found.items() if m is not None}
    if not masks:
        return None
    if nan_policy == "omit":
        return np.flatnonzero(~np.logical_or.reduce(list(masks.values())))
    name = min(masks, key=lambda name: int(masks[name].argmax()))
    advice = 'pass nan_policy="omit" to leave such rows out' if nan_policy else ""
    problem = "a missing value (NaN, None, NA, null or masked)"
    raise RowError(name, problem, int(masks[name].argmax()), advice)


@dataclass(frozen=True)
class Rows:
    """Columns by argument name, without missing entries or zero weights."""

    columns: dict[str, Column]
    weights: Array | None
    kept: Array | None  # each row's place in the input, if any was left out
    workers: int

    def __len__(self) -> int:
        return len(self.columns["y_true"].values)

    def take(self, rows: Array) -> "Rows":
        return Rows(
            {name: column.take(rows) for name, column in self.columns.items()},
            None if self.weights is None else self.weights[rows],
            rows if self.kept is None else self.kept[rows],
            self.workers,
        )

    def place_of(self, row: int) -> int:
        return row if self.kept is None else int(self.kept[row])

    def classes(self, *, allow_more: bool = False) -> tuple[list[Any], list[int]]:
        """The labels, at most two or the first three, and the rows where they first appear."""
        labels = self.columns["y_true"]
        rows = label_checks.first_rows(labels.values, self.workers)
        classes = [label_checks.label_at(labels, row) for row in rows]
        if len(rows) > 2 and not allow_more:
            raise label_checks.third_label(classes, self.place_of(rows[2]))
        return classes, rows

    def positives(self, pos_label: Any, classes: list[Any], rows: list[int]) -> tuple[Array, Any]:
        """Labels and the value among them that marks a positive, as a `Sample` takes them."""
        values = self.columns["y_true"].values
        if pos_label not in classes:
            return np.zeros(len(values), bool), True
        row = rows[classes.index(pos_label)]
        if values.dtype == bool:
            return values, bool(values[row])
        if values.dtype.kind in "iuf":
            return values, values[row]
        return values == values[row : row + 1], True

    def two_classes(self, pos_label: Any) -> tuple[Array, Any]:
        """`positives` for calls that need both classes."""
        classes, rows = self.classes()
        label_checks.require_both(classes)
        return self.positives(label_checks.positive_label(classes, pos_label), classes, rows)

    def clusters(self) -> Array | None:
        column = self.columns.get("cluster")
        if column is None:
            return None
        codes, ids = number_ids(column.values, "cluster")
        if len(ids) < 2:
            raise ValueError("cluster has only one id; at least two clusters are needed")
        return codes

    def sample(
        self, positives: tuple[Array, Any], name: str = "y_score", clusters: Array | None = None
    ) -> Sample:
        scores, levels = as_scores(self.columns[name], name)
        return Sample(
            positives[0], scores, positives[1], self.weights, clusters, levels, self.workers
        )


def read_rows(
    columns: Mapping[str, Column],
    *,
    sample_weight: ArrayLike = None,
    cluster: ArrayLike = None,
    nan_policy: str | None = "raise",
    workers: int | None = None,
    allow_empty: bool = False,
) -> Rows:
    """Check columns against each other. The labels are under "y_true"."""
    if nan_policy is not None:
        options.choice("nan_policy", nan_policy, ("raise", "omit"))
    columns = dict(columns)
    for name, value in (("sample_weight", sample_weight), ("cluster", cluster)):
        if value is not None:
            columns[name] = as_column(value, name)
    n = require_equal_lengths(columns)
    rows = Rows(columns, None, None, options.workers(workers))
    complete = complete_rows(columns, nan_policy, rows.workers)
    if complete is not None:
        rows = rows.take(complete)
    if sample_weight is not None:
        try:
            weights, has_zeros = as_weights(rows.columns.pop("sample_weight"), "sample_weight")
        except RowError as error:
            raise error.move(rows.place_of(error.row)) from None
        rows = Rows(rows.columns, weights, rows.kept, rows.workers)
        if has_zeros:
            rows = rows.take(np.flatnonzero(weights))
    if len(rows) == 0 and not allow_empty:
        cause = "are empty" if n == 0 else "have only rows that are missing or of zero weight"
        raise ValueError(f"there are no rows: {' and '.join(list(columns)[:2])} {cause}")
    return rows


def read_pair(y_true: ArrayLike, y_score: ArrayLike, **how: Any) -> Rows:
    columns = {"y_true": as_column(y_true, "y_true"), "y_score": as_column(y_score, "y_score")}
    return read_rows(columns, **how)


def read_sample(
    y_true: ArrayLike,
    y_score: ArrayLike,
    pos_label: Any,
    *,
    sample_weight: ArrayLike = None,
    cluster: ArrayLike = None,
    nan_policy: str = "raise",
    workers: int | None = None,
) -> Sample:
    """A checked sample with both classes."""
    plain = pos_label is cluster is workers is None and nan_policy == "raise"
    if plain and (quick := quick_sample(y_true, y_score, sample_weight)) is not None:
        return quick
    how = {"sample_weight": sample_weight, "cluster": cluster, "nan_policy": nan_policy}
    rows = read_pair(y_true, y_score, workers=workers, **how)
    return rows.sample(rows.two_classes(pos_label), clusters=rows.clusters())

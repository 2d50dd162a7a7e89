"""Which classes a column of labels holds, and which of them is positive."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._engine import threads
from .._types import Array
from .columns import Column
from .errors import RowError, plain

SCAN_ROWS = 4 * threads.CHUNK_ROWS


def _first_rows(labels: Array) -> list[int]:
    """The rows where the first three distinct labels first appear."""
    rows, known = [0], labels == labels[:1]
    for _ in range(2):
        row = int(known.argmin())
        if known[row]:
            break
        rows.append(row)
        if len(rows) == 2:
            known |= labels == labels[row : row + 1]
    return rows


def first_rows(labels: Array, workers: int) -> list[int]:
    """The rows where up to three distinct labels first appear."""
    if len(labels) and labels.dtype == bool:
        other = int(labels.argmin() if labels[0] else labels.argmax())
        return [0, other] if other else [0]
    if len(labels) <= SCAN_ROWS:
        return _first_rows(labels) if len(labels) else []
    chunks = threads.spans(len(labels), SCAN_ROWS)
    found = threads.run(lambda chunk: _first_rows(labels[chunk]), chunks, workers)
    rows = [chunk.start + row for chunk, own in zip(chunks, found, strict=True) for row in own]
    return [rows[i] for i in _first_rows(labels[rows])]


def label_at(column: Column, row: int) -> Any:
    value = column.values[row]
    return value if column.categories is None else column.categories[value]


def describe(classes: Sequence[Any]) -> str:
    return " and ".join(repr(plain(label)) for label in classes)


def third_label(classes: Sequence[Any], row: int) -> RowError:
    advice = f"only two classes are allowed, and {describe(classes[:2])} came first"
    return RowError("y_true", f"a third label, {describe(classes[2:3])},", row, advice)


def positive_label(classes: Sequence[Any], pos_label: Any) -> Any:
    """`pos_label`, or 1 where that goes without saying. With one class it may be absent."""
    if pos_label is None:
        others = [label for label in map(plain, classes) if label != 1]
        if others in ([], [0], [-1]):
            return 1
        raise ValueError(
            f"y_true holds {describe(classes)}, so pos_label must say which label is positive"
        )
    if np.ndim(pos_label) != 0:
        raise TypeError(f"pos_label must be a single label, not {pos_label!r}")
    if len(classes) == 2 and pos_label not in classes:
        raise ValueError(
            f"pos_label={plain(pos_label)!r} is absent from y_true, which holds {describe(classes)}"
        )
    return pos_label


def require_both(classes: Sequence[Any]) -> None:
    if len(classes) < 2:
        raise ValueError(
            f"y_true has only one class, {describe(classes)}; both positives and negatives are needed"
        )


def greater_label(classes: Sequence[Any]) -> Any:
    try:
        return max(classes)
    except TypeError:
        raise ValueError(f"y_true holds {describe(classes)}, so pos_label is needed") from None

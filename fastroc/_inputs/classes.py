"""Labels of more than two classes, matched to the columns of a score matrix."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._types import Array, ArrayLike
from .columns import as_column, named_columns
from .errors import RowError, plain
from .ids import number_column
from .labels import require_both
from .rows import Rows


def given_labels(labels: ArrayLike, n_columns: int) -> list[Any]:
    names: list[Any] = as_column(labels, "labels").decoded().tolist()
    if len(set(names)) < len(names):
        raise ValueError("labels must be unique")
    if len(names) != n_columns:
        raise ValueError(
            f"labels has {len(names)} entries, but there are {n_columns} score columns"
        )
    return names


def present_classes(rows: Rows) -> tuple[Array, list[Any], list[Any]]:
    """Each row's number, the label of each number, and those labels sorted by value."""
    codes, present, order = number_column(rows.columns["y_true"]._replace(ordered=False), "y_true")
    found = [plain(label) for label in present]
    return codes, found, [found[i] for i in order]


def column_codes(rows: Rows, codes: Array, found: list[Any], names: list[Any]) -> Array:
    """The score column of each row's class."""
    columns = {name: i for i, name in enumerate(names)}
    for code, label in enumerate(found):
        if label not in columns:
            row = rows.place_of(int(np.argmax(codes == code)))
            raise RowError("y_true", f"a label that is not in labels, {label!r},", row)
    small = np.int16 if len(names) < 2**15 else np.int64
    return np.array([columns[label] for label in found], small).take(codes)


def _column_names(matrix: Any) -> list[Any]:
    return [name for name, _ in named_columns(matrix) or ()]


def match_columns(
    rows: Rows, key: str, labels: ArrayLike, matrices: Sequence[Any]
) -> tuple[Array, list[Any]]:
    """The score column of each row's class, and the label of each column. Some may have no rows.

    The labels are, by preference: those given; a frame's column names; the sorted classes; or the
    column numbers, if the classes start at 0.
    """
    n_columns = rows.columns[key].values.shape[1]
    codes, found, names = present_classes(rows)
    require_both(found)
    headers = [own for own in map(_column_names, matrices) if set(found) <= set(own)]
    if any(own != headers[0] for own in headers):
        raise ValueError("the models' columns name the classes in different orders")
    if labels is not None:
        names = given_labels(labels, n_columns)
    elif headers:
        names = given_labels(headers[0], n_columns)
    elif len(names) < n_columns and 0 in found and set(found) <= set(range(n_columns)):
        names = list(range(n_columns))
    elif len(names) != n_columns:
        raise ValueError(
            f"y_true has {len(names)} classes, but there are {n_columns} score columns; "
            "pass labels, with the class of each column"
        )
    return column_codes(rows, codes, found, names), names

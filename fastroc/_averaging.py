"""Multi-class and multi-label scores, with scikit-learn's options and conventions."""

import sys
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from ._engine import classes
from ._engine.columns import summarise_columns
from ._inputs import options
from ._inputs.classes import column_codes, given_labels, present_classes
from ._inputs.columns import Column
from ._inputs.errors import RowError
from ._inputs.rows import Rows, read_rows
from ._inputs.values import as_floats, as_scores, real_numbers
from ._kernels.readings import AVERAGE_PRECISION
from ._kernels.summaries import AUC, N_NEG, N_POS, POS
from ._statistics import Statistic
from ._types import Array, ArrayLike

ONE_CLASS = "Only one class is present in y_true. ROC AUC score is not defined in that case."
NO_POSITIVES = "No positive class found in y_true, recall is set to one for all thresholds."


def warn_undefined(message: str, stacklevel: int = 3) -> None:
    """Warn in scikit-learn's category if it is loaded, so that filters written for it still work."""
    exceptions = sys.modules.get("sklearn.exceptions")
    category = getattr(exceptions, "UndefinedMetricWarning", UserWarning)
    warnings.warn(message, category, stacklevel=stacklevel)


def refuse_continuous(labels: Any) -> None:
    for label in labels:
        if isinstance(label, float | np.floating) and not float(label).is_integer():
            raise ValueError(
                f"y_true must hold class labels, not continuous values such as {label}"
            )


def _average(table: Array, statistic: Statistic, average: str | None, weights: Any = None) -> Any:
    """The mean of the summaries' values. One that has no weight may be undefined."""
    if average == "weighted":
        weights = table[:, POS]
        if not weights.any():
            return 0.0
    values = statistic.finish(table[:, AUC].copy())
    if statistic.kind == AVERAGE_PRECISION:
        if not table[:, N_POS].all():
            warn_undefined(NO_POSITIVES, 5)
    elif not (table[:, N_POS] * table[:, N_NEG]).all():
        warn_undefined(ONE_CLASS, 5)
    if average is None:
        return values
    if weights is not None:
        values, weights = np.where(weights > 0, values, 0), weights / weights.max()
    return float(np.average(values, weights=weights))


def _by_label(
    rows: Rows,
    indicator: Callable[[], Array],
    by_column: Callable[[], Array],
    statistic: Statistic,
    average: str | None,
) -> Any:
    """Average the summaries `by_column`, or those of the (n, k) `indicator` taken another way."""
    if average not in ("micro", "samples"):
        return _average(by_column(), statistic, average)
    scores, positive = as_scores(rows.columns["y_score"], "y_score")[0], indicator()
    reading = statistic.reading(rows.weights is not None)
    if average == "samples":
        table = summarise_columns(scores.T, positive.__getitem__, None, rows.workers, reading)
        return _average(table, statistic, average, rows.weights)
    weights = None if rows.weights is None else np.repeat(rows.weights, scores.shape[1])
    flat = scores.reshape(-1, 1)
    table = summarise_columns(flat, lambda _: positive.ravel(), weights, rows.workers, reading)
    return _average(table, statistic, average)


def multilabel_score(rows: Rows, statistic: Statistic, average: str | None) -> Any:
    truth = real_numbers(rows.columns["y_true"].decoded(), "y_true")
    scores = as_scores(rows.columns["y_score"], "y_score")[0]
    if truth.shape != scores.shape:
        raise ValueError(f"y_true has shape {truth.shape}, but y_score has shape {scores.shape}")
    positive = truth == 1
    if not any((positive | (truth == other)).all() for other in (0, -1)):
        row = int((~positive & (truth != 0)).any(axis=1).argmax())
        raise RowError("y_true", "a value other than 0 and 1", rows.place_of(row))
    reading = statistic.reading(rows.weights is not None)

    def by_column() -> Array:
        return summarise_columns(
            scores, positive.T.__getitem__, rows.weights, rows.workers, reading
        )

    return _by_label(rows, lambda: positive, by_column, statistic, average)


def class_codes(rows: Rows, labels: ArrayLike, y_true: Column) -> Array:
    """The score column of each row. `y_true` still has the rows that were left out."""
    scores = rows.columns["y_score"].values
    if scores.ndim != 2:
        raise ValueError(
            f"y_true has more than two classes, so y_score must have shape (n_samples, n_classes), "
            f"not {scores.shape}"
        )
    codes, found, names = present_classes(rows)
    refuse_continuous(found)
    if labels is not None:
        names = given_labels(labels, scores.shape[1])
        if names != sorted(names):
            raise ValueError("labels must be in sorted order")
    elif len(names) < scores.shape[1] and rows.kept is not None:
        # A class whose rows all have zero weight keeps its column.
        names = present_classes(read_rows({"y_true": y_true}, nan_policy="omit"))[2]
    if len(names) != scores.shape[1]:
        raise ValueError(
            f"y_true has {len(names)} classes, but y_score has {scores.shape[1]} columns"
        )
    return column_codes(rows, codes, found, names)


def multiclass_score(rows: Rows, codes: Array, statistic: Statistic, average: str | None) -> Any:
    scores = as_scores(rows.columns["y_score"], "y_score")[0]
    reading = statistic.reading(rows.weights is not None)
    return _by_label(
        rows,
        lambda: codes[:, None] == np.arange(scores.shape[1]),
        lambda: classes.one_vs_rest(codes, scores, rows.weights, rows.workers, reading),
        statistic,
        average,
    )


def _require_probabilities(rows: Rows) -> None:
    scores = rows.columns["y_score"].values
    if scores.dtype.char not in "fd":
        scores = as_floats(rows.columns["y_score"], "y_score")
    with np.errstate(invalid="ignore", over="ignore"):
        totals = np.einsum("ij->i", scores)
        close = np.abs(totals - 1) <= 1e-5 * np.minimum(np.abs(totals), 2) + 1e-8
    if not close.all():
        advice = (
            "multi-class scores must be probabilities that sum up to 1; multiclass_auc takes any"
        )
        row = int(close.argmin())
        raise RowError("y_score", f"a sum of {totals[row]:g}", rows.place_of(row), advice)


def multiclass_auc_score(
    rows: Rows, codes: Array, statistic: Statistic, multi_class: str, average: str | None
) -> Any:
    _require_probabilities(rows)
    if multi_class == "ovr":
        options.choice("average", average, ("micro", "macro", "weighted", None))
        return multiclass_score(rows, codes, statistic, average)
    options.choice("average", average, ("macro", "weighted"))
    if rows.weights is not None:
        raise ValueError(
            "sample_weight is not supported for multi_class='ovo'; multiclass_auc has it"
        )
    if codes.min() == codes.max():
        warn_undefined(ONE_CLASS, 4)
        return float("nan")
    scores = as_scores(rows.columns["y_score"], "y_score")[0]
    return classes.one_vs_one(codes, scores, average == "weighted", rows.workers)

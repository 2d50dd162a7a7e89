"""Drop-ins for `sklearn.metrics`: the same signatures, results and conventions.

They also accept infinite scores, and refuse negative weights and masked entries.
"""

import math
from typing import Any, Literal

import numpy as np

from . import _averaging, _statistics
from ._averaging import NO_POSITIVES, ONE_CLASS, refuse_continuous, warn_undefined
from ._engine import areas, tally
from ._engine.quick import quick_score
from ._engine.sample import Sample
from ._inputs import options
from ._inputs.columns import Column, as_array, as_column, one_dimensional, squeezed
from ._inputs.labels import greater_label, positive_label, third_label
from ._inputs.rows import Rows, read_pair, read_rows, require_equal_lengths
from ._inputs.values import as_floats
from ._kernels.readings import AREA, signed_area
from ._statistics import Statistic
from ._thresholds import Scale, scale_of
from ._types import Array, ArrayLike, NanPolicy

Average = Literal["micro", "macro", "samples", "weighted"] | None
_AVERAGES = ("micro", "macro", "samples", "weighted", None)


def _read_any_shape(value: ArrayLike, name: str) -> Array | Column:
    """A plain array where that says everything, as it does on the quickest route."""
    if type(value) is np.ndarray and value.dtype.kind != "U":
        return value
    column = as_array(value, name)
    return column.values if column.is_plain else column


def _marked(labels: Array | Column) -> Array | Column:
    """Labels of two texts as whether each is the greater. Others stay as they are."""
    if isinstance(labels, Column) and labels.missing is None and labels.categories is not None:
        names = labels.categories.tolist()
        if len(names) == 2 and type(names[0]) is type(names[1]) is str:
            return labels.values == int(names[1] > names[0])  # type: ignore[no-any-return]
    return labels


def _read_rows(y_true: Array | Column, y_score: Array | Column, **how: Any) -> tuple[Rows, Column]:
    """The rows, and the labels before any row was left out."""
    columns = {}
    for name, value in (("y_true", y_true), ("y_score", y_score)):
        columns[name] = squeezed(value if isinstance(value, Column) else as_array(value, name))
        if len(shape := columns[name].values.shape) > 2 or 0 in shape[1:]:
            raise ValueError(f"{name} must be a column or a matrix, not of shape {shape}")
    return read_rows(columns, **how), columns["y_true"]


def _two_class_sample(rows: Rows, pos_label: Any, classes: list[Any], first: list[int]) -> Sample:
    one_dimensional(rows.columns["y_score"], "y_score")
    return rows.sample(rows.positives(pos_label, classes, first))


def _read(sample: Sample, statistic: Statistic) -> float:
    _, tp, fp = tally.tally(sample, with_scores=False)
    reading = statistic.reading(sample.weights is not None)
    return float(statistic.finish(tally.read(reading, tp, fp))[0])


def roc_auc_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: Average = "macro",
    sample_weight: ArrayLike = None,
    max_fpr: float | None = None,
    multi_class: Literal["raise", "ovr", "ovo"] = "raise",
    labels: ArrayLike = None,
    pos_label: Any = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> Any:
    """The area under the ROC curve, for two classes, many classes or many labels.

    Of two labels the greater is positive, unless `pos_label` says otherwise. With only one class
    the result is NaN, with a warning. `max_fpr` gives McClish's standardized partial area.

    >>> roc_auc_score([0, 0, 1, 1], [1, 3, 2, 4])
    0.75
    """
    marked = y_true
    if not (type(y_true) is type(y_score) is np.ndarray and y_true.dtype.kind != "U"):
        y_true, y_score = _read_any_shape(y_true, "y_true"), _read_any_shape(y_score, "y_score")
        marked = _marked(y_true)
    if (
        max_fpr is labels is pos_label is workers is None
        and (average, multi_class, nan_policy) == ("macro", "raise", "raise")
        and (area := quick_score(marked, y_score, sample_weight, False)) >= 0
    ):
        return area
    options.choice("average", average, _AVERAGES)
    options.choice("multi_class", multi_class, ("raise", "ovr", "ovo"))
    statistic = Statistic(AREA)
    if max_fpr is not None and options.number("max_fpr", max_fpr) != 1:
        if not 0 < max_fpr < 1:
            raise ValueError(f"max_fpr must be above 0 and at most 1, not {max_fpr}")
        statistic = _statistics.partial_auc((0, max_fpr), standardized=True)
    how = {"sample_weight": sample_weight, "nan_policy": nan_policy, "workers": workers}
    rows, all_labels = _read_rows(y_true, y_score, **how)
    scores = rows.columns["y_score"].values
    if all_labels.values.ndim == 1 and (scores.ndim == 1 or scores.shape[1] == 2):
        classes, first = rows.classes(allow_more=True)
        refuse_continuous(classes)
        if len(classes) == 3:
            error = third_label(classes, rows.place_of(first[2]))
            raise ValueError(f"{error}; for more, give multi_class and a score column for each")
        chosen = greater_label(classes) if pos_label is None else positive_label(classes, pos_label)
        sample = _two_class_sample(rows, chosen, classes, first)
        if len(classes) == 1:
            warn_undefined(ONE_CLASS)
            return math.nan
        return areas.auc(sample) if statistic.kind == AREA else _read(sample, statistic)
    if pos_label is not None:
        raise ValueError("pos_label applies only to two classes")
    if all_labels.values.ndim == 2:
        return _averaging.multilabel_score(rows, statistic, average)
    if statistic.kind != AREA:
        raise ValueError("max_fpr is not available for more than two classes")
    if multi_class == "raise":
        raise ValueError(
            "y_score has a column for each class: multi_class must be in ('ovo', 'ovr')"
        )
    if multi_class == "ovo" and average is None:
        raise NotImplementedError("average=None is not implemented for multi_class='ovo'")
    codes = _averaging.class_codes(rows, labels, all_labels)
    return _averaging.multiclass_auc_score(rows, codes, statistic, multi_class, average)


def average_precision_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: Average = "macro",
    pos_label: Any = 1,
    sample_weight: ArrayLike = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> Any:
    """The mean over the positives of the precision at their scores; 0 if there are none.

    >>> round(average_precision_score([0, 0, 1, 1], [1, 3, 2, 4]), 4)
    0.8333
    """
    y_true, y_score = _read_any_shape(y_true, "y_true"), _read_any_shape(y_score, "y_score")
    if (
        workers is None
        and (average, pos_label, nan_policy) == ("macro", 1, "raise")
        and (precision := quick_score(y_true, y_score, sample_weight, True)) >= 0
    ):
        return precision
    options.choice("average", average, _AVERAGES)
    how = {"sample_weight": sample_weight, "nan_policy": nan_policy, "workers": workers}
    rows, all_labels = _read_rows(y_true, y_score, **how)
    statistic = _statistics.average_precision()
    if all_labels.values.ndim == 1 and rows.columns["y_score"].values.shape[1:] <= (2,):
        classes, first = rows.classes()
        refuse_continuous(classes)
        chosen = positive_label(classes, pos_label)
        sample = _two_class_sample(rows, chosen, classes, first)
        if chosen not in classes:
            warn_undefined(NO_POSITIVES)
        return areas.average_precision(sample)
    if pos_label != 1:
        raise ValueError("pos_label is fixed to 1 for many classes or labels")
    if all_labels.values.ndim == 2:
        return _averaging.multilabel_score(rows, statistic, average)
    codes = _averaging.class_codes(rows, None, all_labels)
    return _averaging.multiclass_score(rows, codes, statistic, average)


def _sweep(
    y_true: ArrayLike, y_score: ArrayLike, pos_label: Any, **how: Any
) -> tuple[Scale, Array, Array, int]:
    """A tally and the number of labels, up to 3. With `pos_label`, all other labels are negative."""
    rows = read_pair(y_true, y_score, **how)
    classes, first = rows.classes(allow_more=pos_label is not None)
    refuse_continuous(classes)
    if len(classes) == 3:
        column = rows.columns["y_true"]
        refuse_continuous(np.unique(column.values) if column.values.dtype.kind == "f" else ())
        sample = rows.sample((column.decoded() == positive_label([], pos_label), True))
    else:
        chosen = positive_label(classes if pos_label is None else [], pos_label)
        sample = rows.sample(rows.positives(chosen, classes, first))
    scores, tp, fp = tally.tally(sample)
    scale = scale_of(scores, sample)
    if scale.scores.dtype.kind in "fO":
        scale.scores[0] = np.inf
    return scale, tp, fp, len(classes)


def _off_flat_runs(tp: Array) -> Array:
    kept = np.ones(len(tp), bool)
    kept[1:-1] = tp[2:] != tp[:-2]
    return np.flatnonzero(kept)


def _rate(counts: Array, label: str) -> Array:
    if counts[-1]:
        counts /= counts[-1]
        return counts
    rate = "true" if label == "positive" else "false"
    warn_undefined(f"No {label} samples in y_true, {rate} positive value should be meaningless", 4)
    return np.full(len(counts), np.nan)


def roc_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: Any = None,
    sample_weight: ArrayLike = None,
    drop_intermediate: bool = True,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> tuple[Array, Array, Array]:
    """FPR, TPR and falling thresholds, the first of which is infinite."""
    options.flag("drop_intermediate", drop_intermediate)
    how = {"sample_weight": sample_weight, "nan_policy": nan_policy, "workers": workers}
    scale, tp, fp, _ = _sweep(y_true, y_score, pos_label, **how)
    if drop_intermediate:
        kept = tally.bends(tp, fp)
        scale, tp, fp = scale.take(kept), tp.take(kept), fp.take(kept)
    return _rate(fp, "negative"), _rate(tp, "positive"), scale.thresholds()


def precision_recall_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: Any = None,
    sample_weight: ArrayLike = None,
    drop_intermediate: bool = False,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> tuple[Array, Array, Array]:
    """Precision, recall and rising thresholds. The last point, (1, 0), has no threshold."""
    options.flag("drop_intermediate", drop_intermediate)
    how = {"sample_weight": sample_weight, "nan_policy": nan_policy, "workers": workers}
    scale, tp, fp, _ = _sweep(y_true, y_score, pos_label, **how)
    if drop_intermediate:
        kept = np.append(0, _off_flat_runs(tp[1:]) + 1)
        scale, tp, fp = scale.take(kept), tp.take(kept), fp.take(kept)
    precision = np.add(tp, fp, out=fp)
    np.divide(tp[1:], precision[1:], out=precision[1:])
    precision[0] = 1
    if tp[-1]:
        tp /= tp[-1]
    else:
        warn_undefined(NO_POSITIVES)
        tp[1:] = 1
    thresholds = scale.scores if scale.categories is None else scale.thresholds()
    return precision[::-1], tp[::-1], thresholds[:0:-1]


def det_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    pos_label: Any = None,
    sample_weight: ArrayLike = None,
    drop_intermediate: bool = False,
    *,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> tuple[Array, Array, Array]:
    """FPR, FNR and rising thresholds, from the last point with no miss to the first with no alarm."""
    options.flag("drop_intermediate", drop_intermediate)
    how = {"sample_weight": sample_weight, "nan_policy": nan_policy, "workers": workers}
    scale, tp, fp, n_classes = _sweep(y_true, y_score, pos_label, **how)
    if n_classes != 2:
        found = "Only one class is" if n_classes == 1 else "More than two classes are"
        raise ValueError(f"{found} present in y_true, so the DET curve is not defined")
    if not tp[-1]:
        raise ValueError(f"pos_label={pos_label!r} is absent from y_true")
    if drop_intermediate:
        kept = _off_flat_runs(tp)
        scale, tp, fp = scale.take(kept), tp.take(kept), fp.take(kept)
    shown = slice(fp.searchsorted(0, "right") - 1, tp.searchsorted(tp[-1]) + 1)
    fpr, fnr = fp[shown], tp[shown]
    fpr /= fp[-1]
    total = tp[-1]
    np.subtract(total, fnr, out=fnr)
    fnr /= total
    return fpr[::-1], fnr[::-1], scale.thresholds()[shown][::-1]


def auc(x: ArrayLike, y: ArrayLike) -> float:
    """The trapezoid area under points whose x only rises or only falls."""
    columns = {"x": as_column(x, "x"), "y": as_column(y, "y")}
    if (n := require_equal_lengths(columns)) < 2:
        raise ValueError(f"At least 2 points are needed to compute an area, but x has {n}")
    for name, column in columns.items():
        if column.missing is not None:
            raise ValueError(f"{name} has a masked or null entry at row {column.missing.argmax()}")
    across, height = (as_floats(column, name) for name, column in columns.items())
    area, falls, rises = signed_area(across, height)
    if falls and rises:
        raise ValueError("x is neither increasing nor decreasing")
    return float(-area if falls else area)

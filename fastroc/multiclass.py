"""The AUC of more than two classes, with an interval."""

from typing import Any, Literal

import numpy as np

from . import _influence
from ._inputs.classes import match_columns
from ._inputs.columns import as_column, as_matrix
from ._inputs.rows import read_rows
from ._inputs.values import as_scores
from ._results import result
from ._types import Alternative, Array, ArrayLike, NanPolicy
from .estimates import Estimate, auc_estimate, checked_confidence, score_ends


@result
class MulticlassAUC(Estimate):
    """The mean AUC, and each class's own in the order of `labels`; NaN for a class with no rows."""

    labels: tuple[Any, ...] = ()
    per_class: Array = None  # type: ignore[assignment]
    per_class_low: Array = None  # type: ignore[assignment]
    per_class_high: Array = None  # type: ignore[assignment]


def multiclass_auc(
    y_true: ArrayLike,
    scores: ArrayLike,
    *,
    multi_class: Literal["ovr", "ovo"] = "ovr",
    average: Literal["macro", "weighted"] = "macro",
    labels: ArrayLike = None,
    confidence_level: float = 0.95,
    alternative: Alternative = "two-sided",
    sample_weight: ArrayLike = None,
    cluster: ArrayLike = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> MulticlassAUC:
    """The mean AUC over the classes present, from a score column for each class.

    "ovr" sets each class against all others together, and "ovo" against each other in turn (Hand
    and Till, 2001). Each column is ranked as it is, so logits are allowed; no softmax is applied.
    The interval allows for every class's AUC using the same rows.

    >>> multiclass_auc([0, 1, 2, 2], [[3, 0, 0], [0, 2, 1], [0, 3, 2], [1, 0, 4]]).per_class.round(2)
    array([1.  , 0.67, 1.  ])
    """
    confidence = checked_confidence(confidence_level, alternative)
    given = {"y_true": as_column(y_true, "y_true"), "scores": as_matrix(scores, "scores")}
    how = {"sample_weight": sample_weight, "cluster": cluster, "nan_policy": nan_policy}
    rows = read_rows(given, workers=workers, **how)
    codes, names = match_columns(rows, "scores", labels, [scores])
    design = _influence.class_design(rows, codes, multi_class, average)
    joint, own = _influence.many_classes(design, [as_scores(rows.columns["scores"], "scores")[0]])
    per_class = np.full((3, len(names)), np.nan)
    per_class[:, design.columns] = own.auc, *score_ends(own, confidence)
    mean = auc_estimate(joint.spread.at(0), "score", confidence)
    return MulticlassAUC(*vars(mean).values(), tuple(names), *per_class)  # type: ignore[call-arg]

"""The AUC as a scikit-learn scorer, and as an evaluation metric for XGBoost and LightGBM."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ._engine import classes
from ._inputs import options
from ._inputs.classes import match_columns
from ._inputs.columns import as_column, as_matrix
from ._inputs.rows import read_rows
from ._inputs.values import as_scores
from ._kernels.summaries import AUC, POS
from ._types import ArrayLike
from .metrics import roc_auc_score
from .multiclass import multiclass_auc

METRIC_NAME = "auc_fastroc"
"""XGBoost maximises a metric only if its name starts like one of its own that it maximises."""


def _mean_one_vs_rest(
    y_true: ArrayLike, scores: ArrayLike, labels: ArrayLike, weights: ArrayLike, average: str
) -> float:
    """`multiclass_auc`'s estimate, without the cost of its interval."""
    given = {"y_true": as_column(y_true, "y_true"), "scores": as_matrix(scores, "scores")}
    rows = read_rows(given, sample_weight=weights, nan_policy=None)
    codes, _ = match_columns(rows, "scores", labels, [])
    values = as_scores(rows.columns["scores"], "scores")[0]
    table = classes.one_vs_rest(codes, values, rows.weights, rows.workers)
    table = table[table[:, POS] > 0]
    return float(
        np.average(table[:, AUC], weights=table[:, POS] if average == "weighted" else None)
    )


@dataclass(frozen=True, kw_only=True)
class Scorer:
    """A `scoring=` for GridSearchCV and cross_validate.

    By default it equals scikit-learn's "roc_auc" on two classes and "roc_auc_ovr" on more, except
    that a class absent from a test fold is left out of the mean.
    """

    multi_class: Literal["ovr", "ovo"] = "ovr"
    average: Literal["macro", "weighted"] = "macro"
    max_fpr: float | None = None
    pos_label: Any = None

    def __post_init__(self) -> None:
        options.choice("multi_class", self.multi_class, ("ovr", "ovo"))
        options.choice("average", self.average, ("macro", "weighted"))

    def __call__(
        self, estimator: Any, features: Any, y_true: ArrayLike, sample_weight: ArrayLike = None
    ) -> float:
        labels = np.asarray(getattr(estimator, "classes_", ())).tolist()
        if np.ndim(labels) != 1 or len(labels) < 2 or np.shape(y_true)[1:] > (1,):
            raise ValueError(
                "the scorer needs a fitted classifier of one target with two classes or more"
            )
        methods = ["decision_function", "predict_proba"][:: 1 if len(labels) == 2 else -1]
        method = next((name for name in methods if hasattr(estimator, name)), None)
        if method is None:
            raise ValueError(f"{type(estimator).__name__} has neither {' nor '.join(methods)}")
        scores = getattr(estimator, method)(features)
        if len(labels) == 2:
            return self._two_classes(y_true, np.asarray(scores), labels, sample_weight)
        if self.max_fpr is not None or self.pos_label is not None:
            raise ValueError("max_fpr and pos_label apply only to two classes")
        if self.multi_class == "ovr":
            return _mean_one_vs_rest(y_true, scores, labels, sample_weight, self.average)
        how: dict[str, Any] = {"average": self.average, "sample_weight": sample_weight}
        return float(multiclass_auc(y_true, scores, multi_class="ovo", labels=labels, **how))

    def _two_classes(
        self, y_true: ArrayLike, scores: Any, labels: list[Any], weights: Any
    ) -> float:
        chosen = labels[1] if self.pos_label is None else self.pos_label
        if chosen not in labels:
            raise ValueError(
                f"pos_label={chosen!r} is not among the classifier's classes, {labels}"
            )
        if scores.shape[1:] == (2,):
            scores = scores[:, labels.index(chosen)]
        elif chosen == labels[0]:
            scores = -scores
        how = {"pos_label": chosen, "sample_weight": weights, "max_fpr": self.max_fpr}
        return float(roc_auc_score(y_true, scores, **how))

    def get_metadata_routing(self) -> Any:
        """Ask for the sample weights, where scikit-learn routes metadata."""
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=type(self).__name__)
        request.score.add_request(param="sample_weight", alias=True)
        return request


scorer = Scorer()


def _booster_auc(y_true: ArrayLike, predictions: ArrayLike, weights: ArrayLike) -> float:
    """Boosters number the classes from 0, and give a column for each if there are several."""
    if weights is not None and len(weights) == 0:
        weights = None
    n_columns = np.shape(predictions)[1] if np.ndim(predictions) == 2 else 1
    if n_columns == 1:
        return float(roc_auc_score(y_true, predictions, sample_weight=weights))
    if np.size(y_true) == np.size(predictions):
        indicator = np.reshape(y_true, np.shape(predictions))
        return float(roc_auc_score(indicator, predictions, sample_weight=weights))
    return _mean_one_vs_rest(y_true, predictions, np.arange(n_columns), weights, "macro")


def xgboost_auc(first: Any, second: Any, sample_weight: ArrayLike = None) -> Any:
    """A `custom_metric` for `xgboost.train`, or an `eval_metric` for `XGBClassifier`.

    The first calls it with (predictions, DMatrix), and the second with (labels, predictions).
    """
    if hasattr(second, "get_label"):
        return METRIC_NAME, _booster_auc(second.get_label(), first, second.get_weight())
    return _booster_auc(first, second, sample_weight)


xgboost_auc.__name__ = METRIC_NAME  # XGBClassifier names a metric after its function


def lightgbm_auc(
    first: Any, second: Any, sample_weight: ArrayLike = None
) -> tuple[str, float, bool]:
    """A `feval` for `lightgbm.train`, or an `eval_metric` for `LGBMClassifier.fit`.

    The first calls it with (predictions, Dataset), and the second with (labels, predictions).
    """
    if hasattr(second, "get_label"):
        first, second, sample_weight = second.get_label(), first, second.get_weight()
    return METRIC_NAME, _booster_auc(first, second, sample_weight), True

"""The cross-validated AUC."""

from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from . import _influence, plots
from ._engine import batches, variance
from ._engine.sample import Sample
from ._engine.variance import Spread
from ._inputs import options
from ._inputs.columns import as_column
from ._inputs.rows import read_rows
from ._kernels.summaries import AUC, N_NEG, N_POS
from ._types import Alternative, Array, ArrayLike, NanPolicy
from .curve import curve_of_sample
from .estimates import Estimate, checked_confidence
from .intervals import estimate_of_spread

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _read(
    y_true: ArrayLike, y_score: ArrayLike, folds: ArrayLike, pos_label: Any, **how: Any
) -> tuple[Sample, _influence.Folds]:
    given = {"y_true": y_true, "y_score": y_score, "folds": folds}
    rows = read_rows({name: as_column(value, name) for name, value in given.items()}, **how)
    sample = rows.sample(rows.two_classes(pos_label), clusters=rows.clusters())
    return sample, _influence.checked_folds(rows, sample)


def _spread_of_mean(table: Array, as_published: bool) -> Spread:
    """From the summaries of independent folds."""
    count = len(table)
    parts, sizes = variance.class_variances(table)
    total = parts.sum() / count**2
    if as_published:
        rows = table[:, [N_POS, N_NEG]].T
        squared_gaps = np.nan_to_num(parts) * (rows - 1) * rows
        shares = rows.sum(axis=1, keepdims=True) / rows.sum()
        total = ((squared_gaps / shares**2).sum(axis=0) / rows.sum(axis=0)).mean() / rows.sum()
    pos_size, neg_size = count**2 / (1 / sizes).sum(axis=1)
    df = variance.welch(parts.ravel(), sizes.ravel())
    return Spread(table[:, AUC].mean(), total, pos_size, neg_size, df)


def cv_auc(
    y_true: ArrayLike,
    y_score: ArrayLike,
    folds: ArrayLike,
    *,
    method: Literal["score", "delong", "ledell"] = "score",
    confidence_level: float = 0.95,
    alternative: Alternative = "two-sided",
    pos_label: Any = None,
    sample_weight: ArrayLike = None,
    cluster: ArrayLike = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> Estimate:
    """The mean of the folds' AUCs, from out-of-fold scores and each row's fold.

    The variance is that of LeDell, Petersen and van der Laan's (2015) influence function, with
    each fold's own class sizes and n / (n - 1). "score" and "delong" make an interval of it as in
    `auc_ci`; "ledell" is the normal interval as published, for unweighted, independent rows.

    The interval is for the mean true AUC of the models that were fitted. It does not cover the
    change in the models that other training data would bring.

    >>> cv_auc([0, 1, 0, 1, 0, 1, 0, 1], [1, 2, 3, 4, 5, 7, 6, 8], [0, 0, 0, 0, 1, 1, 1, 1]).estimate
    0.875
    """
    options.choice("method", method, ("score", "delong", "ledell"))
    confidence = checked_confidence(confidence_level, alternative)
    if method == "ledell" and not (sample_weight is None and cluster is None):
        raise ValueError('method="ledell" takes neither sample_weight nor cluster')
    how = {"sample_weight": sample_weight, "cluster": cluster, "nan_policy": nan_policy}
    sample, own = _read(y_true, y_score, folds, pos_label, workers=workers, **how)
    if sample.clusters is None:
        by_fold = batches.grouped(sample, own.codes, len(own.ids))
        spread = _spread_of_mean(
            batches.summarise_groups(*by_fold, moments=True), method == "ledell"
        )
    else:
        spread = _influence.across_folds([sample], own).spread.at(0)
    return estimate_of_spread(spread, method, confidence)


def plot_folds(
    y_true: ArrayLike,
    y_score: ArrayLike,
    folds: ArrayLike,
    *,
    ax: "Axes | None" = None,
    pos_label: Any = None,
    sample_weight: ArrayLike = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
    **options: Any,
) -> "Axes":
    """Draw each fold's curve and their mean TPR at each FPR, whose area is `cv_auc`.

    Takes `label`, `log_fpr` and Matplotlib's line options.
    """
    how = {"sample_weight": sample_weight, "nan_policy": nan_policy, "workers": workers}
    sample, own = _read(y_true, y_score, folds, pos_label, **how)
    by_fold, bounds = batches.grouped(sample, own.codes, len(own.ids))
    curves = [curve_of_sample(by_fold.take(slice(*bounds[i : i + 2]))) for i in range(len(own.ids))]
    return plots.plot_mean_curve(curves, ax, **options)

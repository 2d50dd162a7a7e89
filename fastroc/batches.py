"""Many AUCs in one call: of columns, and of groups."""

import math
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from ._engine import batches, variance
from ._engine.columns import summarise_columns
from ._engine.quick import quick_columns
from ._engine.sample import Sample
from ._inputs import options
from ._inputs.columns import Column, as_column, as_matrix
from ._inputs.ids import number_groups
from ._inputs.rows import missing_entries, read_rows
from ._inputs.values import as_scores
from ._kernels.summaries import AUC, N_NEG, N_POS, NEG, POS
from ._results import Result, result
from ._types import Alternative, Array, ArrayLike, NanPolicy
from .estimates import AUC_METHODS, auc_ends, checked_confidence
from .intervals import Method


def auc_columns(
    y_true: ArrayLike,
    scores: ArrayLike,
    *,
    pos_label: Any = None,
    sample_weight: ArrayLike = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> Array:
    """The AUC of each column of an (n, k) array or data frame.

    With `nan_policy="omit"`, a missing score leaves its row out of that column alone, and a column
    that is left with one class is NaN.

    >>> auc_columns([0, 0, 1, 1], [[1, 4], [3, 2], [2, 3], [4, 1]])
    array([0.75, 0.25])
    """
    matrix = as_matrix(scores, "scores")
    plain = pos_label is sample_weight is workers is None and matrix.is_plain
    if (
        plain
        and nan_policy == "raise"
        and (aucs := quick_columns(y_true, matrix.values)) is not None
    ):
        return aucs
    given = {"y_true": as_column(y_true, "y_true"), "scores": matrix}
    absent = missing_entries(matrix) if nan_policy == "omit" else None
    if absent is not None:
        given["scores"] = Column(np.arange(len(absent)))
    rows = read_rows(given, sample_weight=sample_weight, nan_policy=nan_policy, workers=workers)
    labels, chosen = rows.two_classes(pos_label)
    positive = labels == chosen
    if absent is None:
        values = as_scores(rows.columns["scores"], "scores")[0]
        table = summarise_columns(values, lambda _: positive, rows.weights, rows.workers)
        return table[:, AUC].copy()
    kept = rows.columns["scores"].values
    column, row = np.nonzero(~absent[kept].T)
    values = as_scores(matrix.take((kept[row], column)), "scores")[0]
    weights = None if rows.weights is None else rows.weights[row]
    sample = Sample(positive[row], values, True, weights, workers=rows.workers)
    bounds = column.searchsorted(np.arange(absent.shape[1] + 1))
    return batches.summarise_groups(sample, bounds)[:, AUC].copy()


@result
class GroupAUCs(Result):
    """An entry for each group, in sorted order. A group with one class has NaN."""

    groups: Array
    auc: Array
    low: Array
    high: Array
    standard_error: Array
    n_pos: Array
    n_neg: Array
    n_skipped: int
    """The groups with one class."""
    confidence_level: float
    method: str
    _pos_weight: Array
    _neg_weight: Array

    def mean(self, weights: Literal["rows", "positives", "pairs", "equal"] = "rows") -> float:
        """The weighted mean AUC (GAUC) of the groups with both classes; NaN if none has.

        With sample weights, rows count by their weight.
        """
        options.choice("weights", weights, ("rows", "positives", "pairs", "equal"))
        scored = ~np.isnan(self.auc)
        if not scored.any():
            return math.nan
        pos, neg = self._pos_weight[scored], self._neg_weight[scored]
        sizes = {"rows": pos + neg, "positives": pos, "pairs": pos / pos.max() * (neg / neg.max())}
        size = sizes.get(weights, np.ones(len(pos)))
        return float(np.average(self.auc[scored], weights=size / size.max()))


def auc_by(
    y_true: ArrayLike,
    y_score: ArrayLike,
    groups: ArrayLike,
    *,
    method: Method = "score",
    confidence_level: float = 0.95,
    alternative: Alternative = "two-sided",
    pos_label: Any = None,
    sample_weight: ArrayLike = None,
    cluster: ArrayLike = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> GroupAUCs:
    """The AUC of each group, with the interval that `auc_ci` gives it. Rows may be in any order.

    >>> by = auc_by([0, 1, 0, 1, 1], [1, 2, 4, 3, 5], ["a", "a", "b", "b", "c"])
    >>> by.auc, by.n_skipped, by.mean()
    (array([ 1.,  0., nan]), 1, 0.5)
    """
    options.choice("method", method, AUC_METHODS)
    confidence = checked_confidence(confidence_level, alternative)
    given = {"y_true": y_true, "y_score": y_score, "groups": groups}
    how = {"sample_weight": sample_weight, "cluster": cluster, "nan_policy": nan_policy}
    rows = read_rows(
        {name: as_column(v, name) for name, v in given.items()}, workers=workers, **how
    )
    sample = rows.sample(rows.two_classes(pos_label))
    codes, ids, order = number_groups(rows.columns["groups"], "groups")
    table = batches.summarise_groups(*batches.grouped(sample, codes, len(ids)), moments=True)
    has_both = ~np.isnan(table[:, AUC])
    scored, clusters = np.flatnonzero(has_both), rows.clusters()
    if clusters is None or len(scored) == 0:
        spread = variance.spread_of(table.take(scored, 0))
    else:
        kept = np.flatnonzero(has_both[codes])
        renumbered = (np.cumsum(has_both) - 1)[codes[kept]]
        clustered = replace(sample, clusters=clusters).take(kept)
        spread = variance.group_spreads(clustered, renumbered, len(scored))
    order = order[(table[:, N_POS] + table[:, N_NEG] > 0)[order]]
    ends = np.full((3, len(ids)), np.nan)
    for row, values in zip(ends, auc_ends(spread, method, confidence), strict=True):
        row[scored] = values
    auc, n_pos, n_neg, pos, neg = table.T[[AUC, N_POS, N_NEG, POS, NEG]].take(order, 1)
    low, high, error = ends.take(order, 1)
    counts = n_pos.astype(np.int64), n_neg.astype(np.int64), len(order) - len(scored)
    return GroupAUCs(ids[order], auc, low, high, error, *counts, confidence.level, method, pos, neg)

"""The Mann-Whitney test that an AUC is 0.5."""

import math
from typing import Any

import numpy as np

from ._engine import tally, variance
from ._engine.sample import Sample
from ._inputs import options
from ._inputs.rows import read_sample
from ._kernels.intervals import variance_ratio
from ._results import Result, result
from ._types import Alternative, ArrayLike, NanPolicy
from .estimates import EXTRA_DF, newcombe_variance, pvalue


@result
class MannWhitney(Result):
    auc: float
    statistic: float
    """U: the pairs in which the positive scores higher, with ties as half; weighted if rows are."""
    pvalue: float
    n_pos: int
    n_neg: int
    alternative: str
    method: str


def _rank_test(sample: Sample, alternative: str, use_continuity: bool) -> MannWhitney:
    _, tp, fp = tally.tally(sample, with_scores=False)
    m, n, twice_u = int(tp[-1]), int(fp[-1]), tally.twice_wins(tp, fp)
    total, p = m + n, 1.0
    if len(tp) > 2:
        spread = total + 1.0
        if len(tp) <= total:
            ties = np.diff(tp + fp)
            # N³ - Σt³ as a sum of terms that are not negative, so that nothing cancels.
            spread = float((ties * (total - ties) * (total + ties)).sum()) / (total * (total - 1))
        excess = (twice_u - m * n) / 2
        sided = {"greater": excess, "less": -excess}.get(alternative, abs(excess))
        z = (sided - 0.5 * use_continuity) / math.sqrt(m * n * spread / 12)
        p = min(float(pvalue(z, "greater")) * (2 if alternative == "two-sided" else 1), 1.0)
    return MannWhitney(twice_u / (2 * m * n), twice_u / 2, p, m, n, alternative, "asymptotic")


def _score_test(sample: Sample, alternative: str) -> MannWhitney:
    spread, positive = variance.spread(sample), sample.positive_at()
    m = int(np.count_nonzero(positive))
    n, auc = len(sample) - m, float(spread.auc)
    pairs = float(m * n)
    if sample.weights is not None:
        pairs = float(sample.weights[positive].sum()) * float(sample.weights[~positive].sum())
    t = (auc - 0.5) / math.sqrt(variance_ratio(*spread[:4]) * newcombe_variance(0.5, spread))
    p = float(pvalue(t, alternative, spread.df + EXTRA_DF))
    return MannWhitney(auc, auc * pairs if auc else 0.0, p, m, n, alternative, "score")


def mann_whitney(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    alternative: Alternative = "two-sided",
    use_continuity: bool | None = None,
    pos_label: Any = None,
    sample_weight: ArrayLike = None,
    cluster: ArrayLike = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> MannWhitney:
    """U, the AUC, and the p-value for the positives scoring no differently from the negatives.

    The p-value is SciPy's "asymptotic" one: corrected for ties and, unless `use_continuity` is
    False, for continuity. Ranks have no null distribution under weights or clusters, so there the
    test is the one that `auc_ci` inverts.

    >>> test = mann_whitney([0, 1, 0, 1], [2, 3, 1, 2])
    >>> test.auc, test.statistic
    (0.875, 3.5)
    """
    options.choice("alternative", alternative, options.ALTERNATIVES)
    continuity = use_continuity is None or options.flag("use_continuity", use_continuity)
    how = {"sample_weight": sample_weight, "cluster": cluster, "nan_policy": nan_policy}
    sample = read_sample(y_true, y_score, pos_label, workers=workers, **how)
    if sample.weights is None and sample.clusters is None:
        return _rank_test(sample, alternative, continuity)
    if use_continuity:
        raise ValueError("use_continuity does not apply with sample_weight or cluster")
    return _score_test(sample, alternative)

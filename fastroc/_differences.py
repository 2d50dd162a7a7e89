"""Tests of differences between estimates whose variances are known."""

import math
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from ._types import Array
from .estimates import Confidence, Estimate, pvalue
from .leaderboard import Difference, Omnibus

ADJUSTMENTS = ("holm", "bonferroni", "bh", "none")


class Evidence(NamedTuple):
    """k estimates. The matrices have each one's figure on the diagonal, each difference's off it."""

    names: Sequence[Hashable]
    estimates: Sequence[Estimate]
    variances: Array
    df: Array
    # Where a sample shows no variance: each estimate's two-sided interval, and the variance of
    # each difference by a model, were the two equal.
    ends: Array
    null_variances: Array


def adjusted(pvalues: Array, how: str) -> Array:
    count, order = len(pvalues), np.argsort(pvalues, kind="stable")
    rising, rank = pvalues[order], np.arange(count)
    if how == "holm":
        rising = np.maximum.accumulate(rising * (count - rank))
    elif how == "bh":
        rising = np.minimum.accumulate((rising * count / (rank + 1))[::-1])[::-1]
    elif how == "bonferroni":
        rising = rising * count
    restored = np.empty(count)
    restored[order] = np.minimum(rising, 1)
    return restored


def _gaps(evidence: Evidence) -> tuple[Array, Array, Array]:
    """Each difference, the variance to test it with, and whether that comes from the model.

    A sample variance of 0 is believed only of models that agree while each of them varies.
    """
    values = np.array([own.estimate for own in evidence.estimates], float)
    gaps, own = values[:, None] - values, evidence.variances.diagonal()
    gaps[(evidence.variances == 0) & (np.abs(gaps) < 1e-14)] = 0
    modelled = (evidence.variances == 0) & ((gaps != 0) | (own[:, None] + own == 0))
    variances = np.where(modelled, evidence.null_variances, evidence.variances)
    np.fill_diagonal(variances, 0)
    return gaps, variances, modelled


def _ratio(gaps: Array, errors: Array) -> Any:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(gaps == 0, 0, gaps / errors)


def differences(
    evidence: Evidence,
    first: Array,
    second: Array,
    confidence: Confidence,
    adjust: str,
    method: str,
) -> tuple[Difference, ...]:
    """Each of the estimates `first` minus its partner in `second`, as one family of tests."""
    gaps, variances, modelled = (matrix[first, second] for matrix in _gaps(evidence))
    errors, df = np.sqrt(variances), evidence.df[first, second]
    statistics = _ratio(gaps, errors)
    p = np.where(variances + np.abs(gaps) == 0, 1.0, pvalue(statistics, confidence.alternative, df))
    margins = errors * np.where(np.isinf(df), confidence.z, confidence.t(np.minimum(df, 1e300)))
    # Zou's (2008) interval for a difference, from the two estimates' own intervals.
    below, above = np.abs(evidence.ends - [own.estimate for own in evidence.estimates])
    low = gaps - np.where(modelled, np.hypot(below[first], above[second]), margins)
    high = gaps + np.where(modelled, np.hypot(above[first], below[second]), margins)
    reach = 1 if all(own.distribution is None for own in evidence.estimates) else math.inf
    figures = gaps, *confidence.ends(low, high, -reach, reach), errors, statistics, df, p
    rows = np.column_stack([*figures, adjusted(p, adjust)]).tolist()
    return tuple(
        Difference(
            evidence.names[a],
            evidence.names[b],
            *row,
            confidence.level,  # type: ignore[call-arg]
            confidence.alternative,
            "score (the sample shows no variance)" if by_model else method,
        )
        for a, b, row, by_model in zip(first, second, rows, modelled, strict=True)
    )


def omnibus(evidence: Evidence) -> Omnibus:
    """Wald's test on the differences from the first model, on as many df as they have rank."""
    gaps, variances, _ = _gaps(evidence)
    own = variances[0, 1:]
    scale = np.sqrt(np.where(own > 0, own, 1))
    correlation = (own[:, None] + own - variances[1:, 1:]) / (2 * np.outer(scale, scale))
    spreads, directions = np.linalg.eigh(correlation)
    kept = spreads > 1e-12 * len(spreads)
    statistic = float((((gaps[0, 1:] / scale) @ directions[:, kept]) ** 2 / spreads[kept]).sum())
    # No one pair can say more than all of them, though rounding may hide its direction.
    statistic = max(statistic, float((_ratio(gaps, np.sqrt(variances)) ** 2).max()))
    rank = int(kept.sum())
    if statistic == 0:
        return Omnibus(0.0, rank, 1.0)
    rank = max(rank, 1)
    df = float(evidence.df[np.triu_indices(len(gaps), 1)].min())
    if math.isinf(df):
        return Omnibus(statistic, rank, float(special.chdtrc(rank, statistic)))
    left = max(df - rank + 1, 1)  # Hotelling's form, for few effective units
    return Omnibus(
        statistic, rank, float(special.fdtrc(rank, left, statistic * left / (df * rank)))
    )

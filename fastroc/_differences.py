"""Tests of differences between estimates whose variances are known."""

import math
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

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
    ends: Callable[[], Array]
    null_variances: Array


def adjusted(pvalues: Array, how: str) -> Array:
    if len(pvalues) == 1:
        return pvalues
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


class Gaps(NamedTuple):
    """(k, k) matrices: each difference, and how it is tested."""

    values: Array
    variances: Array
    modelled: Array  # whether the variance comes from the model
    statistics: Array


def gaps_of(evidence: Evidence) -> Gaps:
    """A sample variance of 0 is believed only of models that agree while each of them varies."""
    values = np.array([own.estimate for own in evidence.estimates], float)
    gaps, own, none = (
        values[:, None] - values,
        evidence.variances.diagonal(),
        evidence.variances == 0,
    )
    gaps[none & (np.abs(gaps) < 1e-14)] = 0
    modelled = none & ((gaps != 0) | (own[:, None] + own == 0))
    variances = np.where(modelled, evidence.null_variances, evidence.variances)
    variances.flat[:: len(values) + 1] = 0
    with np.errstate(divide="ignore", invalid="ignore"):
        return Gaps(gaps, variances, modelled, np.where(gaps == 0, 0, gaps / np.sqrt(variances)))


def differences(
    evidence: Evidence, gaps: Gaps, confidence: Confidence, adjust: str, method: str
) -> list[tuple[Difference, ...]]:
    """Two families of tests: each estimate minus each later one, and the reverse."""
    errors, df = np.sqrt(gaps.variances), evidence.df
    p = pvalue(gaps.statistics, confidence.alternative, df)
    p[(errors == 0) & (gaps.values == 0)] = 1
    down = up = errors * np.where(np.isinf(df), confidence.z, confidence.t(np.minimum(df, 1e300)))
    if np.count_nonzero(gaps.modelled):
        # Zou's (2008) interval for a difference, from the two estimates' own intervals.
        below, above = np.abs(evidence.ends() - [own.estimate for own in evidence.estimates])
        down = np.where(gaps.modelled, np.hypot.outer(below, above), down)
        up = np.where(gaps.modelled, np.hypot.outer(above, below), up)
    reach = 1 if all(own.distribution is None for own in evidence.estimates) else math.inf
    ends = confidence.ends(gaps.values - down, gaps.values + up, -reach, reach)
    table = np.array([gaps.values, *ends, errors, gaps.statistics, df, p, p])

    def family(first: Array, second: Array) -> tuple[Difference, ...]:
        figures = table[:, first, second]
        figures[-1] = adjusted(figures[-1], adjust)
        return tuple(
            Difference(
                evidence.names[a],
                evidence.names[b],
                *row,
                confidence.level,  # type: ignore[call-arg]
                confidence.alternative,
                "score (the sample shows no variance)" if gaps.modelled[a, b] else method,
            )
            for a, b, row in zip(first.tolist(), second.tolist(), figures.T.tolist(), strict=True)
        )

    earlier, later = _pairs(len(df))
    return [family(earlier, later), family(later, earlier)]


def _pairs(k: int) -> tuple[Array, ...]:
    """`np.triu_indices(k, 1)`, which takes ten times as long for a few models."""
    places = np.arange(k)
    return (places[:, None] < places).nonzero()


def omnibus(evidence: Evidence, found: Gaps) -> Omnibus:
    """Wald's test on the differences from the first model, on as many df as they have rank."""
    gaps, variances = found.values, found.variances
    own = variances[0, 1:]
    scale = np.sqrt(np.where(own > 0, own, 1))
    correlation = (own[:, None] + own - variances[1:, 1:]) / (2 * scale[:, None] * scale)
    spreads, directions = np.linalg.eigh(correlation)
    kept = spreads > 1e-12 * len(spreads)
    statistic = float((((gaps[0, 1:] / scale) @ directions[:, kept]) ** 2 / spreads[kept]).sum())
    # No one pair can say more than all of them, though rounding may hide its direction.
    statistic = max(statistic, float((found.statistics**2).max()))
    rank = int(kept.sum())
    if statistic == 0:
        return Omnibus(0.0, rank, 1.0)
    rank = max(rank, 1)
    df = float(evidence.df[_pairs(len(gaps))].min())
    if math.isinf(df):
        return Omnibus(statistic, rank, float(special.chdtrc(rank, statistic)))
    left = max(df - rank + 1, 1)  # Hotelling's form, for few effective units
    return Omnibus(
        statistic, rank, float(special.fdtrc(rank, left, statistic * left / (df * rank)))
    )

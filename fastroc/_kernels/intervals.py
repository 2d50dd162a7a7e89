"""The arithmetic of intervals: variances, degrees of freedom and ends."""

import math

from .jit import In, Out, inlined, kernel

BLOCK = 64
PRIOR_WEIGHT = 4
IMBALANCE_MARGIN = 0.2
ROUNDING = 1e-28
"""A mean squared placement gap under this is rounding error."""


@kernel
def fill_unbiased(squares: In, n_units: In, sizes: In, variances: Out) -> None:
    """Sums of squares times n / (n - 1); NaN for one unit.

    All have a row for each stratum. A count and a size serve a run of neighbouring sums.
    """
    run = squares.shape[1] // max(sizes.shape[1], 1)
    for stratum in range(len(squares)):
        for block in range(sizes.shape[1]):
            n, size = n_units[stratum, block], sizes[stratum, block]
            factor = n / (n - 1) if n > 1 else math.nan
            for i in range(block * run, block * run + run):
                square = squares[stratum, i]
                variances[stratum, i] = square * (square * size > ROUNDING) * factor


@kernel
def fill_welch(variances: In, sizes: In, df: Out) -> None:
    """Welch's degrees of freedom for the sum of each column, in the layout of `fill_unbiased`."""
    run = len(df) // max(sizes.shape[1], 1)
    for block in range(sizes.shape[1]):
        for i in range(block * run, block * run + run):
            variance, total, squares = 0.0, 0.0, 0.0
            for stratum in range(len(sizes)):
                variance += variances[stratum, i]
            for stratum in range(len(sizes)):
                size = sizes[stratum, block]
                part = variances[stratum, i] / variance if variance > 0 else 1 / size
                total, squares = total + part, squares + part * part / max(size - 1, 1e-9)
            df[i] = total * total / squares


@inlined
def newcombe_factor(x: float, m: float, n: float) -> float:
    """Newcombe's variance of an AUC of x on m and n rows, divided by x (1 - x)."""
    u = x * (1 - x)
    return ((2 + u) + ((m + n) / 2 - 1) * (1 + 2 * u)) / ((2 + u) * m * n)


@inlined
def variance_ratio(auc: float, variance: float, m: float, n: float) -> float:
    """The sample's variance over Newcombe's, drawn toward a prior where few rows tell them apart.

    The prior is 1, or a little more where a rare class may have a tail that none of its rows shows.
    """
    model = auc * (1 - auc) * newcombe_factor(auc, m, n)
    ratio = variance / model if (variance > 0) & (model > 0) else 1.0
    evidence, prior = 4 * min(m, n) * auc * (1 - auc), 1 + IMBALANCE_MARGIN * abs(m - n) / (m + n)
    return (evidence * ratio + PRIOR_WEIGHT * prior) / (evidence + PRIOR_WEIGHT)


@kernel
def solve_ends(auc: In, variance: In, m: In, n: In, quantiles: Out, ends: Out) -> None:
    """The least and the greatest x with (auc - x)² <= quantile² * variance ratio * V(x).

    V(x) is Newcombe's variance, and V(x) / (x (1 - x)) changes slowly. With that held fixed the
    answer is Wilson's, so this is repeated until it settles, a block at a time to fill the vector
    lanes. The upper end mirrors the lower end of 1 - auc. `quantiles` is used up.
    """
    for i in range(len(auc)):
        quantiles[i] *= quantiles[i] * variance_ratio(auc[i], variance[i], m[i], n[i])
    for start in range(0, len(auc), BLOCK):
        block = slice(start, start + BLOCK)
        own, pos, neg, c = auc[block], m[block], n[block], quantiles[block]
        for side in range(2):
            x, sign = ends[side][block], 1.0 - 2 * side
            for i in range(len(x)):
                x[i] = side + sign * own[i]
            for _ in range(200):
                moving = 0
                for i in range(len(x)):
                    a, k = side + sign * own[i], c[i] * newcombe_factor(x[i], pos[i], neg[i])
                    end = a * a / (a + k / 2 + math.sqrt(k * (a * (1 - a) + k / 4)))
                    moving += abs(end - x[i]) > 1e-14
                    x[i] = end
                if not moving:
                    break
            for i in range(len(x)):
                x[i] = side + sign * x[i]

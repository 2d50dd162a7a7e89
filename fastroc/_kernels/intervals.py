"""The ends of score intervals for an AUC."""

import math

from .jit import In, Out, inlined, kernel

BLOCK = 64


@inlined
def newcombe_factor(x: float, m: float, n: float) -> float:
    """Newcombe's variance of an AUC of x on m and n rows, divided by x (1 - x)."""
    u = x * (1 - x)
    return ((2 + u) + ((m + n) / 2 - 1) * (1 + 2 * u)) / ((2 + u) * m * n)


@kernel
def solve_lower_ends(auc: In, m: In, n: In, scale: In, ends: Out) -> None:
    """The least x with (auc - x)² <= scale * V(x), where V is Newcombe's variance.

    V(x) / (x (1 - x)) changes slowly. With it held fixed the answer is Wilson's, so that is
    repeated until it settles, a block at a time to fill the vector lanes.
    """
    for start in range(0, len(auc), BLOCK):
        block = slice(start, start + BLOCK)
        a, pos, neg, c, x = auc[block], m[block], n[block], scale[block], ends[block]
        for i in range(len(a)):
            x[i] = a[i]
        for _ in range(200):
            moving = 0
            for i in range(len(a)):
                k = c[i] * newcombe_factor(x[i], pos[i], neg[i])
                root = math.sqrt(k * (a[i] * (1 - a[i]) + k / 4))
                end = a[i] * a[i] / (a[i] + k / 2 + root)
                moving += abs(end - x[i]) > 1e-14
                x[i] = end
            if not moving:
                break

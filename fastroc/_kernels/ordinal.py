"""Newton steps for the Dorfman-Alf likelihood.

Category k lies between cuts[k - 1] and cuts[k], which are probits of the FPR. For the positives a
cut z lies at a + b z. Each cut meets only its neighbours, a and b, so the information matrix is
tridiagonal with a border of two, and one pass eliminates the cuts.
"""

import math

from .jit import In, Out, inlined, kernel

FAR = 1e3
"""Stands for an infinite cut: the normal density there is exactly 0."""
_LOG_ROOT_TWO_PI = 0.5 * math.log(2 * math.pi)
_ROOT_HALF = math.sqrt(0.5)


@inlined
def _small_exp(x: float) -> float:
    return 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120)))))


@inlined
def _category(low: float, high: float) -> tuple[float, float, float]:
    """The log of the normal probability between two cuts, and the density at each over it."""
    middle, half = (low + high) / 2, (high - low) / 2
    if (abs(middle) + 1) * half < 2e-3:
        # A series about the middle is exact to rounding here, where two tail areas would cancel.
        m2, h2 = middle * middle, half * half
        width = 2 * half * (1 + h2 * ((m2 - 1) * (1 / 6) + h2 * (m2 * (m2 - 6) + 3) * (1 / 120)))
        lean, inverse = middle * half, 1 / width
        at_low, at_high = _small_exp(lean - h2 / 2), _small_exp(-lean - h2 / 2)
        return math.log(width) - m2 / 2 - _LOG_ROOT_TWO_PI, at_low * inverse, at_high * inverse
    near, far = (low, high) if middle > 0 else (-high, -low)
    chance = (math.erfc(near * _ROOT_HALF) - math.erfc(far * _ROOT_HALF)) / 2
    at_low, at_high = math.exp(-low * low / 2), math.exp(-high * high / 2)
    scale = 1 / (chance * math.sqrt(2 * math.pi))
    return math.log(chance), at_low * scale, at_high * scale


@kernel
def eliminate(pos: In, neg: In, cuts: In, a: float, b: float, rows: Out, reduced: Out) -> float:
    """The log-likelihood, with the Newton system reduced to a and b.

    `reduced` gets the gradient (2), the information (aa, ab, bb), and the gain from the cuts alone.
    Each of `rows` gets a cut's step at fixed a and b, and how it yields to a, b and the next cut.
    """
    total, ga, gb, aa, ab, bb, gain = 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
    pivot, gradient, with_a, with_b = 0.0, 0.0, 0.0, 0.0  # of the cut under this category
    for k in range(len(pos)):
        low, high = cuts[k - 1] if k else -FAR, cuts[k] if k < len(cuts) else FAR
        link, next_pivot, next_gradient, next_a, next_b = 0.0, 0.0, 0.0, 0.0, 0.0
        if neg[k]:
            log_chance, at_low, at_high = _category(low, high)
            total += neg[k] * log_chance
            gradient -= neg[k] * at_low
            pivot += neg[k] * at_low * (at_low - low)
            link = -neg[k] * at_low * at_high
            next_gradient, next_pivot = neg[k] * at_high, neg[k] * at_high * (at_high + high)
        if pos[k]:
            u, v = a + b * low if k else -FAR, a + b * high if k < len(cuts) else FAR
            log_chance, at_low, at_high = _category(u, v)
            by_a, by_b = at_high - at_low, at_high * high - at_low * low
            count, left, right = pos[k], pos[k] * at_low, pos[k] * at_high
            total += count * log_chance
            ga += count * by_a
            gb += count * by_b
            aa += count * by_a * by_a + right * v - left * u
            ab += count * by_a * by_b + right * v * high - left * u * low
            bb += count * by_b * by_b + right * v * high * high - left * u * low * low
            gradient -= b * left
            pivot += b * b * left * (at_low - u)
            with_a -= b * left * (by_a + u)
            with_b -= b * left * (by_b + u * low) - left
            link -= b * b * left * at_high
            next_gradient += b * right
            next_pivot += b * b * right * (at_high + v)
            next_a, next_b = b * right * (by_a + v), b * right * (by_b + v * high) - right
        if k:
            inverse = 1 / pivot
            step, to_a, to_b, to_next = (
                gradient * inverse,
                with_a * inverse,
                with_b * inverse,
                link * inverse,
            )
            rows[k - 1, 0], rows[k - 1, 1], rows[k - 1, 2], rows[k - 1, 3] = (
                step,
                to_a,
                to_b,
                to_next,
            )
            gain += gradient * step
            ga, gb = ga - with_a * step, gb - with_b * step
            aa, ab, bb = aa - with_a * to_a, ab - with_a * to_b, bb - with_b * to_b
            next_pivot, next_gradient = next_pivot - link * to_next, next_gradient - link * step
            next_a, next_b = next_a - link * to_a, next_b - link * to_b
        pivot, gradient, with_a, with_b = next_pivot, next_gradient, next_a, next_b
    reduced[0], reduced[1], reduced[2], reduced[3], reduced[4], reduced[5] = (
        ga,
        gb,
        aa,
        ab,
        bb,
        gain,
    )
    return total


@kernel
def substitute(rows: In, own: float, da: float, db: float, steps: Out) -> None:
    """The cuts' steps, given those of a and b. `own` is 1 to include the gradient, or 0."""
    following = 0.0
    for k in range(len(steps) - 1, -1, -1):
        following = own * rows[k, 0] - rows[k, 1] * da - rows[k, 2] * db - rows[k, 3] * following
        steps[k] = following


@kernel
def advance(cuts: In, steps: In, length: float, moved: Out) -> None:
    """Step the cuts, letting no gap shrink more than tenfold."""
    moved[0] = cuts[0] + length * steps[0]
    for k in range(1, len(cuts)):
        moved[k] = max(cuts[k] + length * steps[k], moved[k - 1] + (cuts[k] - cuts[k - 1]) / 10)

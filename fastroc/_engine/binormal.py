"""Three ways to fit TPR = Phi(a + b probit(FPR)) to a tally."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from .._kernels import ordinal
from .._types import Array
from . import tally

COARSE_CATEGORIES = 3000
MOST_STEPS = 200
MOST_TESTED_CATEGORIES = 20
_DEVIATES = np.linspace(-9, 9, 600)


class Line(NamedTuple):
    a: float
    b: float
    covariance: Array | None  # by the model, where it has one
    log_likelihood: float | None
    influence: Callable[[], Array]
    """(2, 2, scores): how a and b move with a negative, and a positive, that is all of its class."""


def _density(z: Array) -> Any:
    return np.exp(-z * z / 2) / math.sqrt(2 * math.pi)


def _chances(cuts: Array) -> Any:
    """The standard normal's share of each category."""
    below = np.concatenate([[0.0], special.ndtr(cuts), [1.0]])
    return below[1:] - below[:-1]


class _State(NamedTuple):
    a: float
    b: float
    cuts: Array
    log_likelihood: float
    rows: Array
    reduced: Array

    @property
    def information(self) -> Array:
        return self.reduced[[2, 3, 3, 4]].reshape(2, 2)

    def cut_steps(self, own: float, da: float, db: float) -> Array:
        steps = np.empty(len(self.cuts))
        ordinal.substitute(self.rows, own, float(da), float(db), steps)
        return steps


def _maximise(
    tp: Array, fp: Array, a: float, b: float, cuts: Array, *, free: bool = True
) -> _State:
    """Newton's method with step halving, over the cuts and, if `free`, over a and b."""
    pos, neg, rows = np.diff(tp), np.diff(fp), np.empty((len(cuts), 4))

    def evaluate(a: float, b: float, cuts: Array) -> _State:
        reduced = np.empty(6)
        value = ordinal.eliminate(pos, neg, cuts, float(a), float(b), rows, reduced)
        return _State(float(a), float(b), cuts, value, rows, reduced)

    state, enough = evaluate(a, b, cuts), 1e-12 * (len(cuts) + tp[-1] + fp[-1])
    for _ in range(MOST_STEPS):
        if not np.isfinite(state.reduced).all():
            break
        step, is_peak = np.zeros(2), True
        if free:
            spreads, directions = np.linalg.eigh(state.information)
            along = state.reduced[:2] @ directions / np.maximum(np.abs(spreads), 1e-12)
            step, is_peak = directions @ along, spreads[0] > 0
        steps, moved = state.cut_steps(1.0, *step), np.empty(len(cuts))
        if state.reduced[5] + step @ state.reduced[:2] < enough and is_peak:
            return state._replace(a=state.a + step[0], b=state.b + step[1], cuts=state.cuts + steps)
        length = min(1.0, 0.5 * state.b / max(-step[1], 1e-300))
        for _ in range(40):
            ordinal.advance(state.cuts, steps, float(length), moved)
            trial = evaluate(state.a + length * step[0], state.b + length * step[1], moved)
            if trial.log_likelihood >= state.log_likelihood - 1e-12 * abs(state.log_likelihood):
                break
            length /= 2
        else:
            break
        state = trial
    raise ValueError(
        "the binormal likelihood has no maximum at a finite a and b for these data: "
        "the classes overlap in too few scores"
    )


def _rising(cuts: Array) -> Array:
    """Cuts that rounding has not merged."""
    apart: Array = cuts + 1e-12 * np.arange(len(cuts))
    return apart


def _mixture_cuts(tp: Array, fp: Array, a: float, b: float) -> Array:
    """The cuts at which the model has as many rows above as the sample."""
    grid = np.sort(np.concatenate([_DEVIATES, (_DEVIATES - a) / b]), kind="stable")
    expected = tp[-1] * special.ndtr(a + b * grid) + fp[-1] * special.ndtr(grid)
    return _rising(np.interp((tp + fp)[1:-1], expected, grid))


def _fit_categories(tp: Array, fp: Array) -> _State:
    if len(tp) <= COARSE_CATEGORIES:
        auc = np.clip(tally.tally_auc(tp, fp, True), 1e-6, 1 - 1e-6)
        a = math.sqrt(2) * float(special.ndtri(auc))
        return _maximise(tp, fp, a, 1.0, _mixture_cuts(tp, fp, a, 1.0))
    # A fit on fewer cuts, with every one near the ends, leaves the rest two or three steps away.
    from_end = np.cumsum(np.ceil(np.arange(1, 1000) / 999 * len(tp) / 998).astype(int)) - 1
    from_end = np.concatenate([np.arange(8), from_end[from_end < len(tp) // 2]])
    for axis in (tp, fp):  # the rarer class's few steps matter most
        rises = np.flatnonzero(axis[1:] != axis[:-1])
        from_end = np.concatenate([from_end, rises[[0, 1, -2, -1]], rises[[0, 1, -2, -1]] + 1])
    kept = np.unique(np.concatenate([from_end, len(tp) - 1 - from_end]))
    coarse, pooled = _fit_categories(tp[kept], fp[kept]), tp + fp
    cuts = _rising(np.interp(pooled[1:-1], pooled[kept[1:-1]], coarse.cuts))
    return _maximise(tp, fp, coarse.a, coarse.b, cuts)


def _require_overlap(tp: Array, fp: Array) -> None:
    if len(tp) < 4:
        raise ValueError(f"a binormal fit needs at least 3 distinct scores, not {len(tp) - 1}")
    for own, other, names in (
        (tp, fp, ("positive", "negatives")),
        (fp, tp, ("negative", "positives")),
    ):
        first, last = other.searchsorted(0, "right"), other.searchsorted(other[-1]) - 1
        if last <= first or own[last] == own[first]:
            raise ValueError(
                f"no {names[0]} scores strictly between two {names[1]}, so the classes are "
                "separable, or nearly, and the binormal line has no finite a and b"
            )


def _self_information(totals: Array) -> float:
    counts = np.diff(totals)
    counts = counts.compress((counts != 1) & (counts != 0))
    return float((counts * np.log(counts)).sum())


def ordinal_line(tp: Array, fp: Array) -> Line:
    """Dorfman and Alf's maximum likelihood. Runs of one class share a category at no loss."""
    _require_overlap(tp, fp)
    vertices = tally.corners(tp, fp)
    pos, neg = tp[vertices], fp[vertices]
    state = _fit_categories(pos, neg)
    covariance = np.linalg.inv(state.information)
    covariance = (covariance + covariance.T) / 2
    within_runs = sum(map(_self_information, (tp, fp))) - sum(map(_self_information, (pos, neg)))

    def influence() -> Array:
        found, z = np.empty((2, 2, len(vertices) - 1)), state.cuts
        for (da, db), own in zip(covariance, found, strict=True):
            dz = state.cut_steps(0.0, da, db)
            classes = (z, dz, fp[-1]), (state.a + state.b * z, da + db * z + state.b * dz, tp[-1])
            for side, (cuts, moves, total) in enumerate(classes):
                chances = _chances(cuts)
                changes = np.diff(_density(cuts) * moves, prepend=0, append=0)
                own[side] = total * changes / np.maximum(chances, 1e-300)
        return np.repeat(found, np.diff(vertices), axis=2)

    likelihood = state.log_likelihood + within_runs
    return Line(state.a, state.b, covariance, likelihood, influence)


def least_squares_line(tp: Array, fp: Array) -> Line:
    """pROC's line: probit(FPR) regressed on probit(TPR), over every vertex where both are finite."""
    _require_overlap(tp, fp)
    first = max(axis.searchsorted(0, "right") for axis in (tp, fp))
    inside = slice(first, min(axis.searchsorted(axis[-1]) for axis in (tp, fp)))
    x, y = (special.ndtri(axis[inside] / axis[-1]) for axis in (tp, fp))
    if len(x) < 2 or x[0] == x[-1] or y[0] == y[-1]:
        raise ValueError(
            "a least-squares line needs two points inside the square that differ in both rates"
        )
    dx, dy = x - x.mean(), y - y.mean()
    xx, xy = float((dx * dx).sum()), float((dx * dy).sum())
    b = xx / xy

    def influence() -> Array:
        found = np.zeros((2, 2, len(tp)))
        slopes = (y, -b * dx / xy, -b), (x, (2 * dx - b * dy) / xy, 1)
        for side, (z, of_b, of_mean) in enumerate(slopes):
            density = _density(z)
            np.divide(of_mean / len(z) - y.mean() * of_b, density, out=found[0, side, inside])
            np.divide(of_b, density, out=found[1, side, inside])
        # A row raises its class's rate at its own vertex and all later ones.
        return np.cumsum(found[..., :0:-1], axis=2)[..., ::-1]

    return Line(float(x.mean() - b * y.mean()), b, None, None, influence)


def normal_line(scores: Array, tp: Array, fp: Array) -> tuple[Line, float, float]:
    """The closed-form maximum likelihood on raw scores, and the negatives' mean and deviation."""
    if not np.isfinite(scores[[0, -1]]).all():
        raise ValueError('method="normal" needs finite scores; "ordinal" takes infinite ones')
    unit, moments = 2.0 ** (math.frexp(float(np.abs(scores[[0, -1]]).max()))[1] - 1), []
    for axis, name in ((fp, "negatives"), (tp, "positives")):
        shares = np.diff(axis) / axis[-1]
        if np.count_nonzero(shares) < 2:
            raise ValueError(
                f'the {name} all have one score, so method="normal" has no variance for them'
            )
        gaps = scores / unit
        start = float(gaps[shares.argmax()])  # keeps a large common offset out of the sums
        gaps -= start
        shift = float(np.einsum("i,i", shares, gaps))
        gaps -= shift
        moments.append((start, shift, math.sqrt(np.einsum("i,i,i", shares, gaps, gaps)), gaps))
    (start0, shift0, sd0, gaps0), (start1, shift1, sd1, gaps1) = moments
    a, b, m, n = ((start1 - start0) + (shift1 - shift0)) / sd1, sd0 / sd1, tp[-1], fp[-1]
    shared = a * b / (2 * m)
    covariance = [[(1 + a * a / 2) / m + b * b / n, shared], [shared, b * b * (1 / m + 1 / n) / 2]]
    constant = math.log(unit) + (1 + math.log(2 * math.pi)) / 2
    likelihood = -m * (math.log(sd1) + constant) - n * (math.log(sd0) + constant)

    def influence() -> Array:
        u, v = gaps0 / sd0, gaps1 / sd1
        return np.array(
            [[-b * u, v - a * (v * v - 1) / 2], [b * (u * u - 1) / 2, -b * (v * v - 1) / 2]]
        )

    line = Line(a, b, np.array(covariance), float(likelihood), influence)
    return line, (start0 + shift0) * unit, sd0 * unit


def pearson_test(tp: Array, fp: Array, line: Line, m: float, n: float) -> tuple[float, int, Any]:
    """Pearson's chi-square for m positives and n negatives, with many categories pooled into few."""
    if len(tp) - 1 > MOST_TESTED_CATEGORIES:
        count = int(np.clip(min(m, n) // 5, 4, MOST_TESTED_CATEGORIES))
        outline = tally.outline(tp, fp)
        along = tp[outline] / tp[-1] + fp[outline] / fp[-1]
        kept = outline[np.unique(along.searchsorted(np.linspace(0, 2, count + 1)))]
        tp, fp = tp[kept], fp[kept]
    tp, fp, df = tp / tp[-1] * m, fp / fp[-1] * n, len(tp) - 4
    if df < 1:
        return math.nan, 0, math.nan
    try:
        cuts = _maximise(
            tp, fp, line.a, line.b, _mixture_cuts(tp, fp, line.a, line.b), free=False
        ).cuts
    except ValueError:  # the line gives some of the rows no chance at all
        return math.inf, df, 0.0
    statistic = 0.0
    for axis, own in ((fp, cuts), (tp, line.a + line.b * cuts)):
        expected = np.maximum(axis[-1] * _chances(own), 1e-300)
        statistic += float(((np.diff(axis) - expected) ** 2 / expected).sum())
    return statistic, df, float(special.chdtrc(df, statistic))

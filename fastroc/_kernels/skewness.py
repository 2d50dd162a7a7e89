"""The influences from which BCa gets the AUC's acceleration."""

from .draws import Draws
from .jit import In, Out, helper, i64, kernel, summing
from .resamples import Side, unit_of
from .sweep import weight_at


@helper
def _add_influence(side: Side, total: float, other: In, mean: float, sign: float, out: Out) -> None:
    """Add the influence of a class's rows on the AUC to their units, given the other class."""
    last_row = i64(side.stops[-1]) - 1
    for vertex in range(len(other) - 1):
        gap = sign * ((other[vertex] + other[vertex + 1]) / (2 * other[-1]) - mean)
        row, stop = i64(side.stops[vertex]), i64(side.stops[vertex + 1])
        # Whether a vertex has any of these rows is a coin toss, so without one it adds 0.
        row, gap = min(row, last_row), gap * (stop > row)
        while True:
            out[unit_of(side, row)] += gap * (weight_at(side.weights, row) / total)
            row += 1
            if row >= stop:
                break


@summing
def _central_powers(values: In) -> tuple[float, float]:
    total, squares, cubes = 0.0, 0.0, 0.0
    for i in range(len(values)):
        total += values[i]
    for i in range(len(values)):
        gap = values[i] - total / len(values)
        squares, cubes = squares + gap * gap, cubes + gap * gap * gap
    return squares, cubes


@kernel
def unit_powers(
    draws: Draws, sides: tuple[Side, Side], tp: In, fp: In, auc: float, influence: Out
) -> tuple[float, float]:
    """`row_powers` for any units, about the mean of each stratum. `influence` has zeros."""
    _add_influence(sides[0], tp[-1], fp, 1 - auc, -1.0, influence)
    _add_influence(sides[1], fp[-1], tp, auc, 1.0, influence)
    first = _central_powers(influence[: draws.sizes[0]])
    second = _central_powers(influence[draws.starts[1] :])
    return first[0] + second[0], first[1] + second[1]


@summing
def _gap_powers(own: In, other: In, mean: float) -> tuple[float, float]:
    squares, cubes, scale = 0.0, 0.0, 0.5 / other[-1]
    for i in range(len(own) - 1):
        gap = (other[i] + other[i + 1]) * scale - mean
        squares += (own[i + 1] - own[i]) * gap * gap
        cubes += (own[i + 1] - own[i]) * gap * gap * gap
    return squares / own[-1] ** 2, cubes / own[-1] ** 3


@kernel
def row_powers(tp: In, fp: In, auc: float) -> tuple[float, float]:
    """The sums of the squares and cubes of the influences of a tally's unweighted rows."""
    pos, neg = _gap_powers(tp, fp, 1 - auc), _gap_powers(fp, tp, auc)
    return neg[0] + pos[0], neg[1] - pos[1]

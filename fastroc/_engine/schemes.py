"""Resampling schemes: the strata of units, and the Poisson laws that start their counts."""

import math
from functools import lru_cache

import numpy as np

from .._kernels.draws import N_CUTOFFS, N_LIMITS, Draws
from .._kernels.lanes import LANES
from .._types import Array

MOST_UNITS = 2**31 - 2**20
SHEET_UNITS = 2000
"""Up to here, LANES resamples are drawn at once."""
JACKKNIFE_GROUPS = 200
_NO_GROUPS = np.empty(0, np.int16)


def poisson_law(mean: float) -> list[int]:
    """The cutoffs and limits of the Poisson law: see `_kernels.draws`."""
    shares = [256 * math.exp(-mean) * mean**k / math.factorial(k) for k in range(N_CUTOFFS + 1)]
    filled = [int(share) for share in shares[:N_LIMITS]]
    rest = [share % 1 for share in shares[:N_LIMITS]] + shares[N_LIMITS:]
    beyond = (math.fsum(rest[k + 1 :]) / max(256 - sum(filled), 1) for k in range(N_CUTOFFS))
    cutoffs = [max(2**63 - 1 - round(chance * 2**64), -(2**63)) for chance in beyond]
    return cutoffs + [sum(filled[: k + 1]) - 1 for k in range(N_LIMITS)]


def _short_mean(bits: int) -> float:
    """The mean that needs the fewest uniform draws, overshoots included, for about 2**bits units."""
    size = 0.7 * 2**bits
    return 1 - math.sqrt(math.log(size / (2 * math.pi)) / size) if bits > 4 else 0.5


@lru_cache(maxsize=256)
def _laws(first_bits: int, second_bits: int, fixed: bool) -> Array:
    means = (_short_mean(bits) if fixed else 1.0 for bits in (first_bits, second_bits))
    return np.array([poisson_law(mean) for mean in means], np.int64)


def scheme(first: int, second: int, resampling: str) -> tuple[Draws, int]:
    """The draws for these numbers of two kinds of units, and the unit at which the second starts.

    "stratified" keeps the number of each kind, "ordinary" their total, and "poisson" neither.
    """
    if (total := first + second) > MOST_UNITS:
        raise ValueError(f"a bootstrap takes at most {MOST_UNITS:,} rows")
    start, starts, sizes = first, (0, total), (total, 0)
    if resampling == "stratified" and first and second:
        start = -(-first // 8) * 8
        starts, sizes = (0, start), (first, second)
    fixed, lanes = resampling != "poisson", LANES if total <= SHEET_UNITS else 1
    laws = _laws(sizes[0].bit_length(), sizes[1].bit_length(), fixed)
    return Draws(starts, sizes, laws, fixed, lanes, _NO_GROUPS), start


def n_units(draws: Draws) -> int:
    """The units, and the gap between the strata."""
    return draws.starts[1] + draws.sizes[1]


def strata(draws: Draws) -> list[slice]:
    ends = zip(draws.starts, draws.sizes, strict=True)
    return [slice(start, start + size) for start, size in ends if size]


def jackknife(draws: Draws) -> tuple[Draws, list[slice]]:
    """Draws that leave out one group of units at a time, and the groups of each stratum.

    A small stratum has a group for each unit.
    """
    groups, spans, total = np.full(n_units(draws), -1, np.int16), [], 0
    shuffler = np.random.default_rng(0)
    for units in strata(draws):
        size = units.stop - units.start
        count = min(size, JACKKNIFE_GROUPS)
        groups[units] = total + np.resize(np.arange(count, dtype=np.int16), size)
        shuffler.shuffle(groups[units])
        spans.append(slice(total, total + count))
        total += count
    return draws._replace(jackknife=groups, lanes=1), spans

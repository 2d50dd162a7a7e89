"""Resampling schemes: the strata of units, and the alias tables that draw their counts."""

import itertools
import math
import operator
from functools import cache, lru_cache

import numpy as np

from .._kernels.draws import (
    DIRECT_BITS,
    LARGEST_LISTED_SUM,
    LARGEST_SUM,
    TABLE_BITS,
    UNLISTED,
    Draws,
)
from .._types import Array

MOST_UNITS = 2**31 - 2**20
JACKKNIFE_GROUPS = 200
_NO_GROUPS = np.empty(0, np.int16)


@cache
def _listed_counts() -> Array:
    choices = itertools.product(range(LARGEST_LISTED_SUM + 1), repeat=4)
    return np.array([counts for counts in choices if sum(counts) <= LARGEST_LISTED_SUM], np.uint8)


@cache
def poisson_tables(mean: float) -> tuple[Array, Array, Array]:
    """The direct table for four Poisson counts, and the alias table for what it leaves."""
    size, counts = 1 << DIRECT_BITS, _listed_counts()
    single = [math.exp(-mean) * mean**k / math.factorial(k) for k in range(LARGEST_LISTED_SUM + 1)]
    listed, outcomes = np.array(single)[counts].prod(axis=1), counts.view(np.uint32).ravel()
    filled = (listed * (size - 1)).astype(int)
    left = size - int(filled.sum())
    direct = np.append(outcomes.repeat(filled), np.full(left, UNLISTED, np.uint32))
    rest = ((listed * size - filled) / left).tolist()
    chances = [*rest, max(1 - math.fsum(rest), 0.0)]
    return direct, *_alias_table(chances, [*outcomes.tolist(), UNLISTED])


def _alias_table(chances: list[float], outcomes: list[int]) -> tuple[Array, Array]:
    """Walker's table: a cutoff and two outcomes in each cell."""
    size = 1 << TABLE_BITS
    room = [chance * size for chance in chances] + [0.0] * (size - len(chances))
    outcomes += [0] * (size - len(outcomes))
    cells = [[outcome, outcome] for outcome in outcomes]
    short = [i for i in range(size) if room[i] < 1]
    long = [i for i in range(size) if room[i] >= 1]
    while short and long:
        taker, giver = short.pop(), long[-1]
        cells[taker][1] = outcomes[giver]
        room[giver] -= 1 - room[taker]
        if room[giver] < 1:
            short.append(long.pop())
    steps = 2 ** (64 - TABLE_BITS)  # the low bits of a word choose the cell
    cutoffs = [min(int(share * steps), steps - 1) << TABLE_BITS for share in room]
    return np.array(cutoffs, np.uint64), np.array(cells, np.uint32).ravel()


def _tail(mean: float) -> float:
    ratios = (4 * mean / total for total in range(LARGEST_LISTED_SUM + 2, LARGEST_SUM + 1))
    return sum(itertools.accumulate(ratios, operator.mul, initial=1.0))


def _short_mean(size: int) -> float:
    """A mean a few standard errors under 1, so that few draws overshoot `size`."""
    return 1 - 0.5 ** ((size.bit_length() - 1) // 2 - (size > 20_000)) if size > 3 else 0.0


@lru_cache(maxsize=32)
def _tables(means: tuple[float, ...]) -> tuple[Array, Array, Array, Array, Array]:
    direct, cutoffs, outcomes = map(np.array, zip(*map(poisson_tables, means), strict=True))
    return np.array(means), np.array([_tail(mean) for mean in means]), direct, cutoffs, outcomes


def scheme(sizes: tuple[int, int], resampling: str) -> tuple[Draws, int]:
    """The draws for two kinds of units, and the unit number at which the second starts.

    "stratified" keeps the number of each kind, "ordinary" their total, and "poisson" neither.
    """
    if sum(sizes) > MOST_UNITS:
        raise ValueError(f"a bootstrap takes at most {MOST_UNITS:,} rows")
    second, starts, lengths = sizes[0], [0], [sum(sizes)]
    if resampling == "stratified" and all(sizes):
        second = -(-second // 8) * 8
        starts, lengths = [0, second], list(sizes)
    fixed = resampling != "poisson"
    tables = _tables(tuple(_short_mean(size) if fixed else 1.0 for size in lengths))
    return Draws(np.array(starts), np.array(lengths), *tables, fixed, _NO_GROUPS), second


def n_units(draws: Draws) -> int:
    """The units, and the gaps between strata."""
    return int(draws.starts[-1] + draws.sizes[-1])


def strata(draws: Draws) -> list[slice]:
    ends = zip(draws.starts.tolist(), draws.sizes.tolist(), strict=True)
    return [slice(start, start + size) for start, size in ends]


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
    return draws._replace(jackknife=groups), spans

"""Resampling schemes: the strata of units, and the alias tables that draw their counts."""

import itertools
import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from .._kernels.draws import LARGEST_LISTED_SUM, TABLE_BITS, UNLISTED, Draws
from .._types import Array

MOST_UNITS = 2**31 - 2**20
JACKKNIFE_GROUPS = 200


@cache
def _listed_counts() -> Array:
    choices = itertools.product(range(LARGEST_LISTED_SUM + 1), repeat=4)
    return np.array([counts for counts in choices if sum(counts) <= LARGEST_LISTED_SUM], np.uint8)


@cache
def alias_table(mean: float) -> tuple[Array, Array]:
    """Walker's table for four Poisson counts: a cutoff and two outcomes in each cell."""
    size, counts = 1 << TABLE_BITS, _listed_counts()
    single = [math.exp(-mean) * mean**k / math.factorial(k) for k in range(LARGEST_LISTED_SUM + 1)]
    listed = np.array(single)[counts].prod(axis=1).tolist()
    chances = [*listed, max(1 - math.fsum(listed), 0.0)]
    outcomes = [*counts.view(np.uint32).ravel().tolist(), UNLISTED]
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


def _short_mean(size: int) -> float:
    """A mean under 1 by one to two standard errors, so that few draws overshoot `size`."""
    return 1 - 0.5 ** ((size.bit_length() - 1) // 2) if size > 3 else 0.0


def scheme(sizes: Sequence[int], resampling: str) -> tuple[Draws, list[int]]:
    """The draws for consecutive kinds of units, and the unit number at which each kind starts.

    "stratified" keeps the number of each kind, "ordinary" their total, and "poisson" neither.
    """
    if sum(sizes) > MOST_UNITS:
        raise ValueError(f"a bootstrap takes at most {MOST_UNITS:,} rows")
    if resampling == "stratified":
        starts = [0, *itertools.accumulate(-(-size // 8) * 8 for size in sizes[:-1])]
        strata = [(start, size) for start, size in zip(starts, sizes, strict=True) if size]
    else:
        starts, strata = [0, *itertools.accumulate(sizes[:-1])], [(0, sum(sizes))]
    fixed = resampling != "poisson"
    means = [_short_mean(size) if fixed else 1.0 for _, size in strata]
    cutoffs, outcomes = map(np.array, zip(*map(alias_table, means), strict=True))
    firsts, lengths = map(np.array, zip(*strata, strict=True))
    return Draws(
        firsts, lengths, np.array(means), cutoffs, outcomes, fixed, np.empty(0, np.int16)
    ), starts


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

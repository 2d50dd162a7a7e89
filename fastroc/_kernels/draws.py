"""How many times each unit (a row, or a cluster) is drawn into one resample.

Independent Poisson counts, given their total, are multinomial. So counts with a mean a little
under 1, drawn again if they exceed the stratum's size and else topped up to it with uniform draws,
are exactly a bootstrap resample.

Twelve random bits give four counts, from a table in which each outcome has as many cells as its
chance can fill. The cells left over lead to an alias table, which has the rest of every chance.
"""

from typing import Any, NamedTuple

import numpy as np

from .intrinsics import wide_product
from .jit import In, Out, helper, i64, inlined, u64

DIRECT_BITS, TABLE_BITS = 12, 10
BLOCK_FOURS = 1000
LARGEST_LISTED_SUM = 10
"""The table lists the 1001 ways for four counts to add up to at most this."""
LARGEST_SUM = 47
"""Four counts add up to more than this with a chance under 1e-30."""
UNLISTED = 0xFFFFFFFF


class Draws(NamedTuple):
    """A resampling scheme. Each stratum starts at a multiple of 8 units."""

    starts: In
    sizes: In
    means: In
    tails: In  # the chance of any unlisted sum, over that of the least one
    direct: In  # (strata, cells): four counts, a byte each, or UNLISTED for the alias table
    cutoffs: In  # (strata, table size): a word under its cell's cutoff takes the first outcome
    outcomes: In  # (strata, twice the table size)
    fixed_sizes: bool
    jackknife: In  # if not empty, each unit's group; a "seed" is then the group to leave out


class Counts(NamedTuple):
    """One buffer of counts, seen one, four and eight units at a time."""

    ones: Out
    fours: Out
    eights: Out
    waiting: Out  # the fours of a block that need the alias table


def counts_buffer(n_units: int) -> Counts:
    eights = np.zeros(n_units // 8 + 1, np.uint64)
    return Counts(
        eights.view(np.uint8), eights.view(np.uint32), eights, np.empty(BLOCK_FOURS, np.uint32)
    )


@inlined
def _next_word(state: Any) -> tuple[Any, Any]:
    """The wyrand generator: its next state, and 64 random bits."""
    state += u64(0xA0761D6478BD642F)
    high, low = wide_product(state, state ^ u64(0xE7037ED1A0B428DB))
    return state, high ^ low


@helper
def _unlisted_outcome(word: Any, places: Any, mean: float, tail: float) -> Any:
    """Four counts with a sum too large for the table: first the sum, then where each draw falls."""
    rate, left = 4 * mean, tail * (i64(word >> u64(11)) * 2.0**-53)
    total, term = LARGEST_LISTED_SUM + 1, 1.0
    while left >= term and total < LARGEST_SUM:
        left -= term
        total += 1
        term *= rate / total
    outcome = u64(0)
    for _ in range(total):
        places, word = _next_word(places)
        outcome += u64(1) << (u64(8) * (word >> u64(62)))
    return outcome


@inlined
def _draw_directly(bits: Any, direct: In, i: Any, fours: Out, waiting: Out, count: Any) -> Any:
    outcome = direct[bits & u64((1 << DIRECT_BITS) - 1)]
    fours[i], waiting[count] = outcome, i
    return count + (u64(outcome) >> u64(31))


@inlined
def _draw_poisson(state: Any, draws: Draws, stratum: int, fours: Out, waiting: Out) -> Any:
    direct = draws.direct[stratum]
    cutoffs, outcomes = draws.cutoffs[stratum], draws.outcomes[stratum]
    count, whole = u64(0), u64(len(fours) // 5)
    for group in range(whole):
        state, word = _next_word(state)
        for part in range(u64(5)):
            bits, i = word >> u64(DIRECT_BITS) * part, u64(5) * group + part
            count = _draw_directly(bits, direct, i, fours, waiting, count)
    for i in range(u64(5) * whole, u64(len(fours))):
        state, word = _next_word(state)
        count = _draw_directly(word, direct, i, fours, waiting, count)
    for j in range(count):
        state, word = _next_word(state)
        cell = word & u64((1 << TABLE_BITS) - 1)
        outcome = u64(outcomes[cell + cell + u64(word >= cutoffs[cell])])
        if outcome == u64(UNLISTED):
            state, word = _next_word(state)
            state, places = _next_word(state)
            outcome = _unlisted_outcome(word, places, draws.means[stratum], draws.tails[stratum])
        fours[waiting[j]] = outcome
    return state


@inlined
def _top_up(state: Any, missing: int, ones: Out) -> Any:
    size = u64(len(ones))
    while missing:
        state, word = _next_word(state)
        unit, rest = wide_product(word, size)
        # Lemire's rejection, which makes every unit equally likely.
        if rest >= size or rest >= (u64(0) - size) % size:
            ones[unit] += 1
            missing -= 1
    return state


@inlined
def draw(draws: Draws, seed: Any, counts: Counts) -> None:
    """Fill `counts` with the resample of this seed."""
    if len(draws.jackknife):
        for unit in range(len(draws.jackknife)):
            counts.ones[unit] = (draws.jackknife[unit] >= 0) & (draws.jackknife[unit] != i64(seed))
        return
    state = u64(seed)
    for stratum in range(len(draws.sizes)):
        start, size = draws.starts[stratum], draws.sizes[stratum]
        fours = counts.fours[start // 4 : (start + size + 3) // 4]
        missing = -1
        while missing < 0:
            for first in range(0, len(fours), BLOCK_FOURS):
                block = fours[first : first + BLOCK_FOURS]
                state = _draw_poisson(state, draws, stratum, block, counts.waiting)
            if size % 4:
                fours[-1] &= (1 << 8 * (size % 4)) - 1
            missing = size - _total(fours) if draws.fixed_sizes else 0
        state = _top_up(state, missing, counts.ones[start : start + size])


@inlined
def _total(fours: In) -> Any:
    total = np.uint32(0)
    for i in range(len(fours)):
        total = np.uint32(total + (np.uint32(fours[i] * np.uint32(0x01010101)) >> np.uint32(24)))
    return i64(total)

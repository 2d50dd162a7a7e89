"""How many times each unit (a row, or a cluster) is drawn into a resample.

Independent Poisson counts, given their total, are multinomial. So counts with a mean a little
under 1, topped up to the stratum's size with uniform draws, are exactly a bootstrap resample.
Counts that overshoot the size are dropped, and every draw is then uniform.

A random byte gives a count under N_LIMITS, by how many limits it has reached. Each of those counts
has as many of the 256 values as its chance can fill. For the three or so left over, a whole word
decides, by cutoffs that hold the rest of every chance.

Counts go on a *sheet*, with a row for each unit and a *lane* for each resample. A small sample has
LANES of them, which fills the vectors and spreads the fixed costs; a large one has a single lane.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from .intrinsics import WINDOW, top_bits, under_in_window, viewed
from .jit import In, Out, helper, i64, inlined, u64
from .lanes import LANES, load_counts, plus, repeated, store

N_LIMITS, N_CUTOFFS = 5, 3 * WINDOW
"""A count above N_CUTOFFS has a chance under 2**-64."""
BLOCK_WORDS, POOL = 512, 1600
UNDECIDED = 128
HALF = 0xFFFFFFFF
STEP = 0x9E3779B97F4A7C15
SCRATCH, SPACE = 32, 872
"""In the 64-bit words of a `draw_space`, where the lanes' totals end, and where the rest does."""


class Draws(NamedTuple):
    """A resampling scheme with two strata, which start at multiples of 8 units. One may be empty."""

    starts: tuple[int, int]
    sizes: tuple[int, int]
    laws: In  # for each stratum, the cutoffs and then the limits
    fixed_sizes: bool
    lanes: int
    jackknife: In  # if not empty, each unit's group; a "seed" is then the group to leave out


def sheet_buffer(n_units: int, lanes: int) -> Out:
    """A byte for each unit and lane, as 64-bit words, with room for a last whole vector."""
    return np.zeros(n_units * lanes // 8 + 9, np.uint64)


def draw_space() -> Out:
    return np.zeros(SPACE, np.uint64)


@inlined
def _random(state: Any) -> Any:
    """The SplitMix64 generator's word for a state. Successive states are STEP apart."""
    state = (state ^ state >> u64(30)) * u64(0xBF58476D1CE4E5B9)
    state = (state ^ state >> u64(27)) * u64(0x94D049BB133111EB)
    return state ^ state >> u64(31)


@inlined
def _draw_poisson(state: Any, law: In, words: Out, n_words: int, queue: Out) -> Any:
    """Fill the bytes of the first words. Any bytes in the 56 after them must be counts too."""
    for i in range(n_words):
        state += u64(STEP)
        words[i] = _random(state)
    counts, one, limits = viewed(words, np.uint8), np.uint8, law[N_CUTOFFS:]
    a, b, c, d, e = one(limits[0]), one(limits[1]), one(limits[2]), one(limits[3]), one(limits[4])
    for i in range(8 * n_words):
        byte = counts[i]
        count = one(one(byte > a) + one(byte > b) + one(byte > c) + one(byte > d))
        counts[i] = one(UNDECIDED) if byte > e else count
    # Vectors with undecided bytes queue up, and settle one at each turn, so nothing mispredicts.
    waiting = u64(0)
    for start in range(u64(0), u64(8 * n_words), u64(64)):
        queue[waiting] = start
        waiting += u64(top_bits(counts, start) != 0)
    while waiting:
        again = u64(0)
        for turn in range(waiting):
            start, state = u64(queue[turn]), state + u64(STEP)
            marks, word = top_bits(counts, start), i64(_random(state))
            settled = under_in_window(law, u64(0), word)
            if settled == WINDOW:
                settled += under_in_window(law, u64(WINDOW), word)
                settled += under_in_window(law, u64(2 * WINDOW), word)
            counts[start + u64(trailing_zeros(marks))], queue[again] = settled, start
            again += u64(marks & (marks - u64(1)) != 0)
        waiting = again
    return state


@inlined
def _pick(bits: Any, size: Any, least: Any) -> tuple[Any, bool]:
    """The unit for the low 32 bits, and whether Lemire's rule rejects it to keep units equal."""
    product = (bits & u64(HALF)) * (size & u64(HALF))
    return product >> u64(32), product & u64(HALF) < least


@helper
def _add_draws(state: Any, n: int, size: Any, lane_bits: Any, pool: Out, counts: Out) -> Any:
    """Add 1 to a uniformly random unit in n lanes, which the 32-bit halves of `pool` name."""
    least, places, rejected = u64(2**32) % size, viewed(pool, np.uint32), False
    for i in range((n + 1) // 2):
        state += u64(STEP)
        word = _random(state)
        (low, unfair), (high, too) = _pick(word, size, least), _pick(word >> u64(32), size, least)
        pool[i] += (
            (high << u64(32) | low) << lane_bits | u64(unfair) << u64(31) | u64(too) << u64(63)
        )
        rejected |= unfair | too
    for i in range(n if rejected else 0):
        while places[i] >> 31:
            state += u64(STEP)
            unit, unfair = _pick(_random(state), size, least)
            lane = u64(places[i]) & (u64(1) << lane_bits) - u64(1)
            places[i] = unit << lane_bits | lane | u64(unfair) << u64(31)
    for i in range(n):
        counts[places[i]] += 1
    return state


@inlined
def _top_up(state: Any, totals: In, size: int, counts: Out, pool: Out) -> Any:
    lanes, n, owners = len(totals), 0, viewed(pool, np.uint32)
    lane_bits = u64(trailing_zeros(lanes))
    for lane in range(lanes):
        missing = size - i64(totals[lane])
        if missing < 0:
            missing = size
            for unit in range(size):
                counts[u64(unit * lanes + lane)] = 0
        while True:
            store(owners, u64(n), repeated(lane))
            n, missing = n + min(missing, LANES), missing - min(missing, LANES)
            if n > POOL:
                state, n = _add_draws(state, n, u64(size), lane_bits, pool, counts), 0
            if missing == 0:
                break
    return _add_draws(state, n, u64(size), lane_bits, pool, counts)


@inlined
def _total(fours: In) -> Any:
    total = np.uint32(0)
    for i in range(len(fours)):
        total = np.uint32(total + (np.uint32(fours[i] * np.uint32(0x01010101)) >> np.uint32(24)))
    return total


@inlined
def sum_rows(sheet: In, first: int, last: int) -> Any:
    """The total in each of LANES over these units, from a sheet's bytes."""
    total = repeated(0)
    for unit in range(u64(first), u64(last)):
        total = plus(total, load_counts(sheet, unit * u64(LANES)))
    return total


@helper
def fill_sheet(draws: Draws, seed: int, sheet: Out, space: Out) -> None:
    """Draw a `sheet_buffer` of resamples from this seed on, which is a multiple of the lanes."""
    lanes, state = draws.lanes, _random(u64(seed // draws.lanes))
    totals, scratch = viewed(space, np.uint32)[:lanes], space[SCRATCH:]
    for stratum in range(2 if draws.sizes[1] else 1):
        size, own = draws.sizes[stratum], sheet[draws.starts[stratum] * lanes // 8 :]
        n_words, counts = (size * lanes + 7) // 8, viewed(own, np.uint8)
        totals[0] = 0
        for first in range(0, n_words, BLOCK_WORDS):
            n = min(BLOCK_WORDS, n_words - first)
            state = _draw_poisson(state, draws.laws[stratum], own[first:], n, scratch)
            for past_end in range(size * lanes, 8 * (first + n)):
                counts[past_end] = 0
            totals[0] += _total(viewed(own[first : first + n], np.uint32)) if lanes == 1 else 0
        if draws.fixed_sizes:
            if lanes == LANES:
                store(totals, u64(0), sum_rows(counts, 0, size))
            state = _top_up(state, totals, size, counts, scratch)


@inlined
def draw(draws: Draws, seed: int, counts: Out, space: Out) -> None:
    """`fill_sheet` for one lane, which may be a jackknife's."""
    ones = viewed(counts, np.uint8)
    for unit in range(len(draws.jackknife)):
        ones[unit] = (draws.jackknife[unit] >= 0) & (draws.jackknife[unit] != seed)
    if len(draws.jackknife) == 0:
        fill_sheet(draws, seed, counts, space)

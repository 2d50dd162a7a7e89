"""A stable sort of words that fit in the cache, with an optional 64-bit load beside each.

Words are dealt into about as many value cells as there are words, and crowded cells are dealt
again. Each word is then within REACH places of home, and finds it by comparing itself with its
neighbours, which has no branches and runs in vector lanes.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros

from .jit import In, Out, helper, i64, inlined, u64
from .keys import key_of, word_of

REACH = 8
MOST_CELL_BITS = 15


class Desk(NamedTuple):
    """Working space for one thread's sorts."""

    words: Out
    loads: Out
    counters: Out


def desk(rows: int, word_type: Any, loaded: bool) -> Desk:
    """Space to sort up to `rows` words."""
    return Desk(
        np.empty(rows + 2 * REACH, word_type),
        np.empty(rows if loaded else 0, np.int64),
        np.empty(2 * rows + rows // 4 + 8, np.uint32),
    )


@inlined
def bit_length(value: Any) -> Any:
    return 64 - i64(leading_zeros(u64(value)))


@inlined
def copy(source: In, target: Out) -> None:
    for i in range(len(source)):
        target[i] = source[i]


@helper
def sort_words(words: Out, loads: Out, space: Desk) -> None:
    """Sort `words` in place. `loads` moves with them, unless it is empty."""
    n = len(words)
    if n < 2:
        return
    loaded = len(loads) > 0
    padded, dealt_loads = space.words, space.loads
    dealt = padded[REACH:]
    cells, crowded = space.counters[: 2 * n + 2], space.counters[2 * n + 2 :]

    crowded[0], crowded[1] = 0, n
    waiting = u64(2)
    first_deal = True
    while waiting:
        waiting -= u64(2)
        start, stop = u64(crowded[waiting]), u64(crowded[waiting + u64(1)])
        source = words if first_deal else dealt
        low, high = source[start], source[start]
        for i in range(start, stop):
            low, high = min(low, source[i]), max(high, source[i])
        if low == high:
            if first_deal:
                return
            continue
        if not first_deal:
            for i in range(start, stop):
                words[i] = dealt[i]
            if loaded:
                for i in range(start, stop):
                    loads[i] = dealt_loads[i]
        first_deal = False

        cell_bits = min(bit_length(stop - start), MOST_CELL_BITS)
        shift = u64(max(bit_length(high - low) - cell_bits, 0))
        n_cells = (u64(high - low) >> shift) + u64(1)
        for cell in range(n_cells):
            cells[cell] = 0
        for i in range(start, stop):
            cells[u64(words[i] - low) >> shift] += 1
        filled = start
        for cell in range(n_cells):
            size = u64(cells[cell])
            cells[cell] = filled
            if size > REACH + 1:
                crowded[waiting], crowded[waiting + u64(1)] = filled, filled + size
                waiting += u64(2)
            filled += size
        for i in range(start, stop):
            word = words[i]
            cell = u64(word - low) >> shift
            place = cells[cell]
            cells[cell] = place + 1
            dealt[place] = word
            if loaded:
                dealt_loads[place] = loads[i]

    for i in range(REACH):
        padded[i] = 0
        dealt[n + i] = -1
    homes = cells
    for i in range(n):
        word = padded[i + REACH]
        home = i
        for step in range(REACH):
            home += i64(padded[i + REACH + 1 + step] < word) - i64(padded[i + step] > word)
        homes[i] = home
    for i in range(n):
        words[homes[i]] = dealt[i]
    if loaded:
        for i in range(n):
            loads[homes[i]] = dealt_loads[i]


@helper
def sort_rows(scores: In, positive: In, loads: In, words: Out, moved: Out, space: Desk) -> Any:
    """Fill `words` and `moved` from the highest score down. Returns how many keys are below zero."""
    n = len(scores)
    below_zero = 0
    for i in range(n):
        below_zero += key_of(scores[i]) < 0
    if below_zero == 0 or below_zero == n:
        for i in range(n):
            words[i] = word_of(key_of(scores[i]), positive[i])
        copy(loads, moved)
    else:
        front, back = 0, below_zero
        for i in range(n):
            key = key_of(scores[i])
            sign = key >> 63
            place = u64(back + ((front - back) & sign))
            front -= sign
            back += 1 + sign
            words[place] = word_of(key, positive[i])
            if len(loads):
                moved[place] = loads[i]
    loaded = len(loads) > 0
    for start, stop in ((0, below_zero), (below_zero, n)):
        sort_words(words[start:stop], moved[start : stop if loaded else start], space)
    return below_zero

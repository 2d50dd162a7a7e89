"""A stable sort of words that fit in the cache, with an optional 64-bit load beside each.

Words are dealt into about as many value cells as there are words, and crowded cells are dealt
again. Each word is then within REACH places of home, and finds it by comparing itself with its
neighbours, which has no branches and runs in vector lanes.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros

from .jit import In, Out, helper, i64, inlined, pasted, u64
from .keys import key_of, word_of

REACH = 8
MOST_CELLS = 1 << 15
OCTAVE_BITS = 10
SMALL_CROWD = 64
"""Up to here, a crowd is dealt into few even cells, because choosing better ones costs more."""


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
        np.empty(3 * rows + rows // 4 + 24, np.uint32),
    )


@inlined
def bit_length(value: Any) -> Any:
    return 64 - i64(leading_zeros(u64(value)))


@inlined
def copy(source: In, target: Out) -> None:
    for i in range(len(source)):
        target[i] = source[i]


@inlined
def octaves(distance: Any) -> Any:
    """A piecewise linear log2(distance + 1), in 1024ths: under 2**16 for any word."""
    bits = np.float32(i64(u64(distance) >> u64(1)) + 1).view(np.uint32)
    return np.uint32(bits >> np.uint32(23 - OCTAVE_BITS)) - np.uint32(127 << OCTAVE_BITS)


@inlined
def even_cells(width: Any, wanted: int) -> tuple[Any, Any, Any]:
    """The shift and the scale that split 0 to `width` into up to `wanted` cells, and their number."""
    shift = u64(max(bit_length(width) - 16, 0))
    span = (width >> shift) + u64(1)
    n_cells = min(u64(min(wanted, MOST_CELLS)), span)
    return shift, np.uint32((n_cells << u64(16)) // span), n_cells


@inlined
def fill_cells(words: In, low: Any, shift: Any, scale: Any, cells: Out) -> None:
    for i in range(len(words)):
        cells[i] = np.uint32(np.uint32(u64(words[i] - low) >> shift) * scale) >> np.uint32(16)


@pasted
def _choose_cells(words: In, low: Any, high: Any, wanted: int, cells: Out) -> Any:
    """Give each word one of about `wanted` rising cells, and return their number."""
    width, near = u64(high - low), 0
    sampled = len(words) if width >> u64(16) and len(words) > SMALL_CROWD else 0
    for i in range(0, sampled, len(words) // 16 + 1):
        near += u64(words[i] - low) < width >> u64(10)
    shift, scale, n_cells = even_cells(width, wanted // 2 if near > 3 else wanted)
    fill_cells(words, low, shift, scale, cells)
    if near <= 3:
        return n_cells
    # Saturated probabilities crowd toward 1 on every scale, so cells go by logarithm as well.
    scale = np.uint32((n_cells << u64(16)) // u64(octaves(high - low) + 1))
    for i in range(len(words)):
        cells[i] += np.uint32(octaves(words[i] - low) * scale) >> np.uint32(16)
    return n_cells + n_cells


@helper
def sort_words(words: Out, loads: Out, space: Desk, even: bool) -> None:
    """Sort `words` in place. `loads` moves with them, unless it is empty.

    Words from a narrow range of scores are `even`, and need fewer cells.
    """
    n = len(words)
    if n < 2:
        return
    loaded = len(loads) > 0
    padded, dealt_loads = space.words, space.loads
    dealt = padded[REACH:]
    homes, cells, crowded = (
        space.counters[:n],
        space.counters[n : 3 * n + 16],
        space.counters[3 * n + 16 :],
    )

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
        if low == high or (high - low == 1 and not loaded):
            n_high = u64(0)
            for i in range(start, stop):
                n_high += u64(source[i] != low)
            for i in range(start, stop):
                source[i] = low if i < stop - n_high else high
            if first_deal:
                return
            continue
        if not first_deal:
            for i in range(start, stop):
                words[i] = dealt[i]
            if loaded:
                for i in range(start, stop):
                    loads[i] = dealt_loads[i]
        sparing = even if first_deal else stop - start <= SMALL_CROWD
        wanted = i64(stop - start) // 2 if sparing else i64(stop - start) * 3 // 2
        first_deal = False

        n_cells = _choose_cells(words[start:stop], low, high, wanted + 8, homes[start:stop])
        for cell in range(n_cells):
            cells[cell] = 0
        for i in range(start, stop):
            cells[homes[i]] += 1
        filled = start
        for cell in range(n_cells):
            size = u64(cells[cell])
            cells[cell] = filled
            if size > REACH + 1:
                crowded[waiting], crowded[waiting + u64(1)] = filled, filled + size
                waiting += u64(2)
            filled += size
        for i in range(start, stop):
            cell = homes[i]
            place = cells[cell]
            cells[cell] = place + 1
            dealt[place] = words[i]
            if loaded:
                dealt_loads[place] = loads[i]

    for i in range(REACH):
        padded[i] = 0
        dealt[n + i] = -1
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


@pasted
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
        sort_words(words[start:stop], moved[start : stop if loaded else start], space, False)
    return below_zero

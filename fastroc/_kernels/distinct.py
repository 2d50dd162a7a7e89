"""Distinct values: counting and numbering them in hash tables, and merging sorted tallies."""

from typing import Any

from .jit import In, Out, i64, inlined, kernel, u64
from .keys import key_of
from .ranges import BLOCK
from .sort import bit_length

LONGEST_PROBE = 32


@inlined
def _mix(value: Any) -> Any:
    return (u64(value) ^ (u64(value) >> u64(32))) * u64(0x9E3779B97F4A7C15)


@kernel
def count_distinct(scores: In, positive: In, space: Out, keys: Out, counts: Out) -> bool:
    """Add rows to an open hash table of 2**k slots; False if it has become too crowded.

    Slot s counts its negatives in counts[2s] and its positives in counts[2s + 1]. `space` is a
    `block_space`.
    """
    mask, places = u64(len(counts) - 1), space[BLOCK:]
    shift = u64(65 - bit_length(mask))
    for start in range(0, len(scores), BLOCK):
        block, labels = scores[start : start + BLOCK], positive[start:]
        for i in range(len(block)):
            space[i] = key_of(block[i])
            places[i] = _mix(space[i]) >> shift << u64(1) | u64(labels[i])
        for i in range(len(block)):
            place, probes = u64(places[i]), 0
            while keys[place >> u64(1)] != space[i]:
                if counts[place] == 0 and counts[place ^ u64(1)] == 0:
                    keys[place >> u64(1)] = space[i]
                elif probes == LONGEST_PROBE:
                    return False
                else:
                    place = (place + u64(2)) & mask
                    probes += 1
            counts[place] += 1
    return True


@inlined
def _number(rows: In, width: int, table: Out, firsts: Out, seen: Out, codes: Out) -> int:
    mask = u64(len(table) - 1)
    shift = u64(64 - bit_length(mask))
    found = 0
    for i in range(len(rows)):
        digest = u64(0)
        for j in range(width):
            digest = _mix(digest + u64(rows[i, j]))
        slot = digest >> shift
        while True:
            if table[slot] == 0:
                if found == len(firsts):
                    return -1
                firsts[found] = i
                for j in range(width):
                    seen[found, j] = rows[i, j]
                found += 1
                table[slot] = found
            code = u64(i64(table[slot]) - 1)
            unlike = u64(0)
            for j in range(width):
                unlike |= u64(seen[code, j] ^ rows[i, j])
            if not unlike:
                break
            slot = (slot + u64(1)) & mask
        codes[i] = code
    return found


@kernel
def number_rows(rows: In, table: Out, firsts: Out, seen: Out, codes: Out) -> int:
    """Number the distinct rows of a matrix as they first appear, and note where they do.

    `table` has 2**k zeros, and `seen` gets the rows.
    Returns how many there are, or -1 if `firsts` cannot hold them.
    """
    if rows.shape[1] == 1:  # a known width has no inner loops
        return _number(rows, 1, table, firsts, seen, codes)
    return _number(rows, rows.shape[1], table, firsts, seen, codes)


@kernel
def merge_cells(
    left_scores: In,
    left_pos: In,
    left_neg: In,
    right_scores: In,
    right_pos: In,
    right_neg: In,
    scores: Out,
    pos: Out,
    neg: Out,
) -> int:
    """Merge two lists of falling scores with their weights. Returns the merged length."""
    left, right = (left_scores, left_pos, left_neg), (right_scores, right_pos, right_neg)
    i, j, n = u64(0), u64(0), 0
    while i < u64(len(left[0])) and j < u64(len(right[0])):
        a, b = left[0][i], right[0][j]
        take_left, take_right = a >= b, b >= a
        scores[n] = max(a, b)
        pos[n] = left[1][i] * take_left + right[1][j] * take_right
        neg[n] = left[2][i] * take_left + right[2][j] * take_right
        i += u64(take_left)
        j += u64(take_right)
        n += 1
    for rest, start in ((left, i), (right, j)):
        for k in range(start, u64(len(rest[0]))):
            scores[n], pos[n], neg[n] = rest[0][k], rest[1][k], rest[2][k]
            n += 1
    return n

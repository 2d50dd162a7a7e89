"""Distinct values: counting and numbering them in hash tables, and merging sorted tallies."""

from typing import Any

from .jit import In, Out, i64, inlined, kernel, u64
from .sort import bit_length

LONGEST_PROBE = 32
GOLDEN = 0x9E3779B97F4A7C15


@inlined
def _mix(value: Any) -> Any:
    return (u64(value) ^ (u64(value) >> u64(32))) * u64(GOLDEN)


@inlined
def _find_slot(bits: Any, slot: Any, seen: Out, counts: In) -> Any:
    """The slot of these bits, which is taken if need be; -1 if the search is too long."""
    for _ in range(LONGEST_PROBE):
        if seen[slot] == bits or counts[slot + slot] + counts[slot + slot + u64(1)] == 0:
            seen[slot] = bits
            return i64(slot)
        slot = (slot + u64(1)) & u64(len(seen) - 1)
    return -1


@kernel
def count_distinct(bits: In, positive: In, seen: Out, counts: Out, places: Out) -> bool:
    """Add rows to an open hash table of 2**k slots; False if it has become too crowded.

    Slot s has a score's bits in seen[s], and counts its negatives and positives from counts[2s].
    `places` is working space for a block of rows.
    """
    shift, one = u64(64 - bit_length(len(seen) - 1)), u64(1)
    for start in range(0, len(bits), len(places)):
        block, labels = bits[start : start + len(places)], positive[start:]
        for i in range(len(block)):
            places[i] = u64(block[i]) * u64(GOLDEN) >> shift << one | u64(labels[i])
        for i in range(len(block)):
            place = u64(places[i])
            if seen[place >> one] != block[i]:
                slot = _find_slot(block[i], place >> one, seen, counts)
                if slot < 0:
                    return False
                place = u64(slot) << one | place & one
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


@kernel
def mark_second(rows: In, marks: Out) -> int:
    """Mark the rows of a matrix that differ from the first, and return where one first does.

    0 if none does, and -1 as soon as there is a third distinct row.
    """
    second = 0
    for i in range(len(rows)):
        from_first = from_second = u64(0)
        for j in range(rows.shape[1]):
            from_first |= u64(rows[i, j] ^ rows[0, j])
            from_second |= u64(rows[i, j] ^ rows[u64(second), j])
        if min(from_first, from_second):
            if second:
                return -1
            second = i
        marks[i] = from_first != 0
    return second

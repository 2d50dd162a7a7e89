"""Tallies of distinct scores: counting into a hash table, and merging."""

from .jit import In, Out, kernel, u64
from .keys import key_of
from .sort import bit_length

_GOLDEN = 0x9E3779B97F4A7C15
LONGEST_PROBE = 32


@kernel
def count_distinct(scores: In, positive: In, keys: Out, counts: Out) -> bool:
    """Add rows to an open hash table of 2**k slots; False if it has become too crowded.

    Slot s counts its negatives in counts[2s] and its positives in counts[2s + 1].
    """
    mask = u64(len(keys) - 1)
    shift = u64(64 - bit_length(mask))
    for i in range(len(scores)):
        key = key_of(scores[i])
        slot = ((u64(key) ^ (u64(key) >> u64(32))) * u64(_GOLDEN)) >> shift
        probes = 0
        while keys[slot] != key:
            if counts[slot + slot] == 0 and counts[slot + slot + u64(1)] == 0:
                keys[slot] = key
            elif probes == LONGEST_PROBE:
                return False
            else:
                slot = (slot + u64(1)) & mask
                probes += 1
        counts[slot + slot + u64(positive[i])] += 1
    return True


@kernel
def merge_cells(
    left: tuple[In, In, In], right: tuple[In, In, In], scores: Out, pos: Out, neg: Out
) -> int:
    """Merge two lists of (falling scores, positives, negatives). Returns the merged length."""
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

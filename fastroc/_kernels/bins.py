"""Bins over keys. Each is an aligned block of 2**k keys, so any two are nested or apart."""

from .jit import In, Out, kernel, u64
from .ranges import BLOCK, Ranges, locate
from .sort import bit_length
from .sweep import weight_at


@kernel
def count_parts(
    scores: In, positive: In, weights: In, ranges: Ranges, keys: Out, parts: Out, counts: Out
) -> None:
    """Note each row's part, and add its weight to counts[part, positive]."""
    for start in range(0, len(scores), BLOCK):
        locate(scores[start : start + BLOCK], ranges, keys, parts[start:])
        for i in range(u64(start), u64(min(start + BLOCK, len(scores)))):
            counts[parts[i], u64(positive[i])] += weight_at(weights, i)


@kernel
def mark_parts(parts: In, chosen: In, marks: Out) -> None:
    for i in range(len(parts)):
        marks[i] = chosen[parts[i]]


@kernel
def weigh_joints(low: In, high: In, mass_before: In, levels: Out, stack: Out, mass: Out) -> None:
    """For each two neighbours: the k of the least block that holds both, and the mass in it.

    The bins run by their low ends, and a block comes before the bins inside it.
    """
    n = len(levels)
    for i in range(n):
        levels[i] = bit_length(
            (low[i] ^ low[i + 1]) | (low[i] ^ high[i]) | (low[i + 1] ^ high[i + 1])
        )
    # A block reaches to the nearest joint of a higher level on either side.
    for backward in (False, True):
        depth = 0
        for step in range(n):
            i = n - 1 - step if backward else step
            while depth and levels[stack[depth - 1]] <= levels[i]:
                depth -= 1
            if backward:
                mass[i] = mass_before[stack[depth - 1] + 1 if depth else n + 1] - mass[i]
            else:
                mass[i] = mass_before[stack[depth - 1] + 1 if depth else 0]
            stack[depth] = i
            depth += 1

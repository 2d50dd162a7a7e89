"""The AUC's pairs, for samples that need no deal."""

from .intrinsics import WINDOW, rank_in_window
from .jit import In, Out, i64, kernel, u64
from .keys import has_nan
from .ranges import BLOCK, Ranges, locate


@kernel
def sum_ranks(scores: In, ranges: Ranges, table: In, keys: Out, starts: Out) -> int:
    """Twice the keys of `table` under each score's, plus those equal; -1 if a score is NaN.

    The table is sorted and ends in WINDOW larger keys. A score's part is a place to start from.
    """
    total = u64(0)
    for first in range(0, len(scores), BLOCK):
        block = scores[first : first + BLOCK]
        if has_nan(block):
            return -1
        locate(block, ranges, keys, starts)
        for i in range(len(block)):
            start = u64(starts[i])
            total += start + start + rank_in_window(table, start, keys[i])
            while table[start + u64(WINDOW - 1)] <= keys[i]:
                start += u64(WINDOW)
                total += rank_in_window(table, start, keys[i])
    return i64(total)  # type: ignore[no-any-return]


@kernel
def count_in_order(scores: In, positive: In, rising: bool) -> tuple[int, int, int]:
    """Twice U and the class sizes of the rows that have labels; -1s unless all are in order."""
    in_order = True
    for i in range(len(scores) - 1):
        in_order &= scores[i] <= scores[i + 1] if rising else scores[i] >= scores[i + 1]
    if not in_order:
        return -1, -1, -1
    # A pair counts 2 if its positive comes first, and 1 if it ties.
    pos = tied_pos = tied_neg = total = 0
    for i in range(len(positive)):
        same, negative = -i64(scores[i] == scores[u64(max(i - 1, 0))]), i64(positive[i]) - 1
        tied_pos, tied_neg = tied_pos & same, tied_neg & same
        total += (2 * pos - tied_pos) & negative | tied_neg & ~negative
        pos, tied_pos, tied_neg = pos + 1 + negative, tied_pos + 1 + negative, tied_neg - negative
    neg = len(positive) - pos
    return 2 * pos * neg - total if rising else total, pos, neg

"""Many small samples in one call: rows are grouped into segments, and each is sorted and read."""

import math

from .intrinsics import WINDOW, viewed
from .jit import In, Out, helper, i64, inlined, kernel, pasted
from .keys import has_nan
from .readings import AREA, Reading, area, read
from .sort import Desk, sort_rows
from .summaries import (
    AUC,
    N_NEG,
    N_POS,
    NEG,
    POS,
    Slate,
    add_moments,
    square_shares,
    summarise_pairs,
)
from .sweep import count_wins, is_negative, rank_words, tally_words, weigh_ranks


@pasted
def wins_of_halves(words: In, middle: int) -> tuple[int, int]:
    """Twice the Mann-Whitney U and the number of positives, from what `sort_rows` gives."""
    upper_wins, upper_pos, _ = count_wins(words[:middle])
    lower_wins, lower_pos, _ = count_wins(words[middle:])
    across = upper_pos * (len(words) - middle - lower_pos)
    return upper_wins + lower_wins + 2 * across, upper_pos + lower_pos


@helper
def tally_halves(words: In, weights: In, middle: int, space: Slate) -> tuple[int, int]:
    """Tally what `sort_rows` gives. Returns the vertices in the first half, and in both."""
    split = tally_words(words[:middle], weights[:middle], 0.0, 0.0, space.tp[1:], space.fp[1:])
    tp, fp = space.tp[split:], space.fp[split:]
    return split, split + tally_words(
        words[middle:], weights[middle:], tp[0], fp[0], tp[1:], fp[1:]
    )


@inlined
def _count_positives(words: In) -> int:
    count = len(words)
    for i in range(len(words)):
        count -= is_negative(words[i])
    return count


@inlined
def _read_segment(
    words: In, weights: In, middle: int, reading: Reading, moments: bool, space: Slate, row: Out
) -> None:
    split, size = tally_halves(words, weights, middle, space)
    tp, fp = space.tp[: size + 1], space.fp[: size + 1]
    row[POS], row[NEG] = tp[-1], fp[-1]
    read(reading, tp, fp, row[AUC:])
    if moments:
        if len(weights):
            square_shares(words[:middle], weights[:middle], tp[-1], fp[-1], 0, space)
            square_shares(words[middle:], weights[middle:], tp[-1], fp[-1], split, space)
        kept = size if len(weights) else 0
        add_moments(tp, fp, space.pos_squares[:kept], space.neg_squares[:kept], row)


@kernel
def summarise_segments(
    scores: In,
    positive: In,
    loads: In,
    bounds: In,
    reading: Reading,
    moments: bool,
    sorted_words: Out,
    sorted_weights: Out,
    desk: Desk,
    space: Slate,
    keys: Out,
    table: Out,
) -> bool:
    """A summary of each segment, with `reading` for its AUC; False if a score is NaN.

    `loads` are the weights' bits. `keys` is a `pair_space`, for the segments that fit in it.
    """
    for segment in range(len(table)):
        start, stop, row = bounds[segment], bounds[segment + 1], table[segment]
        words, weights = sorted_words[: stop - start], sorted_weights[: stop - start]
        inputs = scores[start:stop], positive[start:stop], loads[start:stop]
        if has_nan(inputs[0]):
            return False
        if len(words) + WINDOW <= keys.shape[1] and len(weights) == 0 and reading.kind == AREA:
            n_pos = summarise_pairs(inputs[0], inputs[1], moments, keys, row)
        else:
            moved = viewed(weights, loads.dtype)
            middle = sort_rows(inputs[0], inputs[1], inputs[2], words, moved, desk)
            if moments or len(weights) or reading.kind != AREA:
                _read_segment(words, weights, middle, reading, moments, space, row)
                n_pos = _count_positives(words) if len(weights) else i64(row[POS])
            else:
                twice_wins, n_pos = wins_of_halves(words, middle)
                row[POS], row[NEG] = n_pos, len(words) - n_pos
                row[AUC] = twice_wins / max(2 * row[POS] * row[NEG], 1.0)
        row[N_POS], row[N_NEG] = n_pos, len(words) - n_pos
        if reading.kind == AREA and (n_pos == 0 or n_pos == len(words)):
            row[AUC] = math.nan
    return True


@kernel
def place_segments(
    scores: In,
    positive: In,
    loads: In,
    bounds: In,
    places: In,
    sorted_words: Out,
    sorted_places: Out,
    sorted_weights: Out,
    desk: Desk,
    space: Slate,
    aucs: Out,
    influence: Out,
) -> None:
    """The AUC of each segment, and each row's influence on it. `places` counts up from 0."""
    for segment in range(len(aucs)):
        own, n = slice(bounds[segment], bounds[segment + 1]), bounds[segment + 1] - bounds[segment]
        words, slots, weights = sorted_words[:n], sorted_places[:n], sorted_weights[:n]
        middle = sort_rows(scores[own], positive[own], places[:n], words, slots, desk)
        for i in range(len(weights)):
            weights[i] = loads[bounds[segment] + slots[i]]
        split, size = tally_halves(words, weights, middle, space)
        tp, fp = space.tp[: size + 1], space.fp[: size + 1]
        aucs[segment] = area(tp, fp)
        for half, above in ((slice(0, middle), 0), (slice(middle, n), split)):
            rank_words(words[half], slots[half], above, tp, fp, influence[own])
        weigh_ranks(influence[own], positive[own], loads[own], tp[-1], fp[-1], aucs[segment])

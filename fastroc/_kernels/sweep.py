"""Sweeps over sorted words, from the highest score down. In a tie, positives come first."""

from typing import Any, NamedTuple

from .jit import In, Out, helper, i64, inlined, kernel, u64
from .keys import key_in, score_of


class Parts(NamedTuple):
    """Sorted words in parts. No tie spans two parts, and no part has keys of both signs."""

    words: In
    weights: In  # in the order of the words; empty means that every weight is 1
    bounds: In
    below_zero: In
    pos_above: In  # the weight of positives in earlier parts, with the total last
    neg_above: In


@inlined
def _weight(weights: In, i: int) -> Any:
    return weights[i] if len(weights) else 1.0


@helper
def count_wins(words: In) -> tuple[int, int, int]:
    """Twice the Mann-Whitney U, the number of positives, and the number of distinct scores."""
    n = len(words)
    if n == 0:
        return 0, 0, 0
    negatives, places, distinct, mixed = i64(words[0] & u64(1)), 0, 1, 0
    for i in range(1, n):
        negative = i64(words[i] & u64(1))
        change = u64(words[i] ^ words[i - 1])
        negatives += negative
        places += i & -negative
        distinct += change > u64(1)
        mixed += change == u64(1)
    # So far each tied pair is a whole win. Ties of both classes give half of that back.
    twice_wins = 2 * places - negatives * (negatives - 1)
    if mixed:
        tied, previous = 0, words[0]
        for word in words:
            negative = i64(word & u64(1))
            tied = (tied & -i64(u64(word ^ previous) <= u64(1))) + 1 - negative
            twice_wins -= tied & -negative
            previous = word
    return twice_wins, n - negatives, distinct


@helper
def class_weights(words: In, weights: In) -> tuple[float, float]:
    """The weight of each class, added up in the order that every other sweep uses."""
    pos, neg = 0.0, 0.0
    for i in range(len(words)):
        weight = _weight(weights, i)
        negative = weight * (words[i] & u64(1))
        pos += weight - negative
        neg += negative
    return pos, neg


@helper
def weigh_wins(words: In, weights: In, pos_total: float, neg_total: float) -> float:
    """The weighted AUC of one part, given its `class_weights`; 0 if it lacks a class."""
    if pos_total == 0 or neg_total == 0:
        return 0.0
    scale = min(1 / neg_total, 1e300)
    seen, above, wins, losses = 0.0, 0.0, 0.0, 0.0
    previous = words[0]
    for i in range(len(words)):
        word, weight = words[i], _weight(weights, i)
        above = seen if u64(word ^ previous) > u64(1) else above
        negative = weight * (word & u64(1))
        seen += weight - negative
        wins += negative * scale * (seen + above)
        losses += negative * scale * ((pos_total - seen) + (pos_total - above))
        previous = word
    # Counting both sides makes a perfect ranking exactly 1.
    return wins / (wins + losses) if wins else 0.0


@kernel
def weigh_parts(words: In, weights: In, bounds: In, with_wins: bool, out: Out) -> None:
    """For each part, the weight of its positives and negatives, and its own AUC if asked."""
    for part in range(len(out)):
        start, stop = bounds[part], bounds[part + 1]
        pos, neg = class_weights(words[start:stop], weights[start:stop])
        out[part, 0], out[part, 1] = pos, neg
        if with_wins:
            out[part, 2] = weigh_wins(words[start:stop], weights[start:stop], pos, neg)


@kernel
def tally_parts(
    parts: Parts,
    first: int,
    last: int,
    vertices_above: In,
    cumulative: bool,
    like: In,
    scores: Out,
    tp: Out,
    fp: Out,
) -> None:
    """Write each distinct score with its class weights, from slot 1 on.

    With `cumulative`, the weights are those of all rows at or above the score.
    """
    for part in range(first, last):
        start, stop = parts.bounds[part], parts.bounds[part + 1]
        if start == stop:
            continue
        words, weights = parts.words[start:stop], parts.weights[start:stop]
        pos_above = parts.pos_above[part] if cumulative else 0.0
        neg_above = parts.neg_above[part] if cumulative else 0.0
        below_zero = parts.below_zero[part]
        slot, previous = u64(vertices_above[part] + 1), words[0]
        pos, neg = 0.0, 0.0
        for i in range(len(words)):
            word, weight = words[i], _weight(weights, i)
            fresh = u64(word ^ previous) > u64(1)
            slot += u64(fresh)
            if not cumulative:
                pos, neg = pos * (not fresh), neg * (not fresh)
            negative = weight * (word & u64(1))
            pos += weight - negative
            neg += negative
            scores[slot] = score_of(key_in(word, below_zero, words), like)
            tp[slot], fp[slot] = pos_above + pos, neg_above + neg
            previous = word


class Frame(NamedTuple):
    """Where a part stands in its sample."""

    pos_above: float
    neg_above: float
    pos_total: float
    neg_total: float
    auc: float


@helper
def place_rows(words: In, weights: In, rows: In, frame: Frame, influence: Out) -> None:
    """Write each row's influence on the AUC: its share of its class, times placement minus AUC."""
    n = len(words)
    pos, neg = 0.0, 0.0
    start = 0
    while start < n:
        pos_before, neg_before = pos, neg
        stop = start
        while stop < n and u64(words[u64(stop)] ^ words[u64(start)]) <= u64(1):
            weight = _weight(weights, u64(stop))
            negative = weight * (words[u64(stop)] & u64(1))
            pos += weight - negative
            neg += negative
            stop += 1
        tpr = (frame.pos_above + (pos + pos_before) * 0.5) / frame.pos_total
        fpr = (frame.neg_above + (neg + neg_before) * 0.5) / frame.neg_total
        while start < stop:
            i = u64(start)
            is_negative = float(words[i] & u64(1))
            placement = is_negative * tpr + (1 - is_negative) * (1 - fpr)
            total = is_negative * frame.neg_total + (1 - is_negative) * frame.pos_total
            influence[u64(rows[i])] = _weight(weights, i) / total * (placement - frame.auc)
            start += 1


@kernel
def place_parts(parts: Parts, first: int, last: int, rows: In, auc: float, influence: Out) -> None:
    """`place_rows` for a run of parts."""
    pos_total, neg_total = parts.pos_above[-1], parts.neg_above[-1]
    for part in range(first, last):
        start, stop = parts.bounds[part], parts.bounds[part + 1]
        frame = Frame(parts.pos_above[part], parts.neg_above[part], pos_total, neg_total, auc)
        words, weights = parts.words[start:stop], parts.weights[start:stop]
        place_rows(words, weights, rows[start:stop], frame, influence)

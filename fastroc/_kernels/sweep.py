"""Sweeps over sorted words, from the highest score down. In a tie, positives come first.

`weights` lie in the order of the words. An empty array means that every weight is 1.
"""

from typing import Any, NamedTuple

import numpy as np

from .jit import In, Out, helper, i64, inlined, kernel, pasted, u64
from .keys import key_in, score_of

SHORT_TIE = 10


class Parts(NamedTuple):
    """Sorted words in parts. No tie spans two parts, and no part has keys of both signs."""

    words: In
    weights: In
    bounds: In
    vertices_above: In  # the number of distinct scores in earlier parts


@inlined
def weight_at(weights: In, i: int) -> Any:
    return weights[i] if len(weights) else 1.0


@inlined
def is_negative(word: Any) -> Any:
    return i64(word & u64(1))


@inlined
def differ(word: Any, other: Any) -> Any:
    """1 if two words have different scores, else 0."""
    return u64(u64(word ^ other) > u64(1))


@helper
def count_wins(words: In) -> tuple[int, int, int]:
    """Twice the Mann-Whitney U, the number of positives, and the number of distinct scores."""
    n = len(words)
    if n == 0:
        return 0, 0, 0
    negatives, places, distinct, mixed = is_negative(words[0]), 0, 1, 0
    for i in range(1, n):
        negative = is_negative(words[i])
        change = u64(words[i] ^ words[i - 1])
        negatives += negative
        places += i & -negative
        distinct += change > u64(1)
        mixed += change == u64(1)
    # So far each tied pair is a whole win. Ties of both classes give half of that back.
    twice_wins = 2 * places - negatives * (negatives - 1)
    return twice_wins - (_tied_pairs(words) if mixed else 0), n - negatives, distinct


@inlined
def _mixed_pairs(words: In, distance: int) -> Any:
    """The pairs this far apart that have one score and both classes."""
    pairs, later = np.uint32(0), words[distance:]
    for i in range(len(later)):
        pairs = np.uint32(pairs + (words[i] ^ later[i] == 1))
    return i64(pairs)


@pasted
def _tied_pairs(words: In) -> int:
    pairs = 0
    if _mixed_pairs(words, SHORT_TIE) == 0:  # then a few passes in vector lanes beat one without
        for distance in range(1, SHORT_TIE):
            found = _mixed_pairs(words, distance)
            if found == 0:
                break
            pairs += found
        return pairs
    tied, previous = 0, words[0]
    for word in words:
        negative = is_negative(word)
        tied = (tied & (i64(differ(word, previous)) - 1)) + 1 - negative
        pairs += tied & -negative
        previous = word
    return pairs


@helper
def tally_words(
    words: In, weights: In, pos_above: float, neg_above: float, tp: Out, fp: Out
) -> Any:
    """Write the running class weights at each distinct score, and return how many there are."""
    if len(words) == 0:
        return 0
    slot, previous, pos, neg = u64(0), words[0], 0.0, 0.0
    for i in range(len(words)):
        word, weight = words[i], weight_at(weights, i)
        slot += differ(word, previous)
        negative = weight * is_negative(word)
        pos += weight - negative
        neg += negative
        tp[slot], fp[slot] = pos_above + pos, neg_above + neg
        previous = word
    return i64(slot) + 1


@kernel
def weigh_parts(parts: Parts, first: int, last: int, totals: Out) -> None:
    """The weight of each class in each part, added up in the order that `tally_words` uses."""
    for part in range(first, last):
        pos, neg = 0.0, 0.0
        for i in range(u64(parts.bounds[part]), u64(parts.bounds[part + 1])):
            negative = parts.weights[i] * is_negative(parts.words[i])
            pos += parts.weights[i] - negative
            neg += negative
        totals[part, 0], totals[part, 1] = pos, neg


@kernel
def tally_parts(parts: Parts, first: int, last: int, above: In, tp: Out, fp: Out) -> None:
    """The vertices of a run of parts. `above` has the class weights before each part."""
    for part in range(first, last):
        start, stop = parts.bounds[part], parts.bounds[part + 1]
        words, weights = parts.words[start:stop], parts.weights[start:stop]
        slot = parts.vertices_above[part] + 1
        tally_words(words, weights, above[part, 0], above[part, 1], tp[slot:], fp[slot:])


@helper
def list_words(words: In, below_zero: bool, scores: Out) -> None:
    """Fill `scores`, which has just room for them, with the distinct scores of the words."""
    if len(scores) == len(words):
        for i in range(len(words)):
            scores[i] = score_of(key_in(words[i], below_zero, words), scores)
        return
    slot, previous = u64(0), words[0]
    for word in words:
        slot += differ(word, previous)
        scores[slot] = score_of(key_in(word, below_zero, words), scores)
        previous = word


@kernel
def list_scores(parts: Parts, first: int, last: int, below_zero: In, scores: Out) -> None:
    """The score of each vertex in a run of parts."""
    for part in range(first, last):
        words = parts.words[parts.bounds[part] : parts.bounds[part + 1]]
        found = scores[parts.vertices_above[part] + 1 : parts.vertices_above[part + 1] + 1]
        list_words(words, below_zero[part], found)


@helper
def rank_words(words: In, places: In, above: int, tp: In, fp: In, ranks: Out) -> None:
    """Write each row's *rank* to its place: twice the other class's weight above it, plus that tied.

    `above` vertices come before these rows.
    """
    vertex = u64(above)
    for i in range(len(words)):
        vertex += differ(words[i], words[u64(max(i - 1, 0))])
        negative = float(is_negative(words[i]))
        rank = negative * (tp[vertex] + tp[vertex + u64(1)])
        ranks[u64(places[i])] = rank + (1 - negative) * (fp[vertex] + fp[vertex + u64(1)])


@kernel
def rank_parts(parts: Parts, places: In, tp: In, fp: In, ranks: Out) -> None:
    for part in range(len(parts.bounds) - 1):
        own = slice(parts.bounds[part], parts.bounds[part + 1])
        rank_words(parts.words[own], places[own], parts.vertices_above[part], tp, fp, ranks)


@helper
def weigh_ranks(ranks: Out, positive: In, weights: In, pos: float, neg: float, auc: float) -> None:
    """Turn ranks into influences on the AUC: a row's share of its class, times placement - AUC."""
    for i in range(len(ranks)):
        outscored = ranks[i] / (2 * (neg if positive[i] else pos))
        placement = 1 - outscored if positive[i] else outscored
        ranks[i] = weight_at(weights, i) / (pos if positive[i] else neg) * (placement - auc)


@kernel
def slot_influence(
    ranks: Out, positive: In, weights: In, pos: float, neg: float, auc: float, slots: In, out: Out
) -> None:
    weigh_ranks(ranks, positive, weights, pos, neg, auc)
    for i in range(len(ranks)):
        out[u64(slots[i])] = ranks[i]


@kernel
def split_classes(parts: Parts, loads: In, positives: Out, negatives: Out, stops: Out) -> None:
    """Part the loads, if any, by class. Each output needs one spare place.

    `stops` gets the rows of each class at or above each vertex after the origin.
    """
    words, pos, neg, vertex = parts.words, u64(0), u64(0), u64(0)
    for part in range(len(parts.bounds) - 1):
        start, stop = u64(parts.bounds[part]), u64(parts.bounds[part + 1])
        previous = ~words[start] if start < stop else words[0]
        for i in range(start, stop):
            if len(loads):
                positives[pos], negatives[neg] = loads[i], loads[i]
            neg += u64(is_negative(words[i]))
            pos += u64(1 - is_negative(words[i]))
            vertex, previous = vertex + differ(words[i], previous), words[i]
            stops[0, vertex], stops[1, vertex] = pos, neg


@kernel
def unpack_words(words: In, below_zero: bool, scores: Out, positive: Out) -> None:
    for i in range(len(words)):
        scores[i] = score_of(key_in(words[i], below_zero, words), scores)
        positive[i] = not is_negative(words[i])

"""A route around the sort, for large unweighted samples with few distinct scores."""

import numpy as np

from .._kernels.distinct import count_distinct
from .._types import Array
from . import threads
from .ordering import UnrankedError, word_type
from .sample import Sample

MOST_DISTINCT = 12_000


def _likely_distinct(keys: Array) -> float:
    """Chao's estimate of the number of distinct scores, from a sorted survey."""
    # A key that is seen r times is equal to the one k places on r - k times.
    on_one, on_two, on_three = (np.count_nonzero(keys[k:] == keys[:-k]) for k in (1, 2, 3))
    seen, again, thrice = len(keys) - on_one, on_one - on_two, on_two - on_three
    once, twice = seen - again, again - thrice
    return float(seen + once * (once - 1) / (2 * twice + 2))


def count_few_scores(sample: Sample, survey: Array) -> Sample | None:
    """The same sample, with counts as the weights of a few rows; None if there are too many."""
    likely = _likely_distinct(survey)
    if likely > min(MOST_DISTINCT, len(sample) / 32):
        return None
    n_slots, kind = (
        min(32 << max(int(likely).bit_length(), 7), 1 << 16),
        word_type(sample.score_dtype),
    )
    tables: list[tuple[Array, Array]] = []  # about one for each thread
    crowded = False

    def count(rows: slice) -> None:
        nonlocal crowded
        with threads.borrowed(
            tables, lambda: (np.zeros(n_slots, kind), np.zeros(2 * n_slots, int))
        ) as table:
            bits = sample.scores_at(rows).view(kind)
            if not (crowded or count_distinct(bits, sample.positive_at(rows), *table)):
                crowded = True

    threads.run(count, threads.spans(len(sample)), sample.workers)
    if crowded:
        return None
    bits, counts = map(np.concatenate, zip(*tables, strict=True))
    used = (counts > 0).nonzero()[0]
    scores = bits[used >> 1].view(sample.score_dtype)
    if np.count_nonzero(scores != scores):
        raise UnrankedError
    return Sample(used & 1 == 1, scores, True, counts[used].astype(float), workers=sample.workers)

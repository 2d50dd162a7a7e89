"""A route around the sort, for large unweighted samples with few distinct scores."""

import numpy as np

from .._kernels.distinct import count_distinct
from .._types import Array
from . import threads
from .ordering import UnrankedError, word_type
from .ranges import distinct
from .sample import Sample

MOST_DISTINCT = 12_000

Table = tuple[Array, Array, Array]
"""The last three arguments of `count_distinct`."""


def _likely_distinct(keys: Array) -> float:
    """Chao's estimate of the number of distinct scores, from a sorted survey."""
    # A key that is seen r times is equal to the one k places on r - k times.
    on_one, on_two, on_three = (np.count_nonzero(keys[k:] == keys[:-k]) for k in (1, 2, 3))
    seen, again, thrice = len(keys) - on_one, on_one - on_two, on_two - on_three
    once, twice = seen - again, again - thrice
    return float(seen + once * (once - 1) / (2 * twice + 2))


def _entries(table: Table) -> tuple[Array, Array, Array]:
    """The bits, the class and the count of each score that a class has."""
    seen, counts, _ = table
    used = (counts > 0).nonzero()[0]
    return seen[used >> 1], used & 1 == 1, counts[used]


def count_few_scores(sample: Sample, survey: Array) -> Sample | None:
    """The same sample, with counts as the weights of a few rows; None if there are too many."""
    likely = _likely_distinct(survey)
    if likely > min(MOST_DISTINCT, len(sample) / 32):
        return None
    n_slots = min(16 << max(int(likely).bit_length(), 7), 1 << 16)
    kind, crowded = word_type(sample.score_dtype), False
    tables: list[Table] = []  # about one for each thread

    def new_table() -> Table:
        return np.zeros(n_slots, kind), np.zeros(2 * n_slots, np.int64), np.empty(256, np.uint32)

    def count(rows: slice) -> None:
        nonlocal crowded
        with threads.borrowed(tables, new_table) as table:
            bits = sample.scores_at(rows).view(kind)
            if not (crowded or count_distinct(bits, sample.positive_at(rows), *table)):
                crowded = True

    threads.run(count, threads.spans(len(sample)), sample.workers)
    if crowded:
        tables.clear()  # a helper thread that has yet to wake would keep them alive
        return None
    bits, positive, counts = map(np.concatenate, zip(*map(_entries, tables), strict=True))
    scores = bits.view(sample.score_dtype)
    if np.count_nonzero(scores != scores):
        raise UnrankedError
    # Fuller tables crowd or not by how the rows were shared, and the route shows in the last bit.
    if len(bits) > n_slots // 4 and len(distinct(bits)) > n_slots // 4:
        return None
    return Sample(positive, scores, True, counts.astype(float), workers=sample.workers)

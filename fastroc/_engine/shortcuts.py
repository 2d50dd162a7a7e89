"""Routes around the sort, for large unweighted samples with few distinct scores or a rare class."""

import numpy as np

from .._kernels.distinct import count_distinct
from .._kernels.ranges import BLOCK, count_above
from .._types import Array
from . import threads
from .ordering import distinct, index_ranges, keys_of, scattered_rows
from .sample import Sample

MOST_DISTINCT = 12_000
RARE_SHARE = 0.04
MOST_RARE_ROWS = 120_000
LONG_TASK_ROWS = 1 << 21


def _likely_distinct(keys: Array) -> float:
    """Chao's estimate of the number of distinct scores, from a sorted survey."""
    repeats = np.diff(np.flatnonzero(keys[1:] != keys[:-1]), prepend=-1, append=len(keys) - 1)
    once, twice = np.count_nonzero(repeats == 1), np.count_nonzero(repeats == 2)
    return float(len(repeats) + once * (once - 1) / (2 * twice + 2))


def count_few_scores(sample: Sample, survey: Array) -> tuple[Array, Array, Array] | None:
    """The rising keys with their positives and negatives; None if there are too many."""
    likely = _likely_distinct(survey)
    if likely > min(MOST_DISTINCT, len(sample) / 32):
        return None
    n_slots = min(max(16 << int(likely).bit_length(), 1 << 14), 1 << 16)

    def count(task: slice) -> tuple[Array, Array] | None:
        keys, counts = np.zeros(n_slots, np.int64), np.zeros(2 * n_slots, np.uint32)
        rows = sample.take(task)
        for chunk in threads.spans(len(rows), 4 * threads.CHUNK_ROWS):
            if not count_distinct(rows.scores_at(chunk), rows.positive_at(chunk), keys, counts):
                return None
        used = np.flatnonzero(counts.view(np.uint64))
        return keys[used], counts.reshape(-1, 2)[used]

    tasks = threads.even_spans(len(sample), LONG_TASK_ROWS, sample.workers)
    tables = [table for table in threads.run(count, tasks, sample.workers) if table is not None]
    if len(tables) < len(tasks):
        return None
    keys, counts = (np.concatenate(pieces) for pieces in zip(*tables, strict=True))
    found = distinct(keys)
    cells = found.searchsorted(keys)
    return found, np.bincount(cells, counts[:, 1]), np.bincount(cells, counts[:, 0])


def count_rare_class(sample: Sample) -> tuple[int, int, int] | None:
    """Twice U and the class sizes, by looking rows up among the rare class; None if it has none."""
    n = len(sample)
    seen = sample.positive_at(scattered_rows(n, 1024))
    share = np.count_nonzero(seen) / len(seen)
    if min(share, 1 - share) > min(RARE_SHARE, MOST_RARE_ROWS / n):
        return None
    rare_positives = bool(share < 0.5)

    def rare_keys(rows: slice) -> Array:
        positive = sample.positive_at(rows)
        found = np.flatnonzero(positive if rare_positives else ~positive)
        return keys_of(sample.take(rows).scores_at(found))

    tasks = threads.even_spans(n, 4 * threads.CHUNK_ROWS, sample.workers)
    keys = np.concatenate(threads.run(rare_keys, tasks, sample.workers))
    if not 0 < len(keys) <= 4 * MOST_RARE_ROWS:
        return None
    keys.sort()
    last = np.flatnonzero(np.append(keys[1:] != keys[:-1], True))
    ranges = index_ranges(keys[last], spare_bits=3)
    totals = np.append(0, last + 1).astype(np.uint32)

    def count(rows: slice) -> int:
        inputs = sample.scores_at(rows), sample.positive_at(rows), not rare_positives
        space = np.empty(BLOCK, np.int64), np.empty(BLOCK, np.uint32)
        return int(count_above(*inputs, ranges, totals, *space))

    twice_above = sum(threads.run(count, tasks, sample.workers))
    rare, common = len(keys), n - len(keys)
    if rare_positives:
        return twice_above, rare, common
    return 2 * rare * common - twice_above, common, rare

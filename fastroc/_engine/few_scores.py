"""A route around the sort, for large unweighted samples with few distinct scores."""

import numpy as np

from .._kernels.distinct import count_distinct
from .._kernels.ranges import block_space
from .._types import Array
from . import threads
from .ordering import distinct
from .sample import Sample

MOST_DISTINCT = 12_000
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
            inputs = rows.scores_at(chunk), rows.positive_at(chunk)
            if not count_distinct(*inputs, block_space(), keys, counts):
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

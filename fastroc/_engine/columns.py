"""AUCs and summaries for each column of a matrix of scores."""

from collections.abc import Callable

import numpy as np

from .._kernels import rivals
from .._kernels.moves import transpose
from .._kernels.ranges import BLOCK, block_space
from .._kernels.readings import Reading
from .._kernels.sort import desk
from .._types import Array
from . import batches, threads
from .batches import AREA_READING
from .ordering import running_total, word_type
from .sample import Sample, for_kernels, kernel_dtype

LINE_COLUMNS = 8
"""The columns that share a cache line, and so cost little more to read than one."""


def _as_rows(scores: Array, columns: slice) -> Array:
    """Some columns, as the rows of a matrix for kernels."""
    kind, is_packed = kernel_dtype(scores.dtype), scores.flags.c_contiguous and scores.flags.aligned
    if scores.dtype != kind or not is_packed or scores.shape[1] == 1:
        return for_kernels(scores[:, columns].T, kind)
    rows = np.empty((columns.stop - columns.start, len(scores)), kind)
    transpose(scores, columns.start, rows)
    return rows


def are_short(scores: Array) -> bool:
    """Whether `rival_wins` is the quickest way to these classes' unweighted AUCs.

    With more classes than rows, its table would be larger than the scores.
    """
    return scores.shape[1] <= len(scores) <= batches.LONG_SEGMENT


def rival_wins(codes: Array, sizes: Array, scores: Array, workers: int) -> Array:
    """(k, k): twice the U of each class against each other, in the first one's column.

    `codes` has each row's class, and `sizes` each class's number of rows.
    """
    (n, k), most = scores.shape, max(int(sizes.max()), BLOCK)
    rows, bounds = codes.argsort(kind="stable").view(np.uintp), running_total(sizes)
    wins, kind = np.zeros((k, k), np.int64), kernel_dtype(scores.dtype)

    def count(span: slice) -> None:
        inputs, word = (_as_rows(scores, span), span.start, rows, bounds), word_type(kind)
        sorting = np.empty(most, kind), np.empty(most, word), desk(most, word, False)
        searching = rivals.tree_space(most), block_space(), np.empty(BLOCK, np.uint32)
        rivals.count_rival_wins(*inputs, *sorting, *searching, wins)

    n_tasks = len(threads.even_spans(n * k, max(threads.CHUNK_ROWS, LINE_COLUMNS * n), workers))
    threads.run(count, threads.spans(k, -(-k // n_tasks)), workers)
    return wins


def summarise_columns(
    scores: Array,
    positive_of: Callable[[slice], Array],
    weights_of: Callable[[slice], Array] | Array | None,
    workers: int,
    statistic: Reading = AREA_READING,
) -> Array:
    """A summary of each column of `scores`, with `statistic` in the place of the AUC.

    The two functions give the labels and weights for a slice of the columns: one row for each, or
    one for all.
    """
    n, k = scores.shape

    def sample_of(columns: slice) -> Sample:
        def flat(values: Array) -> Array:
            full = np.empty((columns.stop - columns.start, n), values.dtype)
            full[:] = values
            return full.ravel()

        weights = weights_of(columns) if callable(weights_of) else weights_of
        block = _as_rows(scores, columns).ravel()
        loads = None if weights is None else flat(weights)
        return Sample(flat(positive_of(columns)), block, True, loads)

    return batches.summarise_segments(sample_of, np.arange(k + 1) * n, statistic, False, workers)

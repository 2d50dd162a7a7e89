"""Summaries of many samples at once: the groups of one sample, or the columns of a matrix."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from .._kernels import segments
from .._kernels.readings import AREA, Reading
from .._kernels.sort import desk
from .._kernels.summaries import AUC, N_NEG, N_POS, NEG, POS, WIDTH, slate
from .._types import Array
from . import areas, tally, threads
from .ordering import running_total, word_type
from .placements import place
from .sample import Sample, for_kernels, kernel_dtype

LONG_SEGMENT = 150_000
"""Longer segments are split by score range, as a single sample is."""
AREA_READING = tally.reading(AREA)


def stable_slots(codes: Array, n_codes: int) -> tuple[Array, Array]:
    """Each row's place in a stable sort by code, and where each code's rows start and end."""
    counts, slots = np.zeros(n_codes, np.int64), np.empty(len(codes), np.int64)
    segments.count_codes(codes, counts)
    bounds = running_total(counts)
    segments.assign_slots(codes, bounds.copy(), slots)
    return slots, bounds


def scattered(values: Array, slots: Array) -> Array:
    """`values` with each moved to its slot."""
    moved, bits = np.empty_like(values), f"u{values.itemsize}"
    segments.scatter(values.view(bits), slots, moved.view(bits))
    return moved


def grouped(sample: Sample, codes: Array, n_codes: int) -> tuple[Sample, Array]:
    """The sample with the rows of each code together, in order, and the bounds of each code."""
    n = len(sample)
    spans = threads.even_spans(n, n, sample.workers if n_codes < n // 8 else 1)
    counts = np.zeros((len(spans), n_codes), np.int64)
    threads.run(
        lambda i: segments.count_codes(codes[spans[i]], counts[i]),
        range(len(spans)),
        sample.workers,
    )
    bounds = running_total(counts.sum(axis=0))
    cursors = running_total(counts)[:-1] + bounds[:-1]
    moved = np.empty(n, sample.score_dtype), np.empty(n, bool), np.empty_like(sample.loads)

    def move(i: int) -> None:
        rows = sample.take(spans[i])
        inputs = rows.scores_at(), rows.positive_at(), rows.loads
        segments.group_rows(codes[spans[i]], *inputs, cursors[i], *moved)

    threads.run(move, range(len(spans)), sample.workers)
    weights = None if sample.weights is None else moved[2]
    return Sample(moved[1], moved[0], True, weights, workers=sample.workers), bounds


def _each_run(work: Callable[[slice, Array, int], object], bounds: Array, workers: int) -> None:
    """Call `work(segments, their own bounds, workers)` on runs. A long segment is a run alone."""
    long = np.flatnonzero(bounds[1:] - bounds[:-1] > LONG_SEGMENT)
    tasks = threads.even_spans(int(bounds[-1]), threads.CHUNK_ROWS, workers)
    cuts = bounds.searchsorted([task.start for task in tasks]).tolist()
    runs = list(pairwise(sorted({*cuts, *long.tolist(), *(long + 1).tolist(), len(bounds) - 1})))
    # Where long segments are many, a thread to each beats sharing every one.
    inner = 1 if len(long) >= 4 * threads.thread_count(workers) else workers

    def of_run(run: tuple[int, int]) -> None:
        own = bounds[run[0] : run[1] + 1]
        work(slice(*run), own - own[0], inner)

    threads.run(of_run, runs, workers)


def _summarise_long(sample: Sample, statistic: Reading, moments: bool) -> Array:
    if statistic.kind == AREA:
        return areas.summarise(sample, moments=moments)
    row, n_pos = np.zeros(WIDTH), np.count_nonzero(sample.positive_at())
    _, tp, fp = tally.tally(sample, with_scores=False)
    row[[POS, NEG, N_POS, N_NEG]] = tp[-1], fp[-1], n_pos, len(sample) - n_pos
    row[AUC] = tally.read(statistic, tp, fp)[0]
    return row


def _summarise_run(
    sample: Sample, bounds: Array, statistic: Reading, moments: bool, table: Array
) -> None:
    longest = int((bounds[1:] - bounds[:-1]).max())
    if longest > LONG_SEGMENT:
        table[0] = _summarise_long(sample, statistic, moments)
        return
    word, weighted = word_type(sample.score_dtype), sample.weights is not None
    rows = sample.scores_at(), sample.positive_at(), sample.loads.view(np.int64)
    ordered = np.empty(longest, word), np.empty(longest if weighted else 0)
    needs_curve = moments or weighted or statistic.kind != AREA
    space = desk(longest, word, weighted), slate(longest if needs_curve else 0)
    segments.summarise_segments(*rows, bounds, statistic, moments, *ordered, *space, table)


def _summarise(
    sample_of: Callable[[slice], Sample],
    bounds: Array,
    statistic: Reading,
    moments: bool,
    workers: int,
) -> Array:
    """Summarise segments, where `sample_of` gives the rows of a run of them."""
    table = np.zeros((len(bounds) - 1, WIDTH))

    def fill(run: slice, own: Array, inner: int) -> None:
        _summarise_run(replace(sample_of(run), workers=inner), own, statistic, moments, table[run])

    _each_run(fill, bounds, workers)
    if statistic.kind == AREA:
        table[table[:, N_POS] * table[:, N_NEG] == 0, AUC] = np.nan
    return table


def summarise_groups(sample: Sample, bounds: Array, *, moments: bool = False) -> Array:
    """A summary of each stretch of rows."""

    def sample_of(run: slice) -> Sample:
        return sample.take(slice(bounds[run.start], bounds[run.stop]))

    return _summarise(sample_of, bounds, AREA_READING, moments, sample.workers)


def place_groups(sample: Sample, bounds: Array, influence: Array) -> Array:
    """The AUC of each stretch of rows, all with both classes. Writes each row's influence on it."""
    aucs = np.empty(len(bounds) - 1)

    def fill(run: slice, own: Array, inner: int) -> None:
        span = slice(bounds[run.start], bounds[run.stop])
        rows, longest = replace(sample.take(span), workers=inner), int(np.diff(own).max())
        places, word = np.arange(longest), word_type(rows.score_dtype)
        if longest > LONG_SEGMENT:
            aucs[run] = place(rows, places, rows.loads, influence[span]).auc
            return
        inputs = rows.scores_at(), rows.positive_at(), rows.loads, own, places
        ordered = np.empty(longest, word), places.copy(), np.empty(min(longest, len(rows.loads)))
        space = desk(longest, word, True), slate(longest)
        segments.place_segments(*inputs, *ordered, *space, aucs[run], influence[span])

    _each_run(fill, bounds, sample.workers)
    return aucs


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
            return np.ascontiguousarray(
                np.broadcast_to(values, (columns.stop - columns.start, n))
            ).ravel()

        weights = weights_of(columns) if callable(weights_of) else weights_of
        block = for_kernels(scores[:, columns].T, kernel_dtype(scores.dtype)).ravel()
        loads = None if weights is None else flat(weights)
        return Sample(flat(positive_of(columns)), block, True, loads)

    return _summarise(sample_of, np.arange(k + 1) * n, statistic, False, workers)

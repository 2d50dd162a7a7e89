"""Summaries of many samples at once, laid end to end as segments."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from .._kernels import moves, segments
from .._kernels.readings import AREA, Reading
from .._kernels.sort import desk
from .._kernels.summaries import AUC, N_NEG, N_POS, NEG, POS, WIDTH, pair_space, slate
from .._types import Array
from . import areas, tally, threads
from .ordering import UnrankedError, word_type
from .placements import place
from .sample import Sample

SHORT_SEGMENT = 100
"""Up to here, comparing all pairs is quicker than sorting."""
LONG_SEGMENT = 150_000
"""Longer segments are split by score range, as a single sample is."""
AREA_READING = tally.reading(AREA)
_NO_LABELS = np.empty(0, bool)
Task = tuple[slice, Array]


def _cursors(codes: Array, positive: Array, n_piles: int, workers: int) -> tuple[list[Task], Array]:
    """Spans of rows, each with its first place in every pile; and where the piles start and end."""
    n, spans = len(codes), [slice(0, len(codes))]
    if n > max(4 * n_piles, threads.CHUNK_ROWS // 2):
        spans = threads.even_spans(n, n, workers)
    # Each task's counters have cache lines to themselves.
    counts = np.zeros((len(spans), n_piles + 32), np.uint32 if n < 2**32 else np.int64)
    tasks, bounds = list(zip(spans, counts, strict=True)), np.zeros(n_piles + 1, np.int64)
    threads.run(lambda t: moves.count_piles(codes[t[0]], positive[t[0]], t[1]), tasks, workers)
    moves.counts_to_cursors(counts, bounds)
    return tasks, bounds


def stable_slots(codes: Array, n_codes: int, workers: int) -> tuple[Array, Array]:
    """Each row's place in a stable sort by code, and where each code's rows start and end."""
    tasks, bounds = _cursors(codes, _NO_LABELS, n_codes, workers)
    slots = np.empty(len(codes), np.int64)
    threads.run(lambda t: moves.assign_slots(codes[t[0]], t[1], slots[t[0]]), tasks, workers)
    return slots, bounds


def scattered(values: Array, slots: Array) -> Array:
    """`values` with each moved to its slot."""
    moved, bits = np.empty_like(values), f"u{values.itemsize}"
    moves.scatter(values.view(bits), slots, moved.view(bits))
    return moved


def count_by_class(sample: Sample, codes: Array, n_codes: int) -> Array:
    """The negatives and then the positives of each code in turn."""
    bounds = _cursors(codes, sample.positive_at(), 2 * n_codes, sample.workers)[1]
    return bounds[1:] - bounds[:-1]


def grouped(sample: Sample, codes: Array, n_codes: int) -> tuple[Sample, Array]:
    """The sample with the rows of each code together, negatives first, and the bounds of each code."""
    n, workers, positive = len(sample), sample.workers, sample.positive_at()
    # Each code's classes are parted too, which spares moving the labels.
    tasks, bounds = _cursors(codes, positive, 2 * n_codes, workers)
    scores, weights = np.empty(n, sample.score_dtype), np.empty_like(sample.loads)

    def move(task: Task) -> None:
        rows, cursors = task
        inputs = codes[rows], positive[rows], sample.scores_at(rows), sample.loads[rows]
        moves.group_rows(*inputs, cursors, scores, weights)

    threads.run(move, tasks, workers)
    labels = np.empty(n + 32, bool)
    moves.mark_odd_piles(bounds, labels)
    moved = Sample(labels[:n], scores, True, weights if len(weights) else None, workers=workers)
    return moved, bounds[::2].copy()


def _each_run(work: Callable[[slice, Array, int], object], bounds: Array, workers: int) -> None:
    """Call `work(segments, their own bounds, workers)` on runs. A long segment is a run alone."""
    if bounds[-1] <= min(threads.CHUNK_ROWS // 4, LONG_SEGMENT):
        work(slice(0, len(bounds) - 1), bounds, workers)
        return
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
    sample: Sample, bounds: Array, statistic: Reading, moments: bool, table: Array, workers: int
) -> None:
    longest = int((bounds[1:] - bounds[:-1]).max())
    if longest > LONG_SEGMENT:
        table[0] = _summarise_long(replace(sample, workers=workers), statistic, moments)
        return
    word, weighted = word_type(sample.score_dtype), sample.weights is not None
    rows = sample.scores_at(), sample.positive_at(), sample.loads.view(np.int64)
    ordered = np.empty(longest, word), np.empty(longest if weighted else 0)
    needs_curve = moments or weighted or statistic.kind != AREA
    space = (
        desk(longest, word, weighted),
        slate(longest if needs_curve else 0),
        pair_space(SHORT_SEGMENT),
    )
    if not segments.summarise_segments(*rows, bounds, statistic, moments, *ordered, *space, table):
        raise UnrankedError


def summarise_segments(
    sample_of: Callable[[slice], Sample],
    bounds: Array,
    statistic: Reading,
    moments: bool,
    workers: int,
) -> Array:
    """Summarise segments, where `sample_of` gives the rows of a run of them."""
    table = np.zeros((len(bounds) - 1, WIDTH))

    def fill(run: slice, own: Array, inner: int) -> None:
        _summarise_run(sample_of(run), own, statistic, moments, table[run], inner)

    _each_run(fill, bounds, workers)
    return table


def summarise_groups(sample: Sample, bounds: Array, *, moments: bool = False) -> Array:
    """A summary of each stretch of rows."""

    def sample_of(run: slice) -> Sample:
        return sample.take(slice(bounds[run.start], bounds[run.stop]))

    return summarise_segments(sample_of, bounds, AREA_READING, moments, sample.workers)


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

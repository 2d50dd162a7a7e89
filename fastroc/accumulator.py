"""A ROC curve built from batches."""

import threading
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np

from ._engine import tally, threads
from ._engine.bins import NO_BINS, Bins
from ._engine.cells import NO_CELLS, Cells, cells_of
from ._engine.sample import Sample, kernel_dtype
from ._inputs import labels, options
from ._inputs.rows import read_pair
from ._inputs.shards import Profile, read_shard
from ._thresholds import scale_in
from ._types import Array, ArrayLike, NanPolicy
from .curve import ROC, curve_of

FORMAT = 1
LEAST_BUFFER_ROWS = 1 << 15
ROWS_PER_BIN = 64
"""A bounded accumulator bins this many rows at a time, for each of its bins."""
MOST_BINS = 1 << 24


class Counts(NamedTuple):
    """Falling scores with the positives and negatives at each: the arguments of `ROC.from_counts`."""

    scores: Array
    positives: Array
    negatives: Array


class _Buffer(NamedTuple):
    """Rows that wait to be sorted together. The arrays have room for more."""

    positive: Array = np.empty(0, bool)
    scores: Array = np.empty(0)
    weights: Array = np.empty(0)
    size: int = 0

    def plus(self, sample: Sample, dtype: np.dtype[Any], weighted: bool) -> "_Buffer":
        start, stop, grown = self.size, self.size + len(sample), self
        if (
            stop > len(self.scores)
            or dtype != self.scores.dtype
            or (weighted and not len(self.weights))
        ):
            room = max(stop, 2 * start)
            grown = _Buffer(np.empty(room, bool), np.empty(room, dtype), np.ones(room * weighted))
            for old, new in zip(self[:3], grown[:3], strict=True):
                new[: min(start, len(old))] = old[:start]
        grown.positive[start:stop], grown.scores[start:stop] = sample.positive_at(), sample.scores
        grown.weights[start:stop] = 1 if sample.weights is None else sample.weights
        return _Buffer(*grown[:3], stop)

    def sample(self, workers: int) -> Sample:
        weights = self.weights[: self.size] if len(self.weights) else None
        return Sample(
            self.positive[: self.size], self.scores[: self.size], True, weights, workers=workers
        )


class _State(NamedTuple):
    """Everything seen so far. Each change makes a new one, so that a refused batch leaves no trace."""

    profile: Profile = Profile()
    pos_label: Any = None  # as first given or inferred
    n_pos: int = 0
    n_neg: int = 0
    buffer: _Buffer = _Buffer()
    cells: Cells = NO_CELLS
    bins: Bins = NO_BINS


class Accumulator:
    """Collects batches, and merges with others, in any order.

    By default it is exact, and its memory follows the number of distinct scores. With `max_bins`
    its memory is fixed, and `auc_bounds` says how far off it can be.

    >>> accumulator = Accumulator().update([0, 0], [1, 3]).update([1, 1], [2, 4])
    >>> accumulator.roc().auc
    0.75
    """

    def __init__(
        self,
        max_bins: int | None = None,
        *,
        pos_label: Any = None,
        nan_policy: NanPolicy = "raise",
        workers: int | None = None,
    ) -> None:
        self._max_bins = (
            None if max_bins is None else options.integer("max_bins", max_bins, 2, MOST_BINS)
        )
        self._nan_policy = options.choice("nan_policy", nan_policy, ("raise", "omit"))
        self._workers = options.workers(workers)
        self._pos_label = pos_label
        self._state = _State()
        self._lock = threading.RLock()

    @property
    def max_bins(self) -> int | None:
        return self._max_bins

    @property
    def n_pos(self) -> int:
        return self._state.n_pos

    @property
    def n_neg(self) -> int:
        return self._state.n_neg

    def update(
        self,
        y_true: ArrayLike,
        y_score: ArrayLike,
        *,
        sample_weight: ArrayLike = None,
        pos_label: Any = None,
        nan_policy: NanPolicy | None = None,
    ) -> Self:
        """Add a batch, which may be empty or of one class. Rows without weights weigh 1."""
        how = {"nan_policy": nan_policy or self._nan_policy, "workers": self._workers}
        shard = read_shard(
            read_pair(y_true, y_score, sample_weight=sample_weight, allow_empty=True, **how)
        )
        if len(shard.rows) == 0:
            return self
        with self._lock:
            profile = self._state.profile.join(shard.profile, shard.places)
            chosen = self._positive_label(profile, pos_label)
            sample, state = shard.sample(chosen), self._admitting(profile, chosen)
            n_pos = int(np.count_nonzero(sample.positive_at()))
            state = state._replace(
                n_pos=state.n_pos + n_pos, n_neg=state.n_neg + len(sample) - n_pos
            )
            self._state = self._adding(state, sample)
        return self

    def merge(self, other: "Accumulator") -> Self:
        """Add everything that another accumulator has seen, which stays as it is."""
        if not isinstance(other, Accumulator):
            raise TypeError(f"other must be an Accumulator, not {type(other).__name__}")
        if self._max_bins is None and other._max_bins is not None:
            raise ValueError(
                "an exact accumulator cannot take in one with max_bins; merge the other way"
            )
        theirs = other._settled()
        if theirs.profile.dtype is None:
            return self
        with self._lock:
            profile = self._state.profile.join(theirs.profile)
            chosen = self._positive_label(profile, theirs.pos_label)
            state = self._admitting(profile, chosen)
            state = state._replace(
                n_pos=state.n_pos + theirs.n_pos, n_neg=state.n_neg + theirs.n_neg
            )
            if self._max_bins is not None:
                state = state._replace(bins=state.bins.plus(theirs.bins, self._max_bins))
            self._state = self._with_cells(state, theirs.cells)
        return self

    def counts(self) -> Counts:
        """The count, or weight, of each class at each score. A bin stands at its lowest score."""
        profile, cells = self._read()
        if profile.weighted:
            return Counts(*(own.copy() for own in cells))
        return Counts(cells.scores.copy(), cells.pos.astype(np.int64), cells.neg.astype(np.int64))

    def roc(self) -> ROC:
        """The curve so far. With `max_bins`, its `binned` is True."""
        with self._lock:
            state, (profile, cells) = self._with_both_classes(), self._read()
        scores, tp, fp = tally.from_cells(*cells)
        exact = self._max_bins is None
        scale = scale_in(scores, profile.dtype if exact else scores.dtype, profile.categories)
        curve = curve_of(
            scale, tp, fp, weighted=profile.weighted, source="exact" if exact else "binned"
        )
        return replace(curve, n_pos=state.n_pos, n_neg=state.n_neg)

    def auc_bounds(self) -> tuple[float, float]:
        """Two numbers that the exact AUC is sure to lie between. They are equal if it is known."""
        if self._max_bins is None:
            return (self.roc().auc,) * 2
        state = self._with_both_classes()
        return self._all_bins(state, self._max_bins).auc_bounds(state.profile.weighted)

    def _positive_label(self, profile: Profile, given: Any) -> Any:
        """The label that is positive in every batch, by whichever option or inference says."""
        earlier = self._pos_label if self._state.pos_label is None else self._state.pos_label
        chosen = labels.positive_label(profile.classes, earlier if given is None else given)
        if earlier is not None and chosen != earlier:
            raise ValueError(f"pos_label must stay {earlier!r}, but is now {chosen!r}")
        return chosen

    def _admitting(self, profile: Profile, pos_label: Any) -> _State:
        if self._max_bins is not None and (profile.large or profile.categories is not None):
            raise ValueError("with max_bins, y_score must be numbers that a float64 holds exactly")
        return self._state._replace(profile=profile, pos_label=pos_label)

    def _adding(self, state: _State, sample: Sample) -> _State:
        dtype = kernel_dtype(state.profile.dtype or sample.scores.dtype)
        # Waiting for as many rows as there are cells keeps the merges to O(n log n) in all.
        worth_sorting = max(LEAST_BUFFER_ROWS, len(state.cells.scores), 8 * (self._max_bins or 0))
        if len(sample) >= worth_sorting:
            return self._absorbing(state, sample)
        state = state._replace(buffer=state.buffer.plus(sample, dtype, state.profile.weighted))
        return self._flushed(state) if state.buffer.size >= worth_sorting else state

    def _flushed(self, state: _State) -> _State:
        if state.buffer.size == 0:
            return state
        return self._absorbing(state._replace(buffer=_Buffer()), state.buffer.sample(self._workers))

    def _absorbing(self, state: _State, sample: Sample) -> _State:
        if self._max_bins is None:
            return self._with_cells(state, cells_of(sample))
        most_rows = max(ROWS_PER_BIN * self._max_bins, 16 * threads.CHUNK_ROWS)
        while len(sample):
            # Rows are sorted until there are bins, so the first portion is a small one.
            size = most_rows if len(state.bins.low) else most_rows // 8
            bins, left = state.bins.absorb(sample.take(slice(size)), self._max_bins)
            state, sample = state._replace(bins=bins), sample.take(slice(size, None))
            state = self._with_cells(state, cells_of(left)) if len(left) else state
        return state

    def _with_cells(self, state: _State, cells: Cells) -> _State:
        dtype = state.profile.dtype or cells.scores.dtype
        state = state._replace(cells=state.cells.cast(dtype).plus(cells.cast(dtype)))
        if self._max_bins is not None and len(state.cells.scores) > self._max_bins // 4:
            return state._replace(cells=NO_CELLS, bins=self._all_bins(state, self._max_bins))
        return state

    @staticmethod
    def _all_bins(state: _State, most: int) -> Bins:
        return state.bins.plus(Bins.of_cells(state.cells), most)

    def _settled(self) -> _State:
        with self._lock:
            self._state = self._flushed(self._state)
            return self._state

    def _with_both_classes(self) -> _State:
        state = self._settled()
        if not state.profile.classes:
            raise ValueError("there are no rows: the accumulator is empty")
        labels.require_both(state.profile.classes)
        return state

    def _read(self) -> tuple[Profile, Cells]:
        state = self._settled()
        if self._max_bins is None or state.profile.dtype is None:
            return state.profile, state.cells
        return state.profile, self._all_bins(state, self._max_bins).cells()

    def __repr__(self) -> str:
        return f"Accumulator(max_bins={self._max_bins}, n_pos={self.n_pos}, n_neg={self.n_neg})"

    def __getstate__(self) -> dict[str, Any]:
        """Built-in types and arrays only, so that later releases can read it."""
        state = self._settled()
        bins = state.bins
        return {
            "format": FORMAT,
            "options": (self._max_bins, self._pos_label, self._nan_policy, self._workers),
            "profile": state.profile._asdict(),
            "seen": (state.pos_label, state.n_pos, state.n_neg),
            "cells": tuple(state.cells),
            "bins": (bins.low, bins.high, bins.weights, bins.fullest),
        }

    def __setstate__(self, stored: dict[str, Any]) -> None:
        if stored["format"] != FORMAT:
            raise ValueError(
                f"this accumulator has format {stored['format']}, from a later fastroc"
            )
        self._max_bins, self._pos_label, self._nan_policy, self._workers = stored["options"]
        pos_label, n_pos, n_neg = stored["seen"]
        contents = _Buffer(), Cells(*stored["cells"]), Bins(*stored["bins"])
        self._state = _State(Profile(**stored["profile"]), pos_label, n_pos, n_neg, *contents)
        self._lock = threading.RLock()

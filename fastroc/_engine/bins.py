"""A bounded summary of float64 scores, which knows the range of scores that each count came from.

Bins are aligned blocks of keys, joined where they hold least. A bin that later rows would overfill
takes no more; finer bins grow inside it. So the bins follow scores that crowd or drift.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .._kernels import bins as kernels
from .._kernels.keys import LARGEST_KEY
from .._kernels.ranges import Ranges, block_space
from .._types import Array
from . import threads
from .cells import Cells, cells_of, sample_of_counts
from .ordering import running_total
from .ranges import distinct, index_ranges, keys_of, scores_of
from .sample import Sample
from .tally import tally, tally_auc

FLOAT = np.dtype(np.float64)
INFINITY_KEY = 0x7FF0000000000000 - 1
"""The key of minus infinity, and two less than minus that of infinity. Beyond lie the NaNs."""


@dataclass(frozen=True)
class Lookup:
    ranges: Ranges
    leaves: Array  # the bins with no other inside them
    parts: Array  # the part of `ranges` that each of those is


def _mass(weights: Array, totals: Array) -> Array:
    """Each bin's share of the negatives plus its share of the positives."""
    totals = np.where(totals > 0, totals, 1)
    return weights[:, 0] / totals[0] + weights[:, 1] / totals[1]  # type: ignore[no-any-return]


@dataclass(frozen=True)
class Bins:
    """Bins by their low keys; a block comes before the bins inside it."""

    low: Array
    high: Array
    weights: Array  # (bins, 2): negatives, positives
    fullest: float = 0.0  # the most mass that was joined into one bin

    @classmethod
    def of_cells(cls, cells: Cells) -> "Bins":
        keys = keys_of(cells.scores.astype(FLOAT, copy=False))
        return cls(keys, keys, np.column_stack([cells.neg, cells.pos]))

    def _joined(self, starts: Array, low: Array, high: Array, fullest: float) -> "Bins":
        return Bins(low, high, np.add.reduceat(self.weights, starts), fullest)

    def plus(self, other: "Bins", most: int) -> "Bins":
        """At most `most` bins for the rows of both."""
        if len(self.low) == 0 or len(other.low) == 0:
            return (other if len(other.low) else self)._within(most)
        low, high = np.append(self.low, other.low), np.append(self.high, other.high)
        order = np.lexsort((~high, low))
        both = Bins(
            low[order], high[order], np.vstack([self.weights, other.weights]).take(order, 0)
        )
        fresh = (both.low[1:] != both.low[:-1]) | (both.high[1:] != both.high[:-1])
        starts, fullest = np.flatnonzero(np.append(True, fresh)), max(self.fullest, other.fullest)
        return both._joined(starts, both.low[starts], both.high[starts], fullest)._within(most)

    def _within(self, most: int) -> "Bins":
        n = len(self.low)
        if n <= most:
            return self
        mass_before = running_total(_mass(self.weights, self.weights.sum(axis=0)))
        levels, stack, mass = np.empty(n - 1, np.uint8), np.empty(66, np.int64), np.empty(n - 1)
        kernels.weigh_joints(self.low, self.high, mass_before, levels, stack, mass)
        fullest = float(np.partition(mass, n - most - 1)[n - most - 1])
        starts = np.flatnonzero(np.append(True, mass > fullest))
        level = np.maximum.reduceat(np.append(levels * (mass <= fullest), np.uint8(0)), starts)
        spans = np.array([2**k - 1 for k in range(65)], np.uint64).view(np.int64)[level]
        low, high = self.low[starts] & ~spans, self.high[starts] | spans
        low[level == 64], high[level == 64] = -LARGEST_KEY - 1, LARGEST_KEY  # across zero
        return self._joined(starts, low, high, fullest)

    @cached_property
    def _lookup(self) -> Lookup:
        leaves = np.flatnonzero(np.append(self.low[1:] > self.high[:-1], True))
        low, high = self._ends(leaves)
        edges = distinct(np.append(low, high + 1))
        return Lookup(index_ranges(edges), leaves, edges.searchsorted(low, "right"))

    def _ends(self, bins: Array | slice = slice(None)) -> tuple[Array, Array]:
        return self.low[bins].clip(min=-INFINITY_KEY - 2), self.high[bins].clip(max=INFINITY_KEY)

    def absorb(self, sample: Sample, most: int) -> tuple["Bins", Sample]:
        """The bins with the rows added that fit in them, and the rows that do not."""
        if len(self.low) == 0:
            return self, sample
        lookup, parts = self._lookup, np.empty(len(sample), np.uint32)

        def count(span: slice) -> Array:
            rows, counts = sample.take(span), np.zeros((len(lookup.ranges.edges) + 1, 2))
            inputs = rows.scores_at().astype(FLOAT, copy=False), rows.positive_at(), rows.loads
            kernels.count_parts(*inputs, lookup.ranges, block_space(), parts[span], counts)
            return counts

        spans = threads.spans(len(sample), 8 * threads.CHUNK_ROWS)  # rounding ignores the threads
        counts, *others = threads.run(count, spans, sample.workers)
        for other in others:
            counts += other
        added = np.zeros_like(self.weights)
        added[lookup.leaves] = counts.take(lookup.parts, 0)
        totals = np.einsum("ij->j", self.weights) + np.einsum("ij->j", counts)
        overfull = _mass(self.weights + added, totals) > max(2 * self.fullest, 6 / most)
        overfull &= self.low != self.high
        added[np.flatnonzero(overfull)] = 0
        refused = np.ones(len(counts), bool)
        refused[lookup.parts] = overfull[lookup.leaves]
        marks = np.empty(len(sample), bool)
        kernels.mark_parts(parts, refused, marks)
        grown = replace(self, weights=self.weights + added)
        vars(grown)["_lookup"] = lookup
        return grown, sample.take(np.flatnonzero(marks))

    def _sample(self, pos_keys: Array, neg_keys: Array) -> Sample:
        none, scores = np.zeros(len(self.low)), scores_of(np.append(pos_keys, neg_keys), FLOAT)
        neg, pos = self.weights.T
        return sample_of_counts(scores, np.append(pos, none), np.append(none, neg)).sample

    def cells(self) -> Cells:
        """Each bin's weights, at the lowest score that it can hold."""
        lowest = self._ends()[1]
        return cells_of(self._sample(lowest, lowest))

    def auc_bounds(self, weighted: bool) -> tuple[float, float]:
        """The AUCs with each class at the worst, and at the best, ends of its bins."""
        highest, lowest = self._ends()
        worst, best = tally(self._sample(lowest, highest)), tally(self._sample(highest, lowest))
        rounding = 1e-12 if weighted else 0.0
        low, high = (tally_auc(own.tp, own.fp, weighted) for own in (worst, best))
        return max(low - rounding, 0.0), min(high + rounding, 1.0)


NO_BINS = Bins(np.empty(0, np.int64), np.empty(0, np.int64), np.empty((0, 2)))

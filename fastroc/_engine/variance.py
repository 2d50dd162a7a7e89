"""Variances of AUCs: from summaries, or from each row's influence.

Rows fall into strata: the classes, within each fold if there are folds. An estimate's variance is
the sum of its squared influences, by cluster if there are clusters, with n / (n - 1) for each
stratum. For unweighted rows that is DeLong's variance, and for clusters Obuchowski's (1997).
"""

from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from .._kernels.intervals import fill_unbiased, fill_welch
from .._kernels.summaries import AUC, N_NEG, N_POS, NEG_MOMENTS, POS_MOMENTS, sum_squares
from .._types import Array
from . import areas, threads
from .batches import place_groups, scattered, stable_slots
from .numbering import number
from .ordering import running_total
from .placements import place
from .sample import NO_WEIGHTS, Sample


class Spread(NamedTuple):
    """What an interval needs. Each field is a number, or an array with an entry per AUC."""

    auc: Any
    variance: Any  # NaN if a stratum has only one unit
    pos_size: Any  # effective numbers of independent units
    neg_size: Any
    df: Any

    def at(self, index: Any) -> "Spread":
        return Spread(*(field[index] for field in self))


def welch(variances: Array, sizes: Array) -> Any:
    """Degrees of freedom for a sum over the first axis. With no variance, strata count as alike.

    `sizes` has the leading axes of `variances`, and any others of length 1.
    """
    df = np.empty(variances.shape[1:])
    fill_welch(_as_strata(variances), _as_strata(sizes), df.reshape(-1))
    return df


def _unbiased(squares: Array, n_units: Array, sizes: Array) -> Array:
    variances = np.empty(squares.shape)
    fill_unbiased(
        _as_strata(squares), _as_strata(n_units), _as_strata(sizes), _as_strata(variances)
    )
    return variances


def _as_strata(values: Array) -> Array:
    return np.ascontiguousarray(values, float).reshape(len(values), -1)


def class_variances(summaries: Array) -> tuple[Array, Array]:
    """The variance that each class adds, and its Kish size, as (2, ...) arrays: positives first."""
    columns, step = summaries.T, NEG_MOMENTS - POS_MOMENTS
    sizes, squares = 1 / columns[POS_MOMENTS::step], columns[POS_MOMENTS + 2 :: step]
    return _unbiased(squares, columns[N_POS : N_NEG + 1], sizes), sizes


def spread_of(summaries: Array) -> Spread:
    """The spread of one summary, or of each in a table."""
    variances, sizes = class_variances(summaries)
    return Spread(
        summaries.T[AUC], variances[0] + variances[1], sizes[0], sizes[1], welch(variances, sizes)
    )


class Variances(NamedTuple):
    """(k, k) matrices with each model's figure on the diagonal and each difference's off it."""

    total: Array
    df: Array
    row_df: Array  # what df would be, were the rows independent and of equal weight
    sizes: Array  # (strata, k): effective numbers of units


class Design:
    """Rows laid out in slots, stratum by stratum, with their weights and clusters.

    There may be several blocks of strata, each with estimates of its own.
    """

    def __init__(self, strata: Array, n_strata: int, sample: Sample, n_blocks: int = 1) -> None:
        """`strata` numbers them block by block. None may be empty."""
        self.workers, self.n_strata = sample.workers, n_strata
        self.slots, self.bounds = stable_slots(strata, n_strata * n_blocks, self.workers)
        self.n_rows = self.n_units = self.bounds[1:] - self.bounds[:-1]
        self.row_sizes = self.unit_sizes = self.n_rows.astype(float)
        self.weights = NO_WEIGHTS
        self.clusters = None
        if sample.weights is not None:
            self.weights = scattered(sample.weights, self.slots)
            self.row_sizes = self.unit_sizes = 1 / self.by_stratum(self.shares() ** 2)
        if sample.clusters is not None:
            self.clusters = scattered(sample.clusters, self.slots)
            n_ids = int(self.clusters.max()) + 1
            offsets = np.repeat(np.arange(len(self.n_rows)) * n_ids, self.n_rows)
            # A unit is the part of a cluster in one stratum. Numbers come out in slot order.
            self.unit_of_slot, units = number(offsets + self.clusters)
            unit_strata, unit_ids = np.divmod(units, n_ids)
            self.whole_of_unit, wholes = number(unit_strata // n_strata * n_ids + unit_ids)
            self.n_units, self.n_clusters = np.bincount(unit_strata), np.bincount(wholes // n_ids)
            unit_shares = np.bincount(self.unit_of_slot, self.shares())
            self.unit_sizes = 1 / np.bincount(unit_strata, unit_shares**2)

    def by_stratum(self, values: Array) -> Array:
        return np.add.reduceat(values, self.bounds[:-1], axis=-1)

    def shares(self) -> Array:
        """Each slot's share of its stratum."""
        if len(self.weights) == 0:
            return np.repeat(1 / self.n_rows, self.n_rows)
        return self.weights / np.repeat(self.by_stratum(self.weights), self.n_rows)  # type: ignore[no-any-return]

    def _squares(self, values: Array, bounds: Array) -> Array:
        k = len(values)

        def of_span(span: slice) -> Array:
            sums = np.zeros((len(bounds) - 1, k, k))
            sum_squares(values, bounds, span.start, span.stop, sums)
            return sums

        # The spans do not depend on the threads, so neither does the rounding.
        spans = threads.spans(values.shape[1], max(2 * threads.CHUNK_ROWS, values.shape[1] // 16))
        return reduce(np.add, threads.run(of_span, spans, self.workers))

    def _by_block(self, values: Array) -> Array:
        """A figure or a matrix for each stratum, as (strata, blocks, k, k)."""
        return values.reshape(-1, self.n_strata, *(values.shape[1:] or (1, 1))).swapaxes(0, 1)

    def block_variances(self, influence: Array) -> Variances:
        """`variances` with an axis of blocks before the axes of the estimates."""
        squares = row_squares = self._by_block(self._squares(influence, self.bounds))
        if self.clusters is not None:
            units = np.array([np.bincount(self.unit_of_slot, row) for row in influence])
            squares = self._by_block(self._squares(units, running_total(self.n_units)))
        counts = self.n_rows, self.n_units, self.row_sizes, self.unit_sizes
        n_rows, n_units, row_sizes, unit_sizes = map(self._by_block, counts)
        parts = _unbiased(squares, n_units, unit_sizes)
        total, df = parts.sum(axis=0), welch(parts, unit_sizes)
        sizes = row_sizes + np.zeros(parts.shape)
        if self.clusters is not None:
            wholes = np.array([np.bincount(self.whole_of_unit, row) for row in units])
            across = self._squares(wholes, running_total(self.n_clusters)) - squares.sum(axis=0)
            count = self.n_clusters[:, None, None]
            joint = total + across * count / np.maximum(count - 1, 1)
            total = joint * ((total > 0) & (joint > 1e-12 * total))
            df = np.minimum(df, count - 1)
            # Rows count for as much as the design effect says, but never for less than clusters.
            gain = np.divide(row_squares, squares, out=np.zeros(parts.shape), where=parts > 0)
            sizes = np.maximum(row_sizes * np.minimum(gain, 1), unit_sizes)
        row_df = welch(parts, n_rows)
        return Variances(total, df, row_df, sizes.diagonal(axis1=2, axis2=3))

    def variances(self, influence: Array) -> Variances:
        """From the (k, rows) influences of k estimates, in slot order."""
        total, df, row_df, sizes = self.block_variances(influence)
        return Variances(total[0], df[0], row_df[0], sizes[:, 0])


def spread_from(aucs: Array, variances: Variances, pos_mix: Array, neg_mix: Array) -> Spread:
    """The spread of k AUCs whose positives and negatives are these mixtures of the strata."""
    pos_size, neg_size = (1 / (mix**2 @ (1 / variances.sizes)) for mix in (pos_mix, neg_mix))
    return Spread(aucs, variances.total.diagonal(), pos_size, neg_size, variances.df.diagonal())


def covariance_from(variances: Array) -> Array:
    """The covariance matrix that has these variances of estimates and of their differences."""
    own = variances.diagonal()
    covariance: Array = (own[:, None] + own - variances) / 2
    np.fill_diagonal(covariance, own)
    return covariance


POSITIVES, NEGATIVES = np.array([0.0, 1.0]), np.array([1.0, 0.0])


def two_class_design(sample: Sample) -> Design:
    """The design whose strata are the negatives and then the positives."""
    return Design(sample.positive_at().view(np.uint8), 2, sample)


def placed_spread(sample: Sample, design: Design) -> Spread:
    """The spread of an AUC from each row's influence, given the sample's `two_class_design`."""
    influence = np.empty((1, len(sample)))
    auc = place(sample, design.slots, design.weights, influence[0]).auc
    return spread_from(np.array([auc]), design.variances(influence), POSITIVES, NEGATIVES).at(0)


def spread(sample: Sample) -> Spread:
    """The spread of one sample's AUC."""
    if sample.clusters is None:
        return spread_of(areas.summarise(sample))
    return placed_spread(sample, two_class_design(sample))


def place_blocks(sample: Sample, design: Design, influence: Array) -> Array:
    """Write the influences where each two strata, negatives and positives, have an AUC of their own."""
    scores, positive = (
        scattered(c, design.slots) for c in (sample.scores_at(), sample.positive_at())
    )
    weights = design.weights if len(design.weights) else None
    by_slot = Sample(positive, scores, True, weights, workers=sample.workers)
    return place_groups(by_slot, design.bounds[::2].copy(), influence)


def group_spreads(sample: Sample, codes: Array, n_groups: int) -> Spread:
    """The spread of each group's AUC, for a clustered sample whose groups all have both classes."""
    design = Design(2 * codes + sample.positive_at(), 2, sample, n_groups)
    influence = np.empty((1, len(sample)))
    aucs, found = place_blocks(sample, design, influence[0]), design.block_variances(influence)
    neg_size, pos_size = found.sizes[..., 0]
    return Spread(aucs, found.total[:, 0, 0], pos_size, neg_size, found.df[:, 0, 0])

"""The areas of a large sample, which need no full order."""

from typing import Any

import numpy as np

from .._kernels import piles as kernels
from .._kernels.summaries import AUC, N_NEG, N_POS, NEG, POS, WIDTH
from .._types import Array
from . import ordering, threads
from .ranges import single_key_parts
from .sample import Sample

LARGEST_CROWD = 64
"""Where a cell has more rows than this, it is quicker to deal them again."""


def coarseness(n_rows: int) -> int:
    """Parts can be larger than a sort's, because only their rarer class needs the cache.

    In smaller samples their working space would count for too much beside the scores.
    """
    return 2 if n_rows < 4_000_000 else 4


class _Piles:
    """A sample dealt into falling score ranges, and by class within each."""

    def __init__(self, sample: Sample, keys: Array | None, coarseness: int) -> None:
        self.split = ordering.split(
            sample, sample.loads, keys, by_class=True, coarseness=coarseness
        )
        self.sizes = (self.split.bounds[1:] - self.split.bounds[:-1]).reshape(-1, 2)
        self.n_pos, self.n_neg = self.sizes.T
        self.varied = ~single_key_parts(self.split.ranges.edges)

    def add(self, chosen: Array, negatives_first: Array, sums: Any) -> None:
        """`sum_parts` for the `chosen` parts, on all threads."""
        dealt, workers, parts = self.split.dealt, self.split.workers, chosen.nonzero()[0]
        rows = np.where(negatives_first, self.sizes.T[::-1], self.sizes.T).take(parts, axis=1)
        both, sizes = type(sums) is kernels.Precisions, rows.tolist()
        layout = both, f"i{dealt.words.itemsize}", len(dealt.loads) > 0, LARGEST_CROWD

        def add_run(run: tuple[int, int]) -> None:
            own = slice(*run)
            space = kernels.table([max(pile[own], default=0) for pile in sizes], *layout)
            kernels.sum_parts(dealt, parts[own], negatives_first, both, space, sums)

        runs = ordering.part_runs(ordering.running_total(rows[0] + rows[1]), workers)
        threads.run(add_run, runs, workers)


def pairs_by_range(sample: Sample, keys: Array | None) -> tuple[Array, Array, Array]:
    """Twice U, the positives and the negatives, within each of some falling score ranges."""
    piles = _Piles(sample, keys, coarseness(len(sample)))
    pairs, negatives_first = piles.n_pos * piles.n_neg, piles.n_neg < piles.n_pos
    mixed = (pairs > 0) & piles.varied
    ranks = pairs * ~mixed  # a part with one score has only ties
    piles.add(mixed, negatives_first, kernels.Ranks(ranks))
    return np.where(negatives_first, 2 * pairs - ranks, ranks), piles.n_pos, piles.n_neg


def weighted_summaries(sample: Sample, keys: Array) -> Array:
    """The summary, without moments, of each of some falling score ranges."""
    piles = _Piles(sample, keys, 1)
    pairs, negatives_first = piles.n_pos * piles.n_neg, piles.n_neg < piles.n_pos
    n = len(pairs)
    sums = kernels.WeightedRanks(np.zeros(n, np.int64), np.zeros(n), *np.zeros((2, n, 2)))
    piles.add(np.ones(n, bool), negatives_first, sums)
    shares = sums.weighed / np.maximum(2 * sums.masses[:, 0] * sums.masses[:, 1], 5e-324)
    # The counts tell where the classes do not overlap, which rounded shares would miss.
    shares = np.where(sums.totals == 2 * pairs, 1, np.minimum(shares, 1))
    table, weights = np.zeros((n, WIDTH)), (sums.masses / sums.scales).T
    table[:, AUC] = np.where(negatives_first, 1 - shares, shares)
    table[:, POS], table[:, NEG] = np.where(negatives_first, weights[::-1], weights)
    table[:, N_POS], table[:, N_NEG] = piles.n_pos, piles.n_neg
    return table


def average_precision(sample: Sample, keys: Array | None) -> float:
    """Of an unweighted sample; 0 without positives."""
    piles = _Piles(sample, keys, 1)
    above = ordering.running_total(piles.sizes)
    tp, fp = above[1:].T
    totals = piles.n_pos * ~piles.varied * (tp / np.maximum(tp + fp, 1))
    chosen = piles.varied & (piles.n_pos > 0)
    piles.add(chosen, np.ones_like(chosen), kernels.Precisions(totals, above))
    return float(totals.sum() / max(tp[-1], 1))

"""The Mann-Whitney U of a large unweighted sample, which needs no full order."""

import numpy as np

from .._kernels.intrinsics import WINDOW
from .._kernels.pairs import CROWDED, count_pairs
from .._kernels.ranges import sort_parts
from .._kernels.sort import desk
from .._types import Array
from . import ordering, threads
from .ordering import Split
from .ranges import single_key_parts
from .sample import Sample


def coarseness(n_rows: int) -> int:
    """Parts can be larger than a sort's, because only their rarer class needs the cache.

    In smaller samples their working space would count for too much beside the scores.
    """
    return 2 if n_rows < 4_000_000 else 4


def _sort_crowded(split: Split, crowded: Array, wins: Array) -> None:
    sizes, kind = split.bounds[1:] - split.bounds[:-1], split.dealt.words.dtype
    counts, start = np.zeros((len(sizes), 3), np.int64), np.zeros_like(sizes)

    def sort_run(run: tuple[int, int]) -> None:
        parts = run[0] + crowded[slice(*run)].nonzero()[0]
        largest = int(sizes[parts].max(initial=0))
        space = np.empty(largest, kind), start[:0], desk(largest, kind, False)
        sort_parts(split.dealt, parts, start, *space, counts)

    runs = ordering.part_runs(ordering.running_total(sizes * crowded), split.workers)
    threads.run(sort_run, runs, split.workers)
    np.copyto(wins, counts[:, 0], where=crowded)


def pairs_by_range(sample: Sample, keys: Array | None) -> tuple[Array, Array, Array]:
    """Twice U, the positives and the negatives, within each of some falling score ranges."""
    split = ordering.split(sample, keys=keys, by_class=True, coarseness=coarseness(len(sample)))
    sizes = (split.bounds[1:] - split.bounds[:-1]).reshape(-1, 2)
    n_pos, n_neg = sizes.T
    wins = n_pos * n_neg  # which is right for a part with one score, or one class
    mixed = (wins > 0) & ~single_key_parts(split.ranges.edges)
    rows, kind = (n_pos + n_neg) * mixed, f"i{split.dealt.words.itemsize}"
    most = int(sizes[mixed].max(initial=0)) + 2 * WINDOW

    def count_run(run: tuple[int, int]) -> None:
        parts = run[0] + mixed[slice(*run)].nonzero()[0]
        space = np.empty(most, kind), np.empty(most, kind), *np.empty((2, most), np.uint32)
        count_pairs(split.dealt, parts, sizes, *space, wins)

    runs = ordering.part_runs(ordering.running_total(rows), sample.workers)
    threads.run(count_run, runs, sample.workers)
    if (crowded := wins == CROWDED).any():
        _sort_crowded(split.classes_joined(), crowded, wins)
    return wins, n_pos, n_neg

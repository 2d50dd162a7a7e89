"""A route around the deal: the AUC's pairs, by looking each row up among those of a rare class."""

import numpy as np

from .._kernels.intrinsics import WINDOW
from .._kernels.pairs import sum_ranks
from .._kernels.ranges import BLOCK
from .._types import Array
from . import threads
from .ordering import UnrankedError
from .ranges import index_ranges, keys_of, scattered_rows
from .sample import Sample
from .tally import tally

RARE_SHARE = 0.02
MOST_RARE_ROWS = 25_000
LARGEST_CROWD = 32
"""Beyond these limits, or where more rare scores than this tie or share a cell, dealing wins."""


def count_rare_class(sample: Sample) -> tuple[int, int, int] | None:
    """Twice U and the class sizes of an unweighted sample; None if dealing would be quicker."""
    n, seen = len(sample), sample.positive_at(scattered_rows(len(sample), 512))
    share = np.count_nonzero(seen) / len(seen)
    # Only floats leave room for a key after the last.
    if (
        min(share, 1 - share) > min(RARE_SHARE, MOST_RARE_ROWS / n)
        or sample.scores.dtype.kind != "f"
    ):
        return None
    rare_positives = bool(share < 0.5)

    def rare_scores(rows: slice) -> Array:
        positive = sample.positive_at(rows)
        found = (positive if rare_positives else ~positive).nonzero()[0]
        return sample.take(rows).scores_at(found)

    tasks = threads.even_spans(n, 4 * threads.CHUNK_ROWS, sample.workers)
    scores = np.concatenate(threads.run(rare_scores, tasks, sample.workers))
    rare, common = len(scores), n - len(scores)
    if not 0 < rare <= min(2 * RARE_SHARE * n, 2 * MOST_RARE_ROWS):
        return None
    levels, totals, _ = tally(Sample(np.ones(rare, bool), scores, workers=sample.workers))
    counts = (totals[1:] - totals[:-1]).astype(np.intp)
    keys = keys_of(levels[1:]).repeat(counts)
    ranges = index_ranges(keys + 1, spare_bits=1, good_step=WINDOW)
    if max(ranges.first_step, int(counts.max())) > LARGEST_CROWD:
        return None
    ranges, kind = ranges._replace(first_step=0), np.dtype(f"i{scores.itemsize}")
    table = np.append(keys, [np.iinfo(kind).max] * WINDOW).astype(kind)

    def count(rows: slice) -> int:
        space = np.empty(BLOCK, kind), np.empty(BLOCK, np.uint32)
        if (total := int(sum_ranks(sample.scores_at(rows), ranges, table, *space))) < 0:
            raise UnrankedError
        return total

    # The rare rows' ranks among themselves add up to the square of their number.
    total = sum(threads.run(count, threads.spans(n), sample.workers)) - rare**2
    return (total, rare, common) if rare_positives else (2 * rare * common - total, common, rare)

"""A route around the sort: the AUC's pairs, by looking each row up among those of a rare class."""

import numpy as np

from .._kernels.ranges import BLOCK, block_space, sum_by_part
from .._types import Array
from . import threads
from .ordering import LARGEST_KEY, index_ranges, keys_of, scattered_rows
from .sample import Sample
from .tally import tally

RARE_SHARE = 0.02
MOST_RARE_ROWS = 16_000
LONGEST_STEP = 16
"""Beyond these limits, or where the rare scores crowd so that searches are longer, sorting wins."""


def count_rare_class(sample: Sample) -> tuple[int, int, int] | None:
    """Twice U and the class sizes of an unweighted sample; None if sorting would be quicker."""
    n = len(sample)
    seen = sample.positive_at(scattered_rows(n, 1024))
    share = np.count_nonzero(seen) / len(seen)
    if min(share, 1 - share) > min(RARE_SHARE, MOST_RARE_ROWS / n):
        return None
    rare_positives = bool(share < 0.5)

    def rare_scores(rows: slice) -> Array:
        positive = sample.positive_at(rows)
        found = np.flatnonzero(positive if rare_positives else ~positive)
        return sample.take(rows).scores_at(found)

    tasks = threads.even_spans(n, 4 * threads.CHUNK_ROWS, sample.workers)
    scores = np.concatenate(threads.run(rare_scores, tasks, sample.workers))
    rare, common = len(scores), n - len(scores)
    if not 0 < rare <= 4 * MOST_RARE_ROWS:
        return None
    levels, totals, _ = tally(Sample(np.ones(rare, bool), scores, workers=sample.workers))
    # Each rare score is a part, and so is each gap. A tie wins half as much as a row above.
    edges, totals = keys_of(levels[1:]).repeat(2), totals.astype(np.uint32).repeat(2)
    edges[1::2] += 1
    ranges = index_ranges(edges[: -1 if edges[-2] == LARGEST_KEY else None], spare_bits=3)
    if ranges.first_step > LONGEST_STEP:
        return None
    ranges = ranges._replace(sparse=True)
    twice_above = totals[:-1] + totals[1:]

    def count(rows: slice) -> int:
        inputs = sample.scores_at(rows), sample.positive_at(rows), not rare_positives
        space = block_space(), np.empty(BLOCK, np.uint32)
        return int(sum_by_part(*inputs, ranges, twice_above, *space))

    total = sum(threads.run(count, threads.spans(n), sample.workers))
    return (total, rare, common) if rare_positives else (2 * rare * common - total, common, rare)

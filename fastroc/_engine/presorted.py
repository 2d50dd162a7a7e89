"""A route around the deal: the AUC's pairs in one pass, where the scores are already in order."""

from itertools import pairwise

import numpy as np

from .._kernels.pairs import count_in_order
from .._types import Array
from . import threads
from .sample import Sample

PROBES = 32
LONGEST_TIE = 1024
"""How far past the start of a range to look for a new score."""


def pairs_in_order(sample: Sample) -> Array | None:
    """Twice U, the positives and the negatives of falling ranges; None unless the rows are sorted."""
    n, scores = len(sample), sample.scores
    probes = scores[:: max(n // PROBES, 1)]
    rising = bool(scores[0] < scores[-1])
    if np.count_nonzero(probes[1:] < probes[:-1] if rising else probes[1:] > probes[:-1]):
        return None
    # Each range starts at a new score, so that no tie spans two.
    cuts = [0]
    for span in threads.spans(n)[1:]:
        near = scores[span.start - 1 : min(span.stop, span.start + LONGEST_TIE)]
        changes = np.flatnonzero(near[1:] != near[:-1])
        if len(changes) == 0:
            return None
        cuts.append(span.start + int(changes[0]))

    def count(rows: tuple[int, int]) -> tuple[int, int, int]:
        own = slice(rows[0], rows[1] + 1)  # with the next row, to see that the order goes on
        return count_in_order(sample.scores_at(own), sample.positive_at(slice(*rows)), rising)  # type: ignore[no-any-return]

    counts = np.array(threads.run(count, list(pairwise([*cuts, n])), sample.workers))
    return None if counts.min() < 0 else counts[:: -1 if rising else 1].T

"""Aggregated input: counts at each score, and published points of a curve."""

from dataclasses import replace

import numpy as np

from .._engine.cells import sample_of_counts
from .._engine.sample import Sample
from .._types import Array, ArrayLike
from . import options
from .columns import EXACT_INTEGERS, as_column
from .rows import complete_rows, require_equal_lengths
from .values import HEAVIEST_TOTAL, as_floats, as_scores, as_weights


def read_counts(
    scores: ArrayLike, positives: ArrayLike, negatives: ArrayLike
) -> tuple[Sample, bool]:
    """A weighted sample with a row for each count, and whether the counts are whole numbers."""
    given = {"scores": scores, "positives": positives, "negatives": negatives}
    columns = {name: as_column(value, name) for name, value in given.items()}
    require_equal_lengths(columns)
    complete_rows(columns, None)
    values, levels = as_scores(columns["scores"], "scores")
    counts = {name: as_floats(columns[name], name) for name in ("positives", "negatives")}
    sample, n_pos, total, whole = sample_of_counts(values, *counts.values())
    is_plain = 0 < n_pos < len(sample) and total <= HEAVIEST_TOTAL
    for name in () if is_plain else counts:
        if not np.count_nonzero(as_weights(columns[name], name)[0]):
            raise ValueError(f"{name} has no count above zero; both classes are needed")
    whole = whole and total < EXACT_INTEGERS
    return sample if levels is None else replace(sample, levels=levels), whole


def read_points(
    fpr: ArrayLike, tpr: ArrayLike, thresholds: ArrayLike
) -> tuple[Array, Array, Array]:
    """Points in curve order from (0, 0) to (1, 1). The thresholds are empty if none are given."""
    given = {"fpr": fpr, "tpr": tpr} | ({} if thresholds is None else {"thresholds": thresholds})
    columns = {name: as_column(value, name) for name, value in given.items()}
    if require_equal_lengths(columns) == 0:
        raise ValueError("there are no rows: fpr and tpr are empty")
    complete_rows(columns, None)
    x, y = (options.rates(name, as_floats(columns[name], name)) for name in ("fpr", "tpr"))
    cuts = (
        np.zeros(len(x)) if thresholds is None else as_floats(columns["thresholds"], "thresholds")
    )
    order = np.lexsort((-cuts, y, x))
    x, y, cuts = x[order], y[order], cuts[order]
    if (falls := np.flatnonzero(y[1:] < y[:-1])).size:
        first, second = order[falls[0] : falls[0] + 2]
        raise ValueError(
            f"tpr falls as fpr rises, from row {first} to row {second}, so these points are not on "
            "one ROC curve; if you gave specificities, pass 1 - specificity as fpr"
        )
    if (rises := np.flatnonzero(cuts[1:] > cuts[:-1])).size:
        first, second = order[rises[0] : rises[0] + 2]
        raise ValueError(
            f"thresholds rise with the rates, from row {first} to row {second}; a higher score "
            "must mean positive, so negate the thresholds"
        )
    table = np.column_stack([x, y, cuts])
    start = [[0, 0, np.inf]] if x[0] or y[0] else []
    end = [[1, 1, -np.inf]] if x[-1] < 1 or y[-1] < 1 else []
    x, y, cuts = np.vstack([*start, table, *end]).T.copy()
    return x, y, cuts[: 0 if thresholds is None else None]

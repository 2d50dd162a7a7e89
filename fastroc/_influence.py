"""The AUCs of several models on the same rows, with their joint variances."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ._engine import batches, placements, tally, variance
from ._engine.classes import ClassDesign
from ._engine.sample import Sample
from ._engine.variance import NEGATIVES, POSITIVES, Design, Spread, Variances
from ._inputs import options
from ._inputs.errors import plain
from ._inputs.ids import number_column
from ._inputs.rows import Rows
from ._thresholds import scale_of
from ._types import Array
from .curve import ROC


class Joint(NamedTuple):
    spread: Spread  # of arrays, with an entry for each model
    variances: Variances
    curves: Sequence[ROC] = ()  # outlines for plots, where a model has one curve


def outline_of(curve: ROC) -> ROC:
    return curve._through(tally.outline(curve._tp, curve._fp), "thinned")


def two_classes(samples: Sequence[Sample]) -> Joint:
    design = variance.two_class_design(samples[0])
    influence = np.empty((len(samples), len(samples[0])))
    n_neg, n_pos = design.n_rows.tolist()

    def place(sample: Sample, own: Array) -> ROC:
        auc, outline = placements.place(sample, design.slots, design.weights, own, outlined=True)
        assert outline is not None
        scale, weighted = scale_of(outline.scores, sample), sample.weights is not None
        return outline_of(ROC(auc, n_pos, n_neg, weighted, "thinned", scale, *outline[1:]))

    curves = list(map(place, samples, influence))
    aucs, variances = np.array([curve.auc for curve in curves]), design.variances(influence)
    return Joint(variance.spread_from(aucs, variances, POSITIVES, NEGATIVES), variances, curves)


class Folds(NamedTuple):
    codes: Array
    ids: Array


def checked_folds(rows: Rows, sample: Sample) -> Folds:
    """The folds of the rows, each of which has both classes."""
    codes, ids, _ = number_column(rows.columns["folds"], "folds")
    counts = batches.count_by_class(sample, codes, len(ids))
    if np.count_nonzero(counts) < len(counts):
        fold, side = divmod(int(counts.argmin()), 2)
        raise ValueError(
            f"fold {plain(ids[fold])!r} has no {('negatives', 'positives')[side]}, so it has no AUC; "
            "use stratified folds"
        )
    return Folds(codes, ids)


def across_folds(samples: Sequence[Sample], folds: Folds) -> Joint:
    """Each model's mean AUC over the folds."""
    count, n = len(folds.ids), len(samples[0])
    design = Design(2 * folds.codes + samples[0].positive_at(), 2 * count, samples[0])
    influence = np.empty((len(samples), n))
    aucs = np.array(
        [variance.place_blocks(s, design, own) for s, own in zip(samples, influence, strict=True)]
    )
    influence /= count
    variances = design.variances(influence)
    mixes = (np.tile(mix / count, count) for mix in (POSITIVES, NEGATIVES))
    return Joint(variance.spread_from(aucs.mean(axis=1), variances, *mixes), variances)


def class_design(rows: Rows, codes: Array, multi_class: str, average: str) -> ClassDesign:
    options.choice("multi_class", multi_class, ("ovr", "ovo"))
    options.choice("average", average, ("macro", "weighted"))
    template = Sample(codes, codes, True, rows.weights, rows.clusters(), workers=rows.workers)
    return ClassDesign(template, multi_class == "ovo", average == "weighted")


def many_classes(classes: ClassDesign, matrices: Sequence[Array]) -> tuple[Joint, Spread]:
    """The mean AUC of each score matrix, and the last one's AUC for each class present."""
    placed = [classes.place(scores) for scores in matrices]
    variances = classes.design.variances(np.stack([own.influence for own in placed]))
    aucs = np.array([own.auc for own in placed])
    spread = variance.spread_from(aucs, variances, classes.pos_mix, classes.neg_mix)
    return Joint(spread, variances), placed[-1].per_class

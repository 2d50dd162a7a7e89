"""AUCs of many classes. `codes` gives each row's class, which is also its column of `scores`."""

from typing import NamedTuple

import numpy as np

from .._kernels.readings import AREA, Reading
from .._kernels.summaries import AUC, N_NEG, N_POS, NEG, POS, WIDTH
from .._types import Array
from .batches import AREA_READING
from .columns import are_short, rival_wins, summarise_columns
from .placements import place
from .sample import Sample
from .variance import Design, Spread, spread_from


def class_shares(codes: Array, weights: Array | None, k: int) -> Array:
    totals = np.bincount(codes, weights, k)
    return totals / totals.sum()


def rival_mix(shares: Array, one_vs_one: bool, weighted: bool) -> Array:
    """(k, k): row a has the weight of each other class among the negatives for class a."""
    present = shares > 0
    mix: Array = np.outer(present, present) * (1 - np.eye(len(shares)))
    if not one_vs_one:
        return mix * shares
    return mix * (shares[:, None] + shares) if weighted else mix


def _class_factors(shares: Array, mix: Array) -> Array:
    """(k, k): what each class's row weights are multiplied by, to give each row of `mix`."""
    factors: Array = (mix + np.eye(len(mix))) / np.where(shares > 0, shares, 1)
    return factors / factors.max(axis=1, keepdims=True)


def one_vs_rest(
    codes: Array,
    scores: Array,
    weights: Array | None,
    workers: int,
    statistic: Reading = AREA_READING,
) -> Array:
    """A summary for each class."""
    n, k = scores.shape
    classes = np.arange(k, dtype=codes.dtype)[:, None]
    if weights is not None or statistic.kind != AREA or not are_short(scores):
        return summarise_columns(
            scores, lambda own: codes == classes[own], weights, workers, statistic
        )
    sizes, table = np.bincount(codes, minlength=k), np.zeros((k, WIDTH))
    table.T[[POS, N_POS, NEG, N_NEG]] = sizes, sizes, n - sizes, n - sizes
    wins = rival_wins(codes, sizes, scores, workers).sum(axis=1)
    with np.errstate(invalid="ignore"):
        table[:, AUC] = wins / (2 * sizes * (n - sizes))
    return table


def one_vs_one(codes: Array, scores: Array, weighted: bool, workers: int) -> float:
    """The mean AUC over all pairs of the classes present (Hand and Till, 2001)."""
    k = scores.shape[1]
    sizes, classes = np.bincount(codes, minlength=k), np.arange(k, dtype=codes.dtype)[:, None]
    shares = sizes / len(codes)
    mix = rival_mix(shares, True, weighted)
    if are_short(scores):
        wins = rival_wins(codes, sizes, scores, workers)
        return float(np.average(wins / np.maximum(2 * np.outer(sizes, sizes), 1), weights=mix))
    # A class's mean over its rivals is one AUC with each rival's rows reweighted.
    factors, wide_codes = _class_factors(shares, mix), codes.astype(np.intp)
    table = summarise_columns(
        scores,
        lambda own: codes == classes[own],
        lambda own: factors[own].take(wide_codes, axis=1),
        workers,
    )
    present = shares > 0
    return float(np.average(table[present, AUC], weights=mix.sum(axis=1)[present]))


class ClassInfluence(NamedTuple):
    auc: float
    influence: Array  # of each slot on the mean AUC
    per_class: Spread


class ClassDesign:
    """A multi-class AUC's strata, which are the classes present, and how it averages them."""

    def __init__(self, template: Sample, one_vs_one: bool, weighted: bool) -> None:
        """`template` has the class codes as its labels, and the weights and clusters."""
        self.template, self.one_vs_one, self.weighted = template, one_vs_one, weighted
        shares = class_shares(template.labels, template.weights, 0)
        self.columns = np.flatnonzero(shares)
        self.shares = shares[self.columns]
        self.strata = np.cumsum(shares > 0)[template.labels] - 1
        self.design = Design(self.strata, len(self.columns), template)
        mix = rival_mix(self.shares, one_vs_one, weighted)
        self.rivals = mix / mix.sum(axis=1, keepdims=True)
        own = mix.sum(axis=1) if one_vs_one else self.shares if weighted else np.ones(len(mix))
        self.pos_mix = own / own.sum()
        self.neg_mix = self.pos_mix @ self.rivals

    def place(self, scores: Array) -> ClassInfluence:
        design, k = self.design, len(self.columns)
        shares = design.shares()
        total, own = np.zeros(len(shares)), np.empty((1, len(shares)))
        pair_aucs, spreads = np.zeros((k, k)), []
        for a, column in enumerate(self.columns):
            weights, alone = design.weights, np.arange(k) == a
            if self.one_vs_one:
                weights = shares * np.repeat(self.rivals[a] + alone, design.n_rows)
            sample = Sample(self.strata, scores[:, column], a, workers=design.workers)
            auc = place(sample, design.slots, weights, own[0]).auc
            if self.one_vs_one:
                # Each rival has a fixed weight, so its rows vary only about their own mean.
                excess = design.by_stratum(own[0])
                own[0] -= shares * np.repeat(excess, design.n_rows)
                pair_aucs[a] = ~alone * (auc + excess / (self.rivals[a] + alone))
            total += self.pos_mix[a] * own[0]
            mixes = alone.astype(float), self.rivals[a]
            spreads.append(spread_from(np.array([auc]), design.variances(own), *mixes))
        per_class = Spread(*map(np.concatenate, zip(*spreads, strict=True)))
        auc = float(np.average(per_class.auc, weights=self.pos_mix))
        if self.weighted:  # the classes' shares are estimated too
            means = (pair_aucs + pair_aucs.T).sum(axis=1) / (2 * k - 2)
            gaps = (means if self.one_vs_one else per_class.auc) - auc
            total += shares * np.repeat(self.shares * gaps, design.n_rows)
        return ClassInfluence(auc, total, per_class)

"""Comparing classifiers, on the same rows or on different ones."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, Literal

import numpy as np

from . import _bootstrap_intervals, _influence
from ._differences import ADJUSTMENTS, Evidence, differences, gaps_of, omnibus
from ._engine import variance
from ._engine.resampler import shared_units
from ._engine.sample import Sample
from ._engine.variance import Spread
from ._inputs import options
from ._inputs.classes import match_columns
from ._inputs.columns import Column, as_array, as_column, named_columns, squeezed
from ._inputs.rows import Rows, read_rows, read_sample
from ._inputs.values import as_scores
from ._progress import checked_progress
from ._replicates import replicate_shared
from ._types import Alternative, Array, ArrayLike, NanPolicy
from .curve import ROC
from .estimates import (
    AUC_METHODS,
    Confidence,
    Estimate,
    auc_estimate,
    checked_confidence,
    newcombe_variance,
    require_variance,
    score_ends,
)
from .intervals import spread_of_curve
from .leaderboard import Comparison, Difference
from .resampling import RESAMPLINGS, Bootstrap, Resampling

_STATISTICS: dict[str, Callable[..., Estimate | None]] = {
    **{
        name: getattr(Bootstrap, name)
        for name in ("auc", "partial_auc", "average_precision", "tpr_at", "fpr_at", "eer")
    },
    "tpr": lambda boot, **how: boot.point(**how).tpr,
    "fpr": lambda boot, **how: boot.point(**how).fpr,
    "youden": lambda boot, **how: boot.youden(**how).youden_index,
    "min_cost": lambda boot, **how: boot.min_cost(**how).expected_cost,
}


def _refuse(reason: str, **given: Any) -> None:
    for name, value in given.items():
        if value is not None:
            raise ValueError(f"{name} {reason}")


def _read_models(models: Any) -> tuple[list[Hashable], dict[str, Column]]:
    named = named_columns(models)
    if named is None:
        raise TypeError("models must be a dict from name to scores, or a data frame")
    names = [name for name, _ in named]
    if len(names) < 2:
        raise ValueError(f"models has {len(names)} of the two or more that a comparison needs")
    if len({str(name) for name in names}) < len(names):
        raise ValueError(f"models must have different names, not {names}")
    keys = [f"models[{name!r}]" for name in names]
    columns = {key: squeezed(as_array(s, key)) for key, (_, s) in zip(keys, named, strict=True)}
    shapes = {column.values.shape[1:] for column in columns.values()}
    if len(shapes) > 1 or len(shapes.pop()) > 1:
        raise ValueError(
            "models must all be one column of scores, or all one column for each class"
        )
    return names, columns


def _analytic_evidence(
    names: Sequence[Hashable],
    spread: Spread,
    variances: Array,
    df: Array,
    how: tuple[str, Confidence],
) -> Evidence:
    require_variance(variances)
    interval, confidence = how
    both_sides = Confidence(confidence.level)
    estimates = [auc_estimate(spread.at(i), interval, both_sides) for i in range(len(names))]

    def ends() -> Array:
        return np.array(score_ends(spread, Confidence(1 - 2 * confidence.tail)))

    halves = newcombe_variance((spread.auc[:, None] + spread.auc) / 2, spread)
    return Evidence(names, estimates, variances, df, ends, halves + halves.T)


def _df_beyond_rows(variances: variance.Variances) -> Array:
    """DeLong's test is normal. Weights and clusters leave fewer units, and only that loss makes it t."""
    loss = 1 / variances.df - 1 / variances.row_df
    df = np.full(loss.shape, np.inf)
    np.divide(1, loss, out=df, where=loss * variances.df > 1e-9)
    return df


def _bootstrap_evidence(
    names: Sequence[Hashable], boots: Sequence[Bootstrap], measure: Callable[[Bootstrap], Any]
) -> Evidence:
    estimates = [measure(boot) for boot in boots]
    if np.ndim(estimates[0].estimate):
        raise ValueError("statistic must be one number for each model, not an array")
    values = np.array([own.distribution for own in estimates])
    values -= values.mean(axis=1, keepdims=True)
    variances = np.array([((values - own) ** 2).sum(axis=1) for own in values])
    np.fill_diagonal(variances, (values**2).sum(axis=1))
    variances /= values.shape[1] - 1
    variances[variances < 1e-28 * max(own.estimate**2 for own in estimates)] = 0
    spreads = [boot._replicates.spread for boot in boots]
    require_variance([spread.variance for spread in spreads])
    df = np.array([spread.df for spread in spreads])
    ends = np.array([[own.low, own.high] for own in estimates]).T
    halves = ((ends[1] - ends[0]) / (2 * Confidence(boots[0].confidence_level).z)) ** 2
    null_variances = 2 * (halves[:, None] + halves)  # such an interval lies to one side
    return Evidence(
        names, estimates, variances, np.minimum.outer(df, df), lambda: ends, null_variances
    )


def _paired_bootstraps(
    samples: Sequence[Sample],
    level: float,
    n_resamples: int,
    resampling: str,
    rng: Any,
    shown: bool,
) -> list[Bootstrap]:
    design = variance.two_class_design(samples[0])
    units, seeds = (
        shared_units(design, resampling),
        _bootstrap_intervals.draw_seeds(rng, n_resamples),
    )
    every = (replicate_shared(sample, design, units, seeds, shown) for sample in samples)
    return [Bootstrap(n_resamples, resampling, level, "two-sided", own) for own in every]


def _measure(statistic: Any, given: dict[str, Any]) -> Callable[[Bootstrap], Any]:
    if callable(statistic):
        return lambda boot: boot.apply(statistic, **given)
    built_in = _STATISTICS[options.choice("statistic", statistic, _STATISTICS)]
    return lambda boot: built_in(boot, **given)


def _two_class_samples(rows: Rows, keys: Sequence[str], pos_label: Any) -> list[Sample]:
    positives, clusters = rows.two_classes(pos_label), rows.clusters()
    return [rows.sample(positives, key, clusters) for key in keys]


def compare(
    y_true: ArrayLike,
    models: Any,
    *,
    method: Literal["delong", "bootstrap"] = "delong",
    adjust: Literal["holm", "bonferroni", "bh", "none"] | None = "holm",
    alternative: Alternative = "two-sided",
    confidence_level: float = 0.95,
    interval: str | None = None,
    pos_label: Any = None,
    sample_weight: ArrayLike = None,
    cluster: ArrayLike = None,
    folds: ArrayLike = None,
    multi_class: Literal["ovr", "ovo"] | None = None,
    average: Literal["macro", "weighted"] | None = None,
    labels: ArrayLike = None,
    statistic: str | Callable[[ROC], float] = "auc",
    n_resamples: int | None = None,
    resampling: Resampling | None = None,
    rng: Any = None,
    progress: bool | None = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
    **statistic_options: Any,
) -> Comparison:
    """Compare models scored on the same rows: a dict from name to scores, or a data frame.

    "delong" compares AUCs, also as means over `folds`, or over classes where each model is a
    matrix (`multi_class`, `average` and `labels` are those of `multiclass_auc`). "bootstrap"
    compares any `statistic` on paired resamples: "auc", "partial_auc", "average_precision",
    "tpr_at", "fpr_at", "eer", "tpr" or "fpr" at a threshold, "youden", "min_cost", or a function
    of a `ROC`. The statistic's own options follow, as in `statistic="tpr_at", fpr=0.1`.

    `interval` is the method for each model's own interval, as in `auc_ci` or `Bootstrap`.

    >>> result = compare([0, 0, 0, 1, 1, 1], {"a": [1, 2, 4, 3, 5, 6], "b": [1, 4, 5, 2, 3, 6]})
    >>> round(result.pair("a", "b").estimate, 3)
    0.333
    """
    options.choice("method", method, ("delong", "bootstrap"))
    adjustment = options.choice("adjust", adjust or "none", ADJUSTMENTS)
    confidence, shown = (
        checked_confidence(confidence_level, alternative),
        checked_progress(progress),
    )
    if statistic == "auc" and statistic_options:
        raise TypeError(f"compare got an unexpected option {next(iter(statistic_options))!r}")
    names, columns = _read_models(models)
    keys, has_classes = list(columns), next(iter(columns.values())).values.ndim == 2
    if has_classes:
        _refuse("does not apply to multi-class models", pos_label=pos_label, folds=folds)
    else:
        needs = "needs models with a score column for each class"
        _refuse(needs, multi_class=multi_class, average=average, labels=labels)
    if method == "delong":
        own = {"statistic": None if statistic == "auc" else statistic, "n_resamples": n_resamples}
        _refuse('needs method="bootstrap"', resampling=resampling, rng=rng, **own)
        options.choice("interval", interval or "score", AUC_METHODS)
    elif has_classes or folds is not None:
        raise ValueError('folds and multi-class models need method="delong"')
    else:
        count = _bootstrap_intervals.checked_count(2000 if n_resamples is None else n_resamples)
        _bootstrap_intervals.require_room(count, len(names))
        scheme = options.choice("resampling", resampling or "stratified", RESAMPLINGS)
        measure = _measure(
            statistic, statistic_options | ({"method": interval} if interval else {})
        )

    given = {"y_true": as_column(y_true, "y_true"), **columns}
    if folds is not None:
        given["folds"] = as_column(folds, "folds")
    how = {"sample_weight": sample_weight, "cluster": cluster, "nan_policy": nan_policy}
    rows = read_rows(given, workers=workers, **how)
    if method == "bootstrap":
        samples = _two_class_samples(rows, keys, pos_label)
        boots = _paired_bootstraps(samples, confidence.level, count, scheme, rng, shown)
        evidence = _bootstrap_evidence(names, boots, measure)
        curves: Sequence[ROC] = [_influence.outline_of(boot.curve) for boot in boots]
    else:
        if has_classes:
            matrices = [scores for _, scores in named_columns(models) or ()]
            codes, _ = match_columns(rows, keys[0], labels, matrices)
            design = _influence.class_design(rows, codes, multi_class or "ovr", average or "macro")
            scores = [as_scores(rows.columns[key], key)[0] for key in keys]
            joint, _ = _influence.many_classes(design, scores)
        elif folds is None:
            joint = _influence.two_classes(_two_class_samples(rows, keys, pos_label))
        else:
            samples = _two_class_samples(rows, keys, pos_label)
            joint = _influence.across_folds(samples, _influence.checked_folds(rows, samples[0]))
        totals, df, curves = joint.variances.total, _df_beyond_rows(joint.variances), joint.curves
        evidence = _analytic_evidence(
            names, joint.spread, totals, df, (interval or "score", confidence)
        )

    gaps = gaps_of(evidence)
    pairs, reversed_pairs = differences(evidence, gaps, confidence, adjustment, method)
    return Comparison(
        tuple(names),
        statistic if isinstance(statistic, str) else "statistic",
        dict(zip(names, evidence.estimates, strict=True)),
        variance.covariance_from(evidence.variances),
        pairs,
        omnibus(evidence, gaps),
        method,
        adjustment,
        reversed_pairs,
        dict(zip(names, curves, strict=False)),
    )


def _per_sample(name: str, value: Any) -> tuple[Any, Any]:
    if value is None:
        return None, None
    if not isinstance(value, tuple | list) or len(value) != 2 or any(map(np.isscalar, value)):
        raise ValueError(f"{name} must be a pair with one array, or None, for each sample")
    return value[0], value[1]


def compare_unpaired(
    a: tuple[ArrayLike, ArrayLike] | ROC,
    b: tuple[ArrayLike, ArrayLike] | ROC,
    *,
    alternative: Alternative = "two-sided",
    confidence_level: float = 0.95,
    pos_label: Any = None,
    sample_weight: tuple[ArrayLike, ArrayLike] | None = None,
    cluster: tuple[ArrayLike, ArrayLike] | None = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> Difference:
    """The AUC of one sample minus that of an independent one, with Welch's t test as in pROC.

    Each sample is `(y_true, y_score)` or a `ROC`. `sample_weight` and `cluster` are pairs.
    """
    confidence, spreads, units = checked_confidence(confidence_level, alternative), [], []
    extras = _per_sample("sample_weight", sample_weight), _per_sample("cluster", cluster)
    for name, given, weights, ids in zip("ab", (a, b), *extras, strict=True):
        if isinstance(given, ROC):
            _refuse(
                "cannot be used with a ROC", sample_weight=weights, cluster=ids, pos_label=pos_label
            )
            own = spread_of_curve(given)
        elif isinstance(given, tuple | list) and len(given) == 2:
            how = {"sample_weight": weights, "cluster": ids, "nan_policy": nan_policy}
            own = variance.spread(
                read_sample(given[0], given[1], pos_label, workers=workers, **how)
            )
        else:
            raise TypeError(f"{name} must be a pair (y_true, y_score) or a ROC")
        spreads.append(own)
        units.append(own.pos_size + own.neg_size if ids is None else own.df + 1)
    spread = Spread(*map(np.array, zip(*spreads, strict=True)))
    variances = np.full((2, 2), spread.variance.sum())
    np.fill_diagonal(variances, spread.variance)
    df = np.full((2, 2), variance.welch(spread.variance, np.array(units)))
    evidence = _analytic_evidence("ab", spread, variances, df, ("score", confidence))
    return differences(evidence, gaps_of(evidence), confidence, "none", "delong")[0][0]

"""Other ways to get each answer. Each takes the input and returns the call to time."""

import numpy as np
import polars as pl
import polars_ds as pds
import rapidstats
import scors
from scipy import stats
from sklearn import metrics


def _polars_ds(query):
    def prepare(d):
        frame = pl.DataFrame({"y": d.y.astype(np.uint32), "s": d.s})
        return lambda: frame.select(query("y", "s"))

    return prepare


def _then(prepare, finish):
    def prepared(d):
        call = prepare(d)
        return lambda: finish(call())

    return prepared


AUC = {
    "scors": lambda d: lambda: scors.roc_auc(d.y, d.s),
    "rapidstats": lambda d: lambda: rapidstats.metrics.roc_auc(d.y, d.s),
    "polars-ds": _then(_polars_ds(pds.query_roc_auc), pl.DataFrame.item),
    "scikit-learn": lambda d: lambda: metrics.roc_auc_score(d.y, d.s),
}
FAST_AUC = {name: AUC[name] for name in ("scors", "rapidstats", "polars-ds")}
WEIGHTED_AUC = {
    "scors": lambda d: lambda: scors.roc_auc(d.y, d.s, weights=d.weights),
    "rapidstats": lambda d: lambda: rapidstats.metrics.roc_auc(d.y, d.s, d.weights),
    "scikit-learn": lambda d: lambda: metrics.roc_auc_score(d.y, d.s, sample_weight=d.weights),
}
AVERAGE_PRECISION = {
    "scors": lambda d: lambda: scors.average_precision(d.y, d.s),
    "rapidstats": lambda d: lambda: rapidstats.metrics.average_precision(d.y, d.s),
    "scikit-learn": lambda d: lambda: metrics.average_precision_score(d.y, d.s),
}
CURVE = {
    "polars-ds": _then(_polars_ds(pds.query_tpr_fpr), lambda frame: frame),
    "scikit-learn": lambda d: lambda: metrics.roc_curve(d.y, d.s, drop_intermediate=False),
}


def curve_area(answer):
    """The area under a curve in any contender's form."""
    if isinstance(answer, pl.DataFrame):
        table = answer.to_series().struct.unnest().sort("fpr", "tpr")
        answer = table["fpr"], table["tpr"]
    return np.trapezoid(np.append(0, answer[1]), np.append(0, answer[0]))


def rapidstats_bootstrap(n_resamples, sampling):
    def prepare(d):
        boot = rapidstats.Bootstrap(
            n_resamples, method="percentile", sampling_method=sampling, seed=0
        )
        return lambda: boot.roc_auc(d.y, d.s)[::2]

    return {"rapidstats": prepare}


def auc_and_interval(y, s):
    import confidenceinterval

    return confidenceinterval.roc_auc_score(y.astype(int), s)


def _mlstatkit(d):
    import MLstatkit

    return lambda: abs(MLstatkit.Delong_test(d.y.astype(int), d.s, d.other, return_ci=False)[0])


INTERVAL = {"confidenceinterval": lambda d: lambda: auc_and_interval(d.y, d.s)[1]}
PAIRED_TEST = {"MLstatkit": _mlstatkit}
RANK_TEST = {"SciPy": lambda d: lambda: stats.mannwhitneyu(d.s[d.y], d.s[~d.y]).statistic}


def _polars_groups(d):
    frame = pl.DataFrame({"y": d.y, "s": d.s, "g": d.groups})
    m, n = pl.col("y").sum().cast(pl.Float64), (~pl.col("y")).sum()
    auc = ((pl.col("rank") * pl.col("y")).sum() - m * (m + 1) / 2) / (m * n)
    ranked = pl.col("s").rank().over("g").alias("rank")
    return lambda: frame.with_columns(ranked).group_by("g").agg(auc=auc).sort("g")["auc"].to_numpy()


GROUPS = {"Polars": _polars_groups}


def scors_columns(d):
    y, scores = d
    return lambda: [scors.roc_auc(y, np.ascontiguousarray(column)) for column in scores.T]


def scors_on(y, s):
    """The fastest peer takes only contiguous arrays, so the conversion is part of its call."""
    labels = np.asarray(y)
    positive = labels == ("yes" if labels.dtype.kind in "UOT" else 1)
    return scors.roc_auc(positive, np.ascontiguousarray(s))

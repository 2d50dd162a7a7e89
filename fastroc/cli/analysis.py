"""The library's answers for a dataset, as the dictionary that `--json` prints."""

import argparse
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

import fastroc as fr

from .arguments import COST_OPTIONS
from .dataset import Dataset

DISK_POINTS = 100_000


class Analysis(NamedTuple):
    report: dict[str, Any]
    curves: dict[str, "fr.ROC"]
    best: dict[str, "fr.OperatingPoint"]
    comparison: "fr.Comparison | None"


def _ends(estimate: "fr.Estimate") -> dict[str, Any]:
    return {"low": estimate.low, "high": estimate.high}


def _best(subject: Any, args: argparse.Namespace) -> Any:
    """The best point of a curve, or of a bootstrap."""
    costs = {name: value for name in COST_OPTIONS if (value := getattr(args, name)) is not None}
    return subject.min_cost(**costs) if costs else subject.youden()


def _natural(name: str) -> tuple[bool, int, str]:
    return not name.isdecimal(), len(name) if name.isdecimal() else 0, name


def _groups(data: Dataset, scores: Any, how: dict[str, Any]) -> dict[str, Any]:
    by = fr.auc_by(data.positive, scores, data.groups, **how)
    names = [data.group_names[code] for code in by.groups.tolist()]
    columns = {key: getattr(by, key).tolist() for key in ("auc", "low", "high", "n_pos", "n_neg")}
    order = sorted(range(len(names)), key=lambda i: _natural(names[i]))
    groups = {names[i]: {key: values[i] for key, values in columns.items()} for i in order}
    return {"groups": groups, "mean_auc": by.mean(), "n_skipped": by.n_skipped}


def _describe(
    curve: "fr.ROC", estimate: "fr.Estimate", boot: "fr.Bootstrap | None", args: argparse.Namespace
) -> dict[str, Any]:
    point = _best(curve, args)
    rule = "youden" if point.expected_cost is None else "min_cost"
    model = {"auc": estimate.estimate, **_ends(estimate), "standard_error": estimate.standard_error}
    model |= {"method": estimate.method, "n_pos": curve.n_pos, "n_neg": curve.n_neg}
    model["best"] = {"rule": rule, **vars(point)}
    if boot is not None:
        resampled = _best(boot, args)
        for name in ("threshold", "tpr", "fpr", "oob_tpr", "oob_fpr"):
            if (own := getattr(resampled, name)) is not None:
                model["best"].setdefault("bootstrap", {})[name] = {
                    "estimate": own.estimate,
                    **_ends(own),
                }
    if args.max_fpr is not None:
        span: dict[str, Any] = {"fpr": (0, args.max_fpr), "standardized": True}
        model["max_fpr"] = {"limit": args.max_fpr, "partial_auc": curve.partial_auc(**span)}
        model["max_fpr"] |= _ends(boot.partial_auc(**span)) if boot else {}
        model["max_fpr"]["point"] = vars(curve.point(max_fpr=args.max_fpr))
    return model


def _in_memory(data: Dataset, args: argparse.Namespace) -> Analysis:
    how = {
        "sample_weight": data.weights,
        "cluster": data.clusters,
        "confidence_level": args.confidence,
    }
    resampling = {"n_resamples": args.bootstrap, "rng": args.seed} if args.bootstrap else {}
    comparison, curves = None, {}
    if len(data.scores) > 1:
        method: Any = "bootstrap" if resampling else "delong"
        comparison = fr.compare(data.positive, data.scores, method=method, **how, **resampling)

    def describe(name: str, scores: Any) -> dict[str, Any]:
        boot = fr.bootstrap(data.positive, scores, **how, **resampling) if resampling else None
        curve = boot.curve if boot else fr.roc(data.positive, scores, sample_weight=data.weights)
        if comparison is not None:
            estimate = comparison.aucs[name]
        elif boot is not None:
            estimate = boot.auc()
        elif data.clusters is None:
            estimate = fr.auc_ci(curve, confidence_level=args.confidence)
        else:
            estimate = fr.auc_ci(data.positive, scores, **how)
        if args.plot or args.curve:  # a curve takes three times the memory of its scores
            curves[name] = curve
        model = _describe(curve, estimate, boot, args)
        return model if data.groups is None else model | {"by": _groups(data, scores, how)}

    models = {name: describe(name, scores) for name, scores in data.scores.items()}
    return Analysis({"models": models}, curves, {}, comparison)


def _on_disk(data: Dataset, args: argparse.Namespace, say: Callable[[str], None]) -> Analysis:
    from dask.callbacks import Callback

    from .. import dask
    from .._progress import Progress, checked_progress

    for option in ("cluster", "by", "max_fpr"):
        if getattr(args, option) is not None:
            flag = "--" + option.replace("_", "-")
            raise ValueError(
                f"{flag} needs the rows in memory, but {data.n_rows:,} do not fit; see --memory"
            )
    omitted = (
        "; the paired tests need the rows in memory and are left out"
        if len(data.scores) > 1
        else ""
    )
    say(f"{data.n_rows:,} rows do not fit in memory, so they are ranked on disk{omitted}")
    models, curves = {}, {}
    bar = Progress(None, " tasks", checked_progress(None))
    with bar, Callback(posttask=lambda *_: bar.advance(1)):  # type: ignore[no-untyped-call]
        for name, scores in data.scores.items():
            curve = dask.roc(
                data.positive, scores, sample_weight=data.weights, max_points=DISK_POINTS
            )
            estimate = fr.auc_ci(curve, confidence_level=args.confidence)
            if args.bootstrap:
                how = {
                    "n_resamples": args.bootstrap,
                    "rng": args.seed,
                    "confidence_level": args.confidence,
                }
                estimate = dask.bootstrap_auc(
                    data.positive, scores, sample_weight=data.weights, **how
                )
            curves[name], models[name] = curve, _describe(curve, estimate, None, args)
    return Analysis({"models": models}, curves, {}, None)


def analyse(data: Dataset, args: argparse.Namespace, say: Callable[[str], None]) -> Analysis:
    if not data.on_disk:
        counted = data.positive if data.weights is None else data.positive[data.weights > 0]
        if np.count_nonzero(counted) in (0, len(counted)):
            raise ValueError(f"column {args.label!r} has only one class in the rows that count")
    found = _on_disk(data, args, say) if data.on_disk else _in_memory(data, args)
    report = {"version": fr.__version__, "n_rows": data.n_rows, "n_dropped": data.n_dropped}
    report |= {"on_disk": data.on_disk, "confidence_level": args.confidence, **found.report}
    test = found.comparison
    report |= {"pairs": test.pairs if test else [], "omnibus": test.omnibus if test else None}
    best = {name: _best(curve, args) for name, curve in found.curves.items()}
    return found._replace(report=report, best=best)

"""An analysis as text for a terminal."""

import math
from typing import Any

from .. import _text
from .analysis import Analysis

Models = dict[str, dict[str, Any]]


def _rate(value: float) -> str:
    return "-" if math.isnan(value) else f"{value:.4f}"


def _interval(figures: dict[str, Any]) -> str:
    return "-" if math.isnan(figures["low"]) else _text.interval(figures["low"], figures["high"])


def _section(title: str, header: list[str], rows: list[list[str]]) -> str:
    return f"{_text.printable(title)}\n{_text.text_table([header, *rows])}"


def _thresholds(models: Models, ends: str) -> list[str]:
    points = {name: model["best"] for name, model in models.items()}
    first = next(iter(points.values()))
    figures = {"TPR": "tpr", "FPR": "fpr", "precision": "precision", "accuracy": "accuracy"}
    rule = "Youden's index"
    if first["rule"] == "min_cost":
        rule, figures["expected cost"] = "least cost", "expected_cost"
    # A threshold is shown in full, because a rounded one can give other rates.
    rows = [
        [name, str(p["threshold"]), *(_rate(p[key]) for key in figures.values())]
        for name, p in points.items()
    ]
    sections = [
        _section(
            f"Best threshold by {rule}; score >= threshold is positive",
            ["model", "threshold", *figures],
            rows,
        )
    ]
    if "bootstrap" in first:
        rows = []
        for name, point in points.items():
            own = point["bootstrap"]
            left_out = (
                _rate(own[key]["estimate"]) if key in own else "-" for key in ("oob_tpr", "oob_fpr")
            )
            rows.append([name, _interval(own["tpr"]), _interval(own["fpr"]), *left_out])
        header = ["model", f"TPR, {ends}", f"FPR, {ends}", "out-of-bag TPR", "out-of-bag FPR"]
        sections.append(_section("The best threshold, chosen again in each resample", header, rows))
    return sections


def _low_fpr(models: Models, ends: str) -> str:
    found = {name: model["max_fpr"] for name, model in models.items()}
    first, rows = next(iter(found.values())), []
    for name, own in found.items():
        point, interval = own["point"], [_interval(own)] if "low" in own else []
        rates = str(point["threshold"]), _rate(point["tpr"]), _rate(point["fpr"])
        rows.append([name, _rate(own["partial_auc"]), *interval, *rates])
    header = [
        "model",
        "standardized AUC",
        *([ends] if "low" in first else []),
        "threshold",
        "TPR",
        "FPR",
    ]
    return _section(f"Up to an FPR of {first['limit']:g}", header, rows)


def _groups(name: str, by: dict[str, Any], column: str, ends: str) -> str:
    rows = [
        [group, _rate(own["auc"]), _interval(own), str(own["n_pos"]), str(own["n_neg"])]
        for group, own in by["groups"].items()
    ]
    title = f"{name} by {column}: mean AUC {_rate(by['mean_auc'])}, weighted by rows"
    if by["n_skipped"]:
        title += f", without the {by['n_skipped']} groups that have one class"
    return _section(title, [column, "AUC", ends, "positives", "negatives"], rows)


def render(found: Analysis, by_column: str | None) -> str:
    models = dict(sorted(found.report["models"].items(), key=lambda item: -item[1]["auc"]))
    first, ends = (
        next(iter(models.values())),
        f"{_text.percent(found.report['confidence_level'])} interval",
    )
    rows = [
        [name, _rate(own["auc"]), _interval(own), own["method"]] for name, own in models.items()
    ]
    title = f"{first['n_pos']:,} positives and {first['n_neg']:,} negatives"
    sections = [_section(title, ["model", "AUC", ends, "method"], rows)]
    if found.comparison is not None:
        _, pairs, closing = found.comparison._tables()
        sections.append(f"Paired tests\n{_text.text_table(pairs)}\n{closing}")
    sections += _thresholds(models, ends)
    if "max_fpr" in first:
        sections.append(_low_fpr(models, ends))
    if by_column is not None:
        sections += [_groups(name, own["by"], by_column, ends) for name, own in models.items()]
    return "\n\n".join(sections)

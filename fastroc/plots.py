"""Plots, with Matplotlib from the `plot` extra. Each draws on the given Axes, or on a new one."""

from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from . import _text
from ._engine import tally
from ._extras import require
from ._inputs import options
from ._types import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from .bands import Band
    from .binormal_fit import BinormalFit
    from .curve import ROC
    from .estimates import Estimate
    from .points import OperatingPoint

Kind = Literal["roc", "ndc", "det", "pr", "cost"]
_AXIS_LABELS = {
    "roc": ("False positive rate", "True positive rate"),
    "ndc": (
        "Normal deviate of the false positive rate",
        "Normal deviate of the true positive rate",
    ),
    "det": ("False positive rate", "False negative rate"),
    "pr": ("Recall", "Precision"),
    "cost": ("Threshold", "Expected cost"),
}
_COST_DEFAULTS = {"cost_fp": 1, "cost_fn": 1, "cost_tp": 0, "cost_tn": 0, "prevalence": None}
_GUIDE = {"color": "0.6", "linestyle": ":", "linewidth": 1, "zorder": 1}
_DET_TICKS = np.array(
    [1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95, 0.99, 0.999, 0.9999]
)


def literal(name: Any) -> str:
    """A name that Matplotlib will neither typeset as mathematics nor hide from a legend."""
    text = _text.printable(name).replace("$", r"\$")
    return f" {text}" if text.startswith("_") else text


def _probit(rates: Any) -> Any:
    from scipy import special  # most users of a curve never plot it

    return special.ndtri(rates)


def _axes(ax: "Axes | None") -> Any:
    if ax is not None:
        return ax
    return require("matplotlib.pyplot", "plot").subplots(figsize=(5.5, 5), layout="constrained")[1]


def _prepare(ax: "Axes | None", kind: str, log_fpr: bool) -> Any:
    options.choice("kind", kind, _AXIS_LABELS)
    if options.flag("log_fpr", log_fpr) and kind != "roc":
        raise ValueError('log_fpr applies only to kind="roc"')
    axes = _axes(ax)
    axes.set(xlabel=_AXIS_LABELS[kind][0], ylabel=_AXIS_LABELS[kind][1])
    if log_fpr:
        axes.set_xscale("log")
    if kind in ("roc", "pr"):
        axes.set_ylim(-0.02, 1.02)
    return axes


def _finish(axes: Any, kind: str) -> "Axes":
    """Add the chance line and the legend, once however many curves there are."""
    if kind in ("roc", "ndc", "det") and not any(line.get_gid() == "chance" for line in axes.lines):
        x = np.array([0, 1]) if kind == "roc" else np.array([-9, 9])
        if axes.get_xscale() == "log":
            x = np.geomspace(1e-12, 1, 400)
        line = require("matplotlib.lines", "plot").Line2D(x, -x if kind == "det" else x, **_GUIDE)
        line.set_gid("chance")
        axes.add_artist(line)  # unlike a plotted line, it does not widen the axes
    if kind == "det":
        for axis in (axes.xaxis, axes.yaxis):
            low, high = axis.get_view_interval()
            ticks = _DET_TICKS[:: 1 if high - low < 5 else 2]
            shown = ticks[(_probit(ticks) > low) & (_probit(ticks) < high)]
            axis.set_ticks(
                _probit(shown), [_text.percent(rate) for rate in shown], fontsize="small"
            )
    axes.legend(
        loc={"roc": "lower right", "ndc": "lower right"}.get(kind, "best"), fontsize="small"
    )
    return axes  # type: ignore[no-any-return]


def _place(axes: Any, kind: str, fpr: Any, tpr: Any) -> tuple[Array, Array]:
    """The coordinates of those rates that these axes can show."""
    x, y = np.atleast_1d(fpr, tpr)
    if kind != "roc":
        x, y = _probit(x), _probit(y) * (-1 if kind == "det" else 1)
    shown = np.isfinite(x) & np.isfinite(y) & ((x > 0) | (axes.get_xscale() != "log"))
    return x[shown], y[shown]


def _rate_grid(rates: Array, n_rows: float | None) -> Array:
    """Rates that crowd toward both ends, as far as half a row."""
    tail = np.geomspace(min(1 / (n_rows or 2), rates[rates > 0][0]) / 2, 0.5, 100)
    return np.append(tail, 1 - tail)


def _traced(curve: "ROC") -> tuple[Array, Array]:
    """The vertices with points between them, for axes on which a straight segment bends."""
    across, up = _rate_grid(curve.fpr, curve.n_neg), _rate_grid(curve.tpr, curve.n_pos)
    fpr = np.concatenate([curve.fpr, across, curve.fpr_at(up)])
    tpr = np.concatenate([curve.tpr, curve.tpr_at(across), up])
    order = np.argsort(fpr + tpr)
    order = order[fpr[order] >= across[0]]
    return fpr[order], tpr[order]


def _legend(label: Any, figure: str) -> str:
    return figure if label is None else f"{literal(label)} ({figure})"


def _mark(axes: Any, x: Any, y: Any, point: "OperatingPoint", color: Any) -> None:
    axes.plot(x, y, "o", color=color, markeredgecolor="white", markersize=8, zorder=3)
    if point.threshold is not None and np.size(x):
        text = f"{point.threshold:.3g}" if isinstance(point.threshold, float) else point.threshold
        where = np.ravel(x)[0], np.ravel(y)[0]
        offset = {"xytext": (6, -11), "textcoords": "offset points"}
        axes.annotate(literal(f"≥ {text}"), where, color=color, fontsize="small", **offset)


def _draw_line(axes: Any, kind: str, a: float, b: float, over: Array, **style: Any) -> None:
    """The binormal line over a range of the FPR's normal deviates."""
    ends = over[[0, -1]]
    axes.plot(ends, (a + b * ends) * (-1 if kind == "det" else 1), **style)


def _draw_fitted_line(axes: Any, curve: "ROC", over: Array, color: Any) -> None:
    from ._engine import binormal

    fit = binormal.least_squares_line if curve.source == "points" else binormal.ordinal_line
    rows = (curve.n_pos or 1) + (curve.n_neg or 1)
    unit = (curve._tp[-1] + curve._fp[-1]) / rows
    try:
        a, b, *_ = fit(curve._tp / unit, curve._fp / unit)
    except ValueError:  # the points are still worth showing where no line fits them
        return
    label = f"Binormal line (a = {a:.2f}, b = {b:.2f})"
    _draw_line(axes, "ndc", a, b, over, color=color, linestyle="--", linewidth=1, label=label)


def _draw_costs(
    axes: Any, curve: "ROC", label: Any, points: Sequence["OperatingPoint"], style: dict[str, Any]
) -> None:
    given = {name: style.pop(name, default) for name, default in _COST_DEFAULTS.items()}
    costs, best = curve._costs(*given.values()), curve.min_cost(**given)
    if best.threshold is None or curve._scale.categories is not None:
        raise ValueError('kind="cost" needs numeric thresholds')
    vertices = np.union1d(
        tally.outline(curve._tp, curve._fp), [curve._scale.vertex_at(best.threshold)]
    )
    shown = curve._through(vertices, "thinned")
    x = shown.thresholds.astype(float)
    y, finite = costs.expected(shown.tpr, shown.fpr), np.isfinite(x)
    legend = _legend(label, f"least cost {best.expected_cost:.3g}")
    (line,) = axes.plot(
        x[finite], y[finite], **{"drawstyle": "steps-post", "label": legend} | style
    )
    for point in (best, *points):
        if np.isfinite(float(point.threshold)):
            _mark(
                axes,
                float(point.threshold),
                costs.expected(point.tpr, point.fpr),
                point,
                line.get_color(),
            )


def _draw_curve(
    axes: Any,
    curve: "ROC",
    kind: str,
    label: Any,
    points: Sequence["OperatingPoint"],
    style: dict[str, Any],
) -> Any:
    shown = curve._through(tally.outline(curve._tp, curve._fp), "thinned")
    binned = ", binned" if curve.binned else ""
    if kind == "pr":
        legend = _legend(label, f"AP {curve.average_precision:.3f}{binned}")
        precision = shown._tp[1:] / (shown._tp[1:] + shown._fp[1:])
        x, y, style = (
            shown.tpr,
            np.append(precision[0], precision),
            {"drawstyle": "steps-pre"} | style,
        )
    else:
        legend = _legend(label, f"AUC {curve.auc:.3f}{binned}")
        bends = kind == "det" or axes.get_xscale() == "log"
        x, y = _place(axes, kind, *(_traced(shown) if bends else (shown.fpr, shown.tpr)))
    if kind == "ndc" and len(x) < 50:
        style = {"marker": "o", "linestyle": "none", "markersize": 4} | style
    (line,) = axes.plot(x, y, **{"label": legend} | style)
    for point in points:
        where = (
            (point.tpr, point.precision)
            if kind == "pr"
            else _place(axes, kind, point.fpr, point.tpr)
        )
        _mark(axes, *where, point, line.get_color())  # type: ignore[call-arg]
    return line


def _listed(points: Any) -> Sequence["OperatingPoint"]:
    return [points] if hasattr(points, "tpr") else list(points)


def _draw(
    axes: Any, curve: "ROC", kind: str, label: Any, points: Any, style: dict[str, Any]
) -> None:
    if kind == "cost":
        _draw_costs(axes, curve, label, _listed(points), dict(style))
        return
    if misplaced := style.keys() & _COST_DEFAULTS.keys():
        raise ValueError(f'{misplaced.pop()} applies only to kind="cost"')
    line = _draw_curve(axes, curve, kind, label, _listed(points), style)
    if kind == "ndc" and len(line.get_xdata()):
        _draw_fitted_line(axes, curve, line.get_xdata(), line.get_color())


def plot_curve(
    curve: "ROC",
    ax: "Axes | None" = None,
    kind: Kind = "roc",
    *,
    label: Any = None,
    points: "OperatingPoint | Sequence[OperatingPoint]" = (),
    log_fpr: bool = False,
    **style: Any,
) -> "Axes":
    """Draw one curve, with `points` marked on it. Other options go to Matplotlib's `plot`.

    "ndc" is the normal deviate curve with its binormal line, "det" the detection error trade-off,
    and "pr" precision against recall. "cost" is the expected cost against the threshold, and takes
    the options of `ROC.min_cost`.
    """
    axes = _prepare(ax, kind, log_fpr)
    _draw(axes, curve, kind, label, points, style)
    return _finish(axes, kind)


def plot_curves(
    curves: Mapping[Any, "ROC"],
    ax: "Axes | None" = None,
    kind: Kind = "roc",
    *,
    points: Mapping[Any, Any] | None = None,
    log_fpr: bool = False,
    **style: Any,
) -> "Axes":
    """Draw named curves together, with their AUCs in the legend. `points` goes by name too."""
    if unknown := (points or {}).keys() - curves.keys():
        raise ValueError(f"points names {unknown.pop()!r}, which is not among the curves")
    axes = _prepare(ax, kind, log_fpr)
    for name, curve in curves.items():
        _draw(axes, curve, kind, name, (points or {}).get(name, ()), style)
    return _finish(axes, kind)


def plot_fit(
    fit: "BinormalFit",
    ax: "Axes | None",
    kind: str,
    *,
    label: Any = None,
    points: Any = (),
    log_fpr: bool = False,
    **style: Any,
) -> "Axes":
    axes = _prepare(ax, options.choice("kind", kind, ("roc", "ndc", "det")), log_fpr)
    line = _draw_curve(axes, fit._curve, kind, label, _listed(points), {"alpha": 0.6} | style)
    legend = f"Binormal (a = {fit.a:.2f}, b = {fit.b:.2f}, AUC {fit.auc:.3f})"
    own, x = {"color": line.get_color(), "linestyle": "--", "label": legend}, line.get_xdata()
    if kind == "roc":
        smooth = fit.curve()
        shown = smooth.fpr >= (x[0] if log_fpr else 0)
        axes.plot(smooth.fpr[shown], smooth.tpr[shown], **own)
    else:
        _draw_line(axes, kind, fit.a, fit.b, x if len(x) > 1 else np.array([-3, 3]), **own)
    return _finish(axes, kind)


def plot_band(
    band: "Band", ax: "Axes | None", *, label: Any = None, log_fpr: bool = False, **style: Any
) -> "Axes":
    axes = _prepare(ax, "roc", log_fpr)
    order = np.argsort(band.fpr)
    order = order[band.fpr[order] > 0] if log_fpr else order
    kind = "simultaneous" if band.simultaneous else "pointwise"
    legend = _legend(label, f"{_text.percent(band.confidence_level)} {kind} band")
    (line,) = axes.plot(band.fpr[order], band.tpr[order], **{"label": legend} | style)
    limits = band.fpr[order], band.low[order], band.high[order]
    axes.fill_between(*limits, color=line.get_color(), alpha=0.2, linewidth=0)
    return _finish(axes, "roc")


def plot_mean_curve(
    curves: Sequence["ROC"],
    ax: "Axes | None",
    *,
    label: Any = None,
    log_fpr: bool = False,
    **style: Any,
) -> "Axes":
    axes = _prepare(ax, "roc", log_fpr)
    finest = 1 / max(curve.n_neg or 1 for curve in curves)
    fpr = np.union1d(np.linspace(0, 1, 1001), np.geomspace(finest, 1, 300))
    fpr = fpr[fpr >= finest] if log_fpr else fpr
    tpr = np.mean([curve.tpr_at(fpr) for curve in curves], axis=0)
    legend = _legend(
        label, f"mean of {len(curves)} folds, AUC {np.mean([c.auc for c in curves]):.3f}"
    )
    (line,) = axes.plot(
        *_place(axes, "roc", np.append(0, fpr), np.append(0, tpr)), **{"label": legend} | style
    )
    faint = {"color": line.get_color(), "alpha": 0.25, "linewidth": 0.8, "label": None}
    for curve in curves:
        _draw_curve(axes, curve, "roc", None, (), faint)
    return _finish(axes, "roc")


def plot_forest(
    estimates: Mapping[Hashable, "Estimate"], heading: str, ax: "Axes | None", **style: Any
) -> "Axes":
    axes, rows = _axes(ax), np.arange(len(estimates))
    value, low, high = np.array([(e.estimate, e.low, e.high) for e in estimates.values()]).T
    (dots,) = axes.plot(value, rows, **{"marker": "o", "linestyle": "none"} | style)
    axes.hlines(rows, low, high, color=dots.get_color())
    axes.set_yticks(rows, [literal(name) for name in estimates])
    level = next(iter(estimates.values())).confidence_level
    axes.set(
        ylim=(len(rows) - 0.5, -0.5), xlabel=f"{heading} with its {_text.percent(level)} interval"
    )
    axes.grid(axis="x", color="0.9")
    return axes  # type: ignore[no-any-return]

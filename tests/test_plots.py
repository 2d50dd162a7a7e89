import io

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.special import ndtri
from strategies import close

import fastroc as fr


@pytest.fixture
def ax():
    """Axes that must still render when the test is over."""
    figure = Figure()
    yield figure.subplots()
    figure.savefig(io.BytesIO(), format="png")


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


@pytest.mark.parametrize("kind", ["roc", "ndc", "det", "pr", "cost"])
def test_each_kind_marks_its_points_on_its_line(ax, sample, kind):
    curve = fr.roc(*sample)
    assert curve.plot(ax, kind=kind, points=curve.youden()) is ax
    marker = next(line for line in ax.lines if line.get_markersize() == 8)
    assert np.abs(ax.lines[0].get_xydata() - marker.get_xydata()).sum(axis=1).min() < 1e-12
    assert any(line.get_gid() == "chance" for line in ax.lines) == (kind in ("roc", "ndc", "det"))


def test_the_normal_deviate_curve_has_the_fitted_line(ax, sample):
    fit = fr.binormal(*sample)
    x, y = fr.roc(*sample).plot(ax, kind="ndc").lines[1].get_data()
    assert y == close(fit.a + fit.b * x)
    assert "Binormal" in legend(fit.plot(ax.figure.add_subplot()))[1]


def test_long_curves_are_thinned_without_visible_change(ax, rng):
    y = rng.random(200_000) < 0.1
    curve = fr.roc(y, rng.normal(size=200_000) + y)
    fpr, tpr = curve.plot(ax, log_fpr=True).lines[0].get_data()
    assert (len(fpr) < 10_000, ax.get_xscale(), fpr[0]) == (True, "log", 0.5 / curve.n_neg)
    shown = curve.fpr > 0
    assert (
        np.abs(
            np.interp(curve.fpr[shown] + curve.tpr[shown], fpr + tpr, tpr) - curve.tpr[shown]
        ).max()
        < 1e-3
    )


def test_a_tie_bends_with_the_axes(ax):
    curve = fr.ROC.from_counts([2, 1], [80, 20], [10, 90])
    fpr, tpr = curve.plot(ax, log_fpr=True).lines[0].get_data()
    assert np.interp(np.log(0.03), np.log(fpr), tpr) == close(0.24, 1e-3)
    x, y = curve.plot(ax.figure.add_subplot(), kind="det").lines[0].get_data()
    assert np.interp(ndtri(0.55), x, y) == close(ndtri(0.1), 1e-3)


def test_names_stay_text(ax, sample):
    y, s = sample
    found = fr.compare(y, {"_hidden": s, r"$\oops$": -s})
    area = fr.roc_auc_score(y, s)
    assert legend(found.plot(ax)) == [
        f" _hidden (AUC {area:.3f})",
        rf"\$\oops\$ (AUC {1 - area:.3f})",
    ]
    forest = found.plot(ax.figure.add_subplot(), kind="forest")
    assert forest.lines[0].get_xdata() == close([area, 1 - area])


def test_bands_and_folds(ax, sample):
    band = fr.bootstrap(*sample, n_resamples=50, rng=0).band()
    assert legend(band.plot(ax)) == ["95% simultaneous band"]
    folds = np.arange(120) // 30
    fpr, tpr = fr.plot_folds(*sample, folds, ax=ax.figure.add_subplot()).lines[0].get_data()
    assert np.trapezoid(tpr, fpr) == close(fr.cv_auc(*sample, folds).estimate, 2e-3)


def test_options_for_another_kind_are_refused(ax, sample):
    for how in ({"kind": "pr", "log_fpr": True}, {"cost_fn": 2}, {"kind": "pie"}):
        with pytest.raises(ValueError, match="kind"):
            fr.roc(*sample).plot(ax, **how)

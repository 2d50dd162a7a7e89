import numpy as np
import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from strategies import close

import fastroc as fr
from fastroc._engine import binormal
from fastroc._kernels.ordinal import eliminate

METHODS = ["ordinal", "normal", "least_squares"]


def draw(rng, m, n, a=1.2, b=0.7):
    return np.arange(m + n) < m, np.append(rng.normal(a / b, 1 / b, m), rng.normal(size=n))


@settings(max_examples=8)
@given(st.integers(0, 10**6))
def test_the_ordinal_fit_matches_a_general_optimiser(seed):
    y, s = draw(np.random.default_rng(seed), 40, 40)
    fit = fr.binormal(y, (2 * s).round())
    assert (fit.a, fit.b, fit.log_likelihood) == close(
        reference.ordinal_fit(y, (2 * s).round()), 2e-4
    )


def test_the_series_for_narrow_categories_is_exact(rng):
    cuts, counts = -1 + np.cumsum(rng.random(50) * 2e-3), rng.integers(1, 4, (2, 51)).astype(float)
    found = eliminate(*counts, cuts, 1.1, 0.8, np.empty((50, 4)), np.empty(6))
    assert found == pytest.approx(reference.ordinal_log_likelihood(*counts, 1.1, 0.8, cuts), 1e-11)


def test_a_coarse_start_changes_nothing(rng, monkeypatch):
    y, s = draw(rng, 20_000, 30_000)
    fit = fr.binormal(y, s)
    monkeypatch.setattr(binormal, "COARSE_CATEGORIES", 10**9)
    direct = fr.binormal(y, np.exp(s))
    assert (fit.a, fit.b) == close([direct.a, direct.b], 1e-7)
    assert fit.covariance == pytest.approx(direct.covariance, rel=1e-3)


def test_the_normal_fit_is_the_closed_form(rng):
    y, s = draw(rng, 30, 50)
    (mean1, sd1), (mean0, sd0) = stats.norm.fit(s[y]), stats.norm.fit(s[~y])
    likelihood = stats.norm.logpdf(s, np.where(y, mean1, mean0), np.where(y, sd1, sd0)).sum()
    fit = fr.binormal(y, s, method="normal")
    assert (fit.a, fit.b, fit.log_likelihood) == close(
        [(mean1 - mean0) / sd1, sd0 / sd1, likelihood], 1e-10
    )
    point = fit.min_cost(cost_fn=2)
    assert point.tpr == close(stats.norm.sf(point.threshold, mean1, sd1))
    assert fr.binormal(y, s * 1e300, method="normal").a == close(fit.a)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("design", ["plain", "weighted", "clustered"])
def test_the_covariance_is_that_of_repeated_samples(rng, method, design):
    fits = []
    for _ in range(250):
        (y, s), how = draw(rng, 200, 300), {}
        if design == "weighted":
            how = {"sample_weight": rng.exponential(size=500)}
        if design == "clustered":
            y, s, how = np.tile(y, 3), np.tile(s, 3), {"cluster": np.tile(np.arange(500), 3)}
        fits.append(fr.binormal(y, s, method=method, **how))
    stated = np.mean([fit.covariance for fit in fits], axis=0)
    assert np.sqrt(stated.diagonal()) == pytest.approx(
        np.std([(f.a, f.b) for f in fits], axis=0), rel=0.2
    )
    truth = stats.norm.cdf(1.2 / np.hypot(1, 0.7))
    assert np.mean([fit.auc_ci.low <= truth <= fit.auc_ci.high for fit in fits]) > 0.89


def test_a_bad_fit_is_flagged(rng):
    y, s = draw(rng, 2000, 2000)
    assert fr.binormal(y, s).goodness_of_fit.pvalue > 0.01
    assert (
        fr.binormal(
            y, np.where(y, rng.normal(size=4000) / 5 + rng.choice([-1, 1], 4000), s)
        ).goodness_of_fit.pvalue
        < 1e-6
    )


@pytest.mark.parametrize(("a", "b"), [(1.2, 0.7), (0.3, 0.3), (0.3, 3), (-1, 1), (2, 1)])
@pytest.mark.parametrize("cost_fp", [0, 0.01, 0.5, 1, 3, 200])
def test_least_risk_beats_a_fine_grid(rng, a, b, cost_fp):
    fit, fpr = (
        fr.binormal(*draw(rng, 300, 300, a, b)),
        stats.norm.cdf(np.linspace(-30, 30, 200_001)),
    )
    least = (cost_fp * fpr + 1 - fit.tpr_at(fpr)).min() / 2
    assert least - 1e-3 <= fit.min_cost(cost_fp=cost_fp).expected_cost <= least + 1e-12
    assert fit.curve().auc == close(fit.auc, 1e-4)


def test_data_without_a_fit_are_refused():
    for y, s, message in (
        ([0, 0, 0, 1, 1, 1], range(6), "separable"),
        ([0, 0, 1, 1, 0, 0], range(6), "separable"),
        ([0, 1, 0, 1], [1, 1, 2, 2], "at least 3 distinct"),
    ):
        for method in ("ordinal", "least_squares"):
            with pytest.raises(ValueError, match=message):
                fr.binormal(y, s, method=method)
    with pytest.raises(ValueError, match="one score"):
        fr.binormal([0, 0, 1, 1], [1, 1, 2, 3], method="normal")


def test_empty_categories_are_absent():
    pos, neg = [2, 0, 5, 13, 30], [25, 0, 14, 8, 0]
    tables = (
        fr.ROC.from_counts(range(5), pos, neg),
        fr.ROC.from_counts(range(4), np.delete(pos, 1), np.delete(neg, 1)),
    )
    assert fr.binormal(tables[0]) == fr.binormal(tables[1])

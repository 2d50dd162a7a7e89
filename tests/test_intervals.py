"""Analytic intervals, comparisons and planning."""

import numpy as np
import pytest
import reference
from conftest import sorting_routes
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats
from strategies import D, close, samples, scores

import fastroc as fr

pytestmark = pytest.mark.filterwarnings("ignore:the delong variance is 0")


@given(samples())
def test_the_variance_matches_the_twin(route, drawn):
    y, s, w = drawn
    expected = reference.covariance(y, s, s, w)
    assert fr.auc_ci(y, s, sample_weight=w, method="delong").standard_error ** 2 == close(expected)
    assert fr.auc_ci(fr.roc(y, s, sample_weight=w)).standard_error ** 2 == close(expected)


@given(samples(weighted=False), st.sampled_from([0.5, 0.95, 0.999]))
def test_the_score_interval_matches_the_twin(drawn, level):
    y, s, _ = drawn
    assume(reference.covariance(y, s, s) > 0)
    found = fr.auc_ci(y, s, confidence_level=level)
    assert (found.low, found.high) == close(reference.score_interval(y, s, level), 1e-11)


@sorting_routes
@given(samples(most=20), st.booleans(), st.data())
def test_the_covariance_matches_the_twin(route, drawn, clustered, data):
    (y, a, w), ids = drawn, None
    b = data.draw(scores(len(y)))
    if clustered:
        ids = np.array(data.draw(st.lists(st.integers(0, 6), min_size=len(y), max_size=len(y))))
        assume(len(set(ids[y])) > 1 < len(set(ids[~y])))
    found = fr.compare(y, {"a": a, "b": b}, sample_weight=w, cluster=ids)
    expected = [[reference.covariance(y, p, q, w, ids) for q in (a, b)] for p in (a, b)]
    assert found.covariance == close(expected)
    assert found.aucs["b"].low == close(fr.auc_ci(y, b, sample_weight=w, cluster=ids).low, 1e-9)


def test_units_are_what_counts(sample):
    (y, s), ids = sample, np.arange(120)
    plain = fr.auc_ci(y, s)
    for found in (
        fr.auc_ci(y, s, sample_weight=np.full(120, 1e6)),
        fr.auc_ci(y, s, cluster=ids),
        fr.auc_ci(np.tile(y, 4), np.tile(s, 4), cluster=np.tile(ids, 4).astype(str)),
    ):
        assert (found.low, found.high) == close([plain.low, plain.high])
    models = {"a": s, "b": s + np.sin(ids)}
    weighted = fr.compare(y, models, sample_weight=np.full(120, 0.1), cluster=ids)
    assert weighted.pairs[0].pvalue == close(fr.compare(y, models).pairs[0].pvalue)


def test_small_and_perfect_samples():
    assert fr.auc_ci([0, 1, 0, 1], [2, 3, 1, 2], method="delong").standard_error ** 2 == close(
        0.03125
    )
    for y in ([0, 0, 0, 1, 1], [0, 0, 0, 0, 1]):
        found = fr.auc_ci(y, range(5))
        assert 0 < found.low < 0.6
        assert found.estimate == found.high == 1
    with pytest.raises(ValueError, match="at least two positives"):
        fr.auc_ci([0, 0, 0, 1], range(4), method="delong")
    with pytest.warns(RuntimeWarning, match="no width"):
        fr.auc_ci(D[0], range(4), method="hanley_mcneil")


def test_one_sided_intervals(sample):
    both = fr.auc_ci(*sample, confidence_level=0.9)
    above, below = (fr.auc_ci(*sample, alternative=side) for side in ("greater", "less"))
    assert (above.low, above.high, below.low, below.high) == close([both.low, 1, 0, both.high])


@pytest.mark.parametrize("design", ["weights", "clusters"])
def test_coverage_and_size(rng, design):
    covered, rejected, truth = [], [], stats.norm.cdf(1)
    for _ in range(800):
        ids = np.repeat(np.arange(200), rng.integers(1, 8, 200) if design == "clusters" else 1)
        y, shared = ids < 100, rng.normal(size=(2, 200))[:, ids]
        a, b = (shared + rng.normal(size=(2, len(y))) + 2 * y) / 2**0.5
        how = (
            {"cluster": ids}
            if design == "clusters"
            else {"sample_weight": rng.exponential(size=200)}
        )
        found = fr.compare(y, {"a": a, "b": b}, **how)
        covered.append(found.aucs["a"].low <= truth <= found.aucs["a"].high)
        rejected.append(found.pairs[0].pvalue < 0.05)
    assert 0.93 <= np.mean(covered) <= 0.98
    assert 0.025 <= np.mean(rejected) <= 0.07


@pytest.mark.parametrize("method", ["delong", "bootstrap"])
def test_degenerate_models(sample, method):
    (y, s), how = sample, {"method": method} | ({"rng": 0} if method == "bootstrap" else {})
    same = fr.compare(y, {"a": s, "b": np.exp(s)}, **how)
    assert (same.pair("a", "b").pvalue, same.pair("a", "a").pvalue, same.omnibus.pvalue) == (
        1,
        1,
        1,
    )
    collinear = fr.compare(y, {"a": s, "b": s, "c": -s}, **how)
    assert (collinear.omnibus.df, collinear.omnibus.statistic) == close(
        [1, collinear.pair("a", "c").statistic ** 2], 1e-8
    )
    y = np.arange(60) >= 30
    extreme = fr.compare(y, {"perfect": np.arange(60), "constant": np.ones(60)}, **how)
    assert extreme.pairs[0].pvalue < 1e-3 > extreme.omnibus.pvalue
    assert 0 < extreme.pairs[0].low < 0.5 < extreme.pairs[0].high


def test_one_swapped_pair_in_a_large_sample_does_not_cancel(rng):
    y = np.arange(200_000) % 2 == 0
    a = rng.permutation(200_000).astype(float)
    a[:2] = 0.25, 0.5
    b = np.append([0.5, 0.25], a[2:])
    assert fr.compare(y, {"a": a, "b": b}).pairs[0].statistic == pytest.approx(-(0.5**0.5), 1e-3)


def test_adjustments_and_sides(sample, rng):
    y, s = sample
    models = {k: s + k * rng.normal(size=120) for k in range(4)}
    p = np.array([pair.pvalue for pair in fr.compare(y, models).pairs])
    holm = [min(1, max((6 - i) * q for i, q in enumerate(sorted(p)) if q <= own)) for own in p]
    expected = {
        "holm": holm,
        "bonferroni": np.minimum(6 * p, 1),
        "bh": stats.false_discovery_control(p),
        "none": p,
    }
    for adjust, values in expected.items():
        assert [
            pair.pvalue_adjusted for pair in fr.compare(y, models, adjust=adjust).pairs
        ] == close(values)
    greater = fr.compare(y, models, alternative="greater")
    assert (greater.pair(0, 3).pvalue, greater.pair(3, 0).pvalue) == close([p[2] / 2, 1 - p[2] / 2])


def test_the_leaderboard_keeps_names_as_text(sample):
    y, s = sample
    found = fr.compare(y, {"<b>\x1b[2J": -s, "best": s})
    assert str(found).splitlines()[1].startswith("best ")
    assert "\x1b" not in str(found)
    assert "&lt;b&gt;" in found._repr_html_()


@pytest.mark.parametrize(
    "how",
    [
        {"rng": 0},
        {"statistic": "eer"},
        {"multi_class": "ovo"},
        {"fpr": 0.1},
        {"method": "bootstrap", "folds": [0] * 4},
    ],
)
def test_options_that_do_not_apply_are_refused(how):
    with pytest.raises((ValueError, TypeError), match=list(how)[-1]):
        fr.compare(D[0], {"a": D[1], "b": D[1]}, **how)


def test_a_planned_comparison_has_its_power(rng):
    plan = fr.sample_size(0.85, 0.75, ratio=2)
    y = np.arange(plan.n_pos + plan.n_neg) < plan.n_pos
    assert fr.power(0.85, 0.75, n_pos=plan.n_pos_exact, n_neg=plan.n_neg_exact) == close(0.8)

    def draw(auc):
        return y, rng.normal(size=len(y)) + y * 2**0.5 * stats.norm.ppf(auc)

    assert (
        0.77
        < np.mean([fr.compare_unpaired(draw(0.85), draw(0.75)).pvalue < 0.05 for _ in range(500)])
        < 0.95
    )
    assert fr.sample_size(0.85, 0.75, ratio=2, correlation=0.6).n_pos < plan.n_pos / 2

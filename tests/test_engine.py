"""The sort and the sweeps, on every route."""

import itertools

import numpy as np
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats
from sklearn import metrics
from strategies import close, samples

import fastroc as fr
from fastroc._engine import (
    areas,
    few_scores,
    numbering,
    ordering,
    piles,
    placements,
    presorted,
    rare_class,
)
from fastroc._engine.sample import Sample


@pytest.mark.parametrize("dtype", ["float64", "float32", "int64", "uint64", "int32", "uint32"])
@given(data=st.data())
def test_auc_is_the_correctly_rounded_share_of_pairs(route, dtype, data):
    y, s, _ = data.draw(samples(dtype, weighted=False))
    expected = float(reference.auc(y, s))
    assert fr.roc_auc_score(y, s) == expected
    assert fr.roc_auc_score(y, s, workers=3) == expected
    curve = fr.roc(y, s)
    assert curve.auc == expected
    assert curve.thresholds[1:].tolist() == reference.tally(y, s)[0]


@given(samples())
def test_curve_matches_the_twin(route, drawn):
    y, s, w = drawn
    curve = fr.roc(y, s, sample_weight=w)
    assert np.column_stack([curve.fpr, curve.tpr]) == close(reference.vertices(y, s, w))
    assert curve.auc == close(reference.auc(y, s, w))
    assert fr.roc_auc_score(y, s, sample_weight=w) == close(reference.auc(y, s, w))
    assert curve.average_precision == close(reference.average_precision(y, s, w))
    assert fr.average_precision_score(y, s, sample_weight=w) == close(curve.average_precision)


@pytest.mark.parametrize(
    ("route", "kernel"), [("few", "count_distinct"), ("rare", "sum_ranks")], indirect=["route"]
)
def test_the_forced_shortcuts_are_taken(route, kernel, sample, monkeypatch):
    module = few_scores if route == "few" else rare_class
    real, calls = getattr(module, kernel), []
    monkeypatch.setattr(module, kernel, lambda *args: calls.append(1) or real(*args))
    monkeypatch.setattr(piles, "pairs_by_range", None)  # which the general route needs
    assert fr.roc_auc_score(*sample) == float(reference.auc(*sample))
    assert calls


@pytest.mark.parametrize("route", ["parts"], indirect=True)
@pytest.mark.parametrize("dtype", ["float64", "uint64"])
@given(data=st.data(), step=st.sampled_from([1, -1]))
def test_sorted_scores_match_the_twin(route, dtype, data, step):
    y, s, _ = data.draw(samples(dtype, weighted=False))
    s = np.sort(s)[::step]
    assert fr.roc_auc_score(y, s) == float(reference.auc(y, s))
    if len(set(s)) == len(s):
        assert presorted.pairs_in_order(Sample(y, s)) is not None


@pytest.mark.parametrize("route", ["parts"], indirect=True)
@pytest.mark.parametrize("step", [1, -1])
def test_one_row_out_of_order_is_noticed(route, rng, step):
    y, ranks = rng.random(100) < 0.5, np.arange(100.0)[::step] // 2
    assert presorted.pairs_in_order(Sample(y, ranks)) is not None
    for row, value in itertools.product(range(3, 97), (-1, 51, np.nan)):
        assert (
            presorted.pairs_in_order(Sample(y, np.where(np.arange(100) == row, value, ranks)))
            is None
        )


@pytest.mark.parametrize("width", [0, 1e-9])
@pytest.mark.parametrize("crowd", [1, 12, 200, 3000])
@pytest.mark.parametrize("share", [0.03, 0.7])
def test_crowded_cells_are_dealt_again(rng, monkeypatch, crowd, width, share):
    y, w = rng.random(60_000) < share, rng.random(60_000)
    s = rng.random(60_000 // crowd).repeat(crowd) + width * rng.random(60_000) ** 9
    monkeypatch.setattr(few_scores, "MOST_DISTINCT", 0)
    assert areas.count_pairs(Sample(y, s))[0] == 2 * stats.mannwhitneyu(s[y], s[~y]).statistic
    assert fr.average_precision_score(y, s) == close(metrics.average_precision_score(y, s))
    weighted = metrics.roc_auc_score(y, s, sample_weight=w)
    assert fr.roc_auc_score(y, s, sample_weight=w) == close(weighted)


@pytest.mark.parametrize("scale", [1e-310, 1, 1e190])
@pytest.mark.parametrize("n_pos", range(1, 60, 4))
def test_perfect_and_constant_scores_give_exact_areas(route, rng, n_pos, scale):
    s, w = rng.permutation(60) + 1.0, (rng.random(60) + 0.1) * scale
    assert fr.roc_auc_score(s <= n_pos, s, sample_weight=w) == 0
    assert fr.roc_auc_score(s <= n_pos, -s, sample_weight=w) == 1
    assert fr.average_precision_score(s <= n_pos, -s) == 1
    assert fr.roc_auc_score(s <= n_pos, 0 * s, sample_weight=w) == 0.5


def _curve_area(y, s, **how):
    return fr.roc(y, s, **how).auc


@pytest.mark.parametrize("score", [fr.roc_auc_score, fr.average_precision_score, _curve_area])
@pytest.mark.parametrize("row", [0, 1, 77, 119])
def test_clean_arrays_are_checked_as_they_are_used(route, sample, score, row):
    y, s = sample

    def with_one(values, value):
        return np.where(np.arange(len(y)) == row, value, values)

    for nan in (np.nan, -np.nan):
        with pytest.raises(ValueError, match=f"y_score has a missing value .* row {row}"):
            score(y, with_one(s, nan))
    with pytest.raises(ValueError, match="a third label"):
        score(with_one(y, 2), s)
    for weight, cause in ((np.nan, "missing"), (-1, "negative"), (np.inf, "infinite")):
        with pytest.raises(ValueError, match=f"{cause} value.* row {row}"):
            score(y, s, sample_weight=with_one(1.0, weight))
    absent = score(np.delete(y, row), np.delete(s, row))
    assert score(y, s, sample_weight=with_one(1.0, 0)) == close(absent)


SHAPES = {
    "probabilities": special.expit,
    "logits": lambda z: z,
    "saturated": lambda z: special.expit(30 * z),
    "sorted": np.sort,
    "rounded": lambda z: z.round(2),
    "short ties": lambda z: z.round(4),
    "half zeros": lambda z: z.clip(0),
    "heavy tails": lambda z: np.sinh(40 * z.clip(-2, 2)),
    "ulps": lambda z: 1 + (z * 3).round() * 2.0**-23,
    "hidden variety": lambda z: np.where(np.abs(z) < 0.05, z, 3.0),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize(
    ("n", "share"), [(9000, 0.5), (300_000, 0.5), (300_000, 0.01), (60_000, 0.99)]
)
def test_large_samples_match_ranks(rng, shape, dtype, n, share):
    y = rng.random(n) < share
    s = SHAPES[shape](rng.normal(size=n) + y).astype(dtype)
    m = int(y.sum())
    expected = (int(2 * stats.rankdata(s.astype(float))[y].sum()) - m * (m + 1)) / (2 * m * (n - m))
    assert {
        fr.roc_auc_score(y, s),
        fr.roc_auc_score(y, s, workers=1),
        fr.roc(y, s, workers=5).auc,
        fr.auc_ci(y, s).estimate,
    } == {expected}
    quick, one, five = (fr.average_precision_score(y, s, workers=k) for k in (None, 1, 5))
    assert one == five
    assert [quick, one] == close([fr.roc(y, s).average_precision] * 2)


@pytest.mark.parametrize("shape", ["logits", "half zeros", "rounded"])
@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("weighted", [False, True])
def test_large_samples_get_each_rows_influence(rng, shape, dtype, weighted):
    n = 300_000
    y, slots = rng.random(n) < 0.3, rng.permutation(n)
    s = SHAPES[shape](rng.normal(size=n) + y).astype(dtype)
    w = rng.random(n) + 0.1 if weighted else np.ones(n)
    shares, cells = w / np.where(y, w[y].sum(), w[~y].sum()), np.unique(s, return_inverse=True)[1]
    pos, neg = (np.bincount(cells, shares * side) for side in (y, ~y))
    placement = np.where(y, (neg.cumsum() - neg / 2)[cells], 1 - (pos.cumsum() - pos / 2)[cells])
    auc, by_slot = (shares * placement)[y].sum(), w[slots.argsort()][: n * weighted]
    one, three = np.empty((2, n))
    placed = placements.place(Sample(y, s, workers=1), slots, by_slot, one, outlined=True)
    placements.place(Sample(y, s, workers=3), slots, by_slot, three)
    assert np.array_equal(one, three)
    assert np.abs(one[slots] / shares - (placement - auc)).max() < 1e-10
    assert placed.auc == close(auc, 1e-10)
    scores, tp, fp = placed.outline
    assert np.trapezoid(tp, fp) / tp[-1] / fp[-1] == close(auc, 1e-5)
    assert tp[len(tp) // 2] == close(w[y & (s >= scores[len(tp) // 2])].sum(), 1e-6)


@pytest.mark.parametrize("n", [5000, 100_000])
def test_the_sort_is_stable_and_carries_its_loads(rng, n):
    y, s = rng.random(n) < 0.5, np.append(rng.normal(size=n // 2).round(2), rng.normal(size=n // 2))
    assert np.array_equal(ordering.order(Sample(y, s), np.arange(n)).loads, np.lexsort((~y, -s)))


def test_a_crowded_hash_table_falls_back_to_the_sort(rng, monkeypatch):
    y, s = rng.random(100_000) < 0.5, rng.random(100_000)
    expected = fr.roc_auc_score(y, s)
    monkeypatch.setattr(few_scores, "_likely_distinct", lambda keys: 1)
    assert few_scores.count_few_scores(Sample(y, s), s) is None
    assert areas.auc(Sample(y, s)) == expected


@pytest.mark.parametrize("n_rare", [300, 1200, 1800, 3000])
def test_threads_do_not_choose_the_route(rng, monkeypatch, n_rare):
    y, s = rng.random(400_000) < 0.5, rng.integers(0, 9, 400_000).astype(float)
    s[:: 400_000 // n_rare] += rng.random(len(s[:: 400_000 // n_rare]))
    monkeypatch.setattr(few_scores, "_likely_distinct", lambda keys: 1)
    for workers in (1, 4):
        found = few_scores.count_few_scores(Sample(y, s, workers=workers), s)
        assert (found is not None) == (n_rare == 300)


@given(st.lists(st.integers(-(2**63), 2**63 - 1) | st.integers(0, 9), min_size=1))
def test_ids_are_numbered_as_they_appear(values):
    for array in (np.array(values), np.array(values).astype(str)):
        codes, ids = numbering.number(array)
        assert ids.tolist() == list(dict.fromkeys(array.tolist()))
        assert np.array_equal(ids[codes], array)


def test_the_table_of_ids_grows(rng):
    values = rng.integers(0, 2**60, 100_000)
    assert np.array_equal(numbering.number(np.tile(values, 2))[0], np.tile(np.arange(100_000), 2))


@pytest.mark.parametrize("alternative", ["two-sided", "less", "greater"])
@given(samples(weighted=False), st.booleans())
def test_mann_whitney_matches_scipy(alternative, drawn, continuity):
    y, s, _ = drawn
    how = {"alternative": alternative, "use_continuity": continuity}
    found = fr.mann_whitney(y, s, **how)
    assert found.auc == float(reference.auc(y, s))
    if len(set(s)) == 1:
        assert found.pvalue == 1
        return
    expected = stats.mannwhitneyu(s[y], s[~y], method="asymptotic", **how)
    assert (found.statistic, found.pvalue) == close(tuple(expected))


def test_weighted_mann_whitney_inverts_the_interval(sample, rng):
    w = rng.random(120)
    test = fr.mann_whitney(*sample, sample_weight=w)
    assert fr.auc_ci(*sample, sample_weight=w, confidence_level=1 - test.pvalue).low == close(
        0.5, 1e-7
    )

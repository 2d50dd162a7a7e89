"""Columns, groups, folds and classes."""

import itertools
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
import reference
from conftest import sorting_routes
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats
from strategies import close, samples, scores

import fastroc as fr
from fastroc._engine import batches, columns


@pytest.fixture(params=["pairs", "sorts"])
def segments(request, monkeypatch):
    """Short segments compare all their pairs, or are sorted as longer ones are."""
    if request.param == "sorts":
        monkeypatch.setattr(batches, "SHORT_SEGMENT", 0)


@pytest.mark.parametrize("dtype", ["float64", "float32", "int64", "uint64"])
@given(data=st.data())
def test_short_segments_match_the_twin(segments, dtype, data):
    y, s, _ = data.draw(samples(dtype, weighted=False))
    by = fr.auc_by(y, s, np.zeros(len(y), int), method="delong")
    assert by.auc[0] == fr.auc_columns(y, s[:, None])[0] == float(reference.auc(y, s))
    assert by.standard_error**2 == close([reference.covariance(y, s, s, None)])


@pytest.mark.parametrize("dtype", ["float64", "float32", "int64", "uint64", "int16"])
@given(data=st.data())
def test_rival_wins_match_the_twin(dtype, data):
    codes = np.array(data.draw(st.lists(st.sampled_from([0, 0, 0, 1, 3]), min_size=1, max_size=40)))
    matrix = np.column_stack([data.draw(scores(len(codes), dtype)) for _ in range(4)])
    sizes = np.bincount(codes, minlength=4)
    wins = columns.rival_wins(codes, sizes, matrix, 1)
    for a, b in itertools.product(range(4), repeat=2):
        own = np.isin(codes, [a, b])
        auc = reference.auc(codes[own] == a, matrix[own, a]) or 0
        assert wins[a, b] == 2 * auc * int(sizes[a] * sizes[b])


@pytest.mark.parametrize("sharpness", [1, 4, 40])
def test_rival_wins_through_deep_trees(rng, sharpness):
    codes = rng.integers(0, 3, 30_001)
    matrix = special.softmax(sharpness * (rng.normal(size=(30_001, 3)) + np.eye(3)[codes]), axis=1)
    wins = columns.rival_wins(codes, np.bincount(codes), matrix, 2)
    for a, b in itertools.permutations(range(3), 2):
        test = stats.mannwhitneyu(matrix[codes == a, a], matrix[codes == b, a])
        assert wins[a, b] == 2 * test.statistic


@sorting_routes
def test_a_nan_in_any_column_is_named(route, sample):
    y, s = sample
    for row, column in ((0, 0), (119, 2)):
        matrix = np.column_stack([s, s, s])
        matrix[row, column] = np.nan
        with pytest.raises(ValueError, match=f"scores has a missing value .* row {row}"):
            fr.auc_columns(y, matrix)


@sorting_routes
@given(samples(most=16), st.data())
def test_columns_match_a_loop(route, drawn, data):
    y, s, w = drawn
    matrix = np.column_stack([s, data.draw(scores(len(y))), -s])
    expected = [reference.auc(y, column, w) for column in matrix.T]
    for given_as in (
        matrix,
        np.asfortranarray(matrix),
        pd.DataFrame(matrix),
        pl.DataFrame(matrix, orient="row"),
    ):
        assert fr.auc_columns(y, given_as, sample_weight=w) == close(expected)


def test_columns_keep_their_own_dtypes_and_missing_rows():
    frame = pd.DataFrame(
        {
            "big": 2**60 + np.array([1, 3, 2, 4]),
            "gap": [1, np.nan, 2, 4],
            "none": [1, 2, np.nan, np.nan],
        }
    )
    assert fr.auc_columns([0, 0, 1, 1], frame, nan_policy="omit") == close([0.75, 1, np.nan])


@sorting_routes
@given(
    samples(), st.sampled_from([int, str, float, "sparse", "category"]), st.booleans(), st.data()
)
def test_groups_match_a_loop(route, drawn, kind, clustered, data):
    y, s, w = drawn
    numbers = np.array(
        data.draw(st.lists(st.sampled_from([2, 3, 5, 6]), min_size=len(y), max_size=len(y)))
    )
    groups = numbers * 10**15 if kind == "sparse" else pd.Series(numbers).astype(kind)
    ids = np.arange(len(y)) // 2 if clustered else None
    by = fr.auc_by(y, s, groups, sample_weight=w, cluster=ids)
    assert by.groups.tolist() == sorted(set(np.asarray(groups).tolist()))
    aucs, sizes = [], []
    for i, number in enumerate(np.unique(numbers)):
        own = numbers == number
        rows, weights = (y[own], s[own]), None if w is None else w[own]
        assert (by.n_pos[i], by.n_neg[i]) == (y[own].sum(), (~y[own]).sum())
        if (expected := reference.auc(*rows, weights)) is None:
            assert np.isnan([by.auc[i], by.low[i], by.high[i]]).all()
            continue
        aucs.append(float(expected))
        sizes.append([(np.ones(len(y)) if w is None else w)[own & side].sum() for side in (y, ~y)])
        assert by.auc[i] == close(expected)
        if not clustered or len(set(ids[own])) > 1:
            alone = fr.auc_ci(*rows, sample_weight=weights, cluster=ids[own] if clustered else None)
            assert (by.low[i], by.high[i]) == close([alone.low, alone.high], 1e-9)
    assert by.n_skipped == len(by.groups) - len(aucs)
    if aucs:
        pos, neg = np.transpose(sizes)
        for name, weights in {
            "rows": pos + neg,
            "positives": pos,
            "pairs": pos * neg,
            "equal": None,
        }.items():
            assert by.mean(weights=name) == close(np.average(aucs, weights=weights))


def test_a_giant_group_among_many(rng):
    y, s = rng.random(400_000) < 0.4, rng.normal(size=400_000)
    groups = np.maximum(rng.integers(-3000, 3000, 400_000), 0)
    by = fr.auc_by(y, s, groups)
    for group in (0, 1, 2999):
        alone = fr.auc_ci(y[groups == group], s[groups == group])
        assert by.auc[group] == alone.estimate
        assert (by.low[group], by.high[group]) == close([alone.low, alone.high], 1e-10)


@sorting_routes
@pytest.mark.parametrize("weighted", [False, True])
def test_folds_match_a_loop(route, sample, rng, weighted):
    (y, s), folds = sample, np.arange(120) // 25
    w, other = rng.integers(1, 5, 120) if weighted else np.ones(120), s + rng.normal(size=120)
    how, each = {"sample_weight": w if weighted else None}, [folds == k for k in range(5)]
    found, paired = (
        fr.cv_auc(y, s, folds, **how),
        fr.compare(y, {"a": s, "b": other}, folds=folds, **how),
    )
    assert found.estimate == close(sum(reference.auc(y[f], s[f], w[f]) for f in each) / 5)
    expected = [
        sum(reference.covariance(y[f], s[f], b[f], w[f]) for f in each) / 25 for b in (s, other)
    ]
    assert paired.covariance[0] == close(expected)
    assert found.standard_error**2 == close(expected[0])
    assert (
        found.low
        == close(paired.aucs["a"].low)
        == fr.cv_auc(y, s, folds, cluster=range(120), **how).low
    )


def test_the_published_cross_validation_interval(sample):
    (y, s), folds, means = sample, np.arange(120) // 25, []
    for own in (folds == k for k in range(5)):
        class_rows = np.where(y[own], y[own].sum(), (~y[own]).sum())
        gaps = np.array(reference.influences(y[own], s[own]), float) * class_rows
        means.append(np.mean((gaps / np.where(y[own], y.mean(), 1 - y.mean())) ** 2))
    assert fr.cv_auc(y, s, folds, method="ledell").standard_error ** 2 == close(
        np.mean(means) / 120
    )
    with pytest.raises(ValueError, match="fold 'b' has no negatives"):
        fr.cv_auc([0, 1, 1], [1, 2, 3], ["a", "a", "b"])


@pytest.mark.parametrize("multi_class", ["ovr", "ovo"])
@pytest.mark.parametrize("average", ["macro", "weighted"])
class TestClasses:
    @settings(max_examples=8)
    @given(seed=st.integers(0, 10**6))
    def test_the_mean_matches_the_twin(self, multi_class, average, seed):
        rng = np.random.default_rng(seed)
        y, logits, w = (
            np.append([0, 1, 3], rng.choice([0, 1, 3], 14)),
            rng.integers(-2, 3, (17, 4)),
            rng.integers(1, 5, 17),
        )
        found = fr.multiclass_auc(
            y, logits, multi_class=multi_class, average=average, sample_weight=w
        )
        assert found.estimate == close(
            reference.class_mean(y, logits, w, multi_class == "ovo", average == "weighted")
        )
        assert np.isnan(found.per_class).tolist() == [False, False, True, False]
        if multi_class == "ovr":
            assert found.per_class[3] == close(reference.auc(y == 3, logits[:, 3], w))

    def test_the_variance_is_the_jackknifes(self, multi_class, average, rng):
        y = rng.choice(3, 240, p=[0.5, 0.3, 0.2])
        logits, how = (
            rng.normal(size=(240, 3)) + np.eye(3)[y] * [3, 0.2, 1],
            {"multi_class": multi_class, "average": average},
        )
        left_out = [
            fr.multiclass_auc(np.delete(y, i), np.delete(logits, i, 0), **how).estimate
            for i in range(240)
        ]
        found = fr.multiclass_auc(y, logits, **how)
        assert found.standard_error == pytest.approx(np.sqrt(239 * np.var(left_out)), rel=0.02)
        assert fr.compare(y, {"a": logits, "b": -logits}, **how).aucs["a"].low == close(found.low)


def test_columns_are_matched_to_classes():
    frame = pd.DataFrame({"dog": [0, 1, 0], "cat": [1, 0, 0], "eel": [0, 0, 1]})
    assert fr.multiclass_auc(["cat", "dog", "eel"], frame).estimate == 1
    assert (
        fr.multiclass_auc(["cat", "dog", "eel"], frame.to_numpy(), labels=frame.columns).estimate
        == 1
    )
    with pytest.raises(ValueError, match="pass labels"):
        fr.multiclass_auc([1, 2, 2], frame.to_numpy())


@pytest.mark.filterwarnings("ignore:Only one class")
def test_many_more_classes_than_rows_need_little_memory(rng):
    y, probabilities = np.arange(20) % 2, rng.dirichlet(np.ones(5000), 20)
    how = {"multi_class": "ovr", "labels": range(5000), "average": "weighted"}
    fr.roc_auc_score(y, probabilities, **how)
    tracemalloc.start()
    found = fr.roc_auc_score(y, probabilities, **how)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 * probabilities.nbytes
    assert found == close(sum(reference.auc(y == a, probabilities[:, a]) for a in (0, 1)) / 2)

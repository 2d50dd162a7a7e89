"""The drop-ins against scikit-learn."""

import inspect
import warnings

import numpy as np
import pytest
from conftest import sorting_routes
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn import metrics
from sklearn.exceptions import UndefinedMetricWarning
from strategies import D, close, samples

import fastroc as fr

CURVES = ["roc_curve", "precision_recall_curve", "det_curve"]


def outcome(function, *args, **how):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            return function(*args, **how), any(issubclass(w.category, UserWarning) for w in caught)
        except (ValueError, TypeError, NotImplementedError) as error:
            return None, isinstance(error, NotImplementedError)


def assert_same(name, *args, **how):
    (ours, we_warn), (theirs, they_warn) = (
        outcome(getattr(m, name), *args, **how) for m in (fr, metrics)
    )
    assert (ours is None, we_warn) == (theirs is None, they_warn)
    if isinstance(theirs, tuple):
        for own, expected in zip(ours, theirs, strict=True):
            assert own == close(expected)
    elif theirs is not None:
        assert ours == close(theirs)


@pytest.mark.parametrize("name", [*CURVES, "roc_auc_score", "average_precision_score", "auc"])
def test_signatures(name):
    ours, theirs = (
        list(inspect.signature(getattr(m, name)).parameters.values()) for m in (fr, metrics)
    )
    described = [[(p.name, p.kind, p.default) for p in own] for own in (ours, theirs)]
    assert described[0][: len(theirs)] == described[1]


@given(
    samples(), st.booleans(), st.sampled_from([None, 0, 1]), st.sampled_from([None, 0.1, 0.5, 1])
)
def test_two_classes(route, drawn, drop, pos_label, max_fpr):
    y, s, w = drawn.y.astype(int), drawn.s.clip(-1e300, 1e300), drawn.w
    for name in CURVES:
        assert_same(name, y, s, sample_weight=w, drop_intermediate=drop, pos_label=pos_label)
    assert_same("roc_auc_score", y + 3, s, sample_weight=w, max_fpr=max_fpr)
    assert_same("average_precision_score", y, s, sample_weight=w, pos_label=pos_label or 0)
    assert_same("auc", *fr.det_curve(y, s)[:2])


@pytest.mark.parametrize("name", [*CURVES, "roc_auc_score", "average_precision_score"])
@pytest.mark.parametrize(
    "y", [[0] * 4, [1] * 4, [1, 1, 2, 2], list("aabb"), [0, 1, 2, 1], [0.5, 0.5, 1, 1]]
)
def test_odd_labels(name, y):
    assert_same(name, y, np.array(D[1], float))
    if name == "roc_curve":
        assert_same(name, y, np.array(D[1], float), pos_label=y[-1])


def test_one_class_is_nan_with_a_warning():
    with pytest.warns(UndefinedMetricWarning, match="Only one class"):
        assert np.isnan(fr.roc_auc_score(np.ones(3), np.arange(3.0)))


@pytest.mark.parametrize("average", ["macro", "weighted", "micro", "samples", None])
@sorting_routes
@given(st.integers(0, 10**6), st.booleans(), st.booleans())
def test_many_classes_and_labels(route, average, seed, weighted, all_present):
    rng = np.random.default_rng(seed)
    n, k = rng.integers(6, 25), rng.integers(3, 6)
    y = rng.permutation(np.arange(n) % (k if all_present else k - 1))
    scores = softmax(rng.integers(0, 3, (n, k)), axis=1)
    how = {"average": average, "sample_weight": rng.integers(1, 9, n) / 4 if weighted else None}
    for multi_class in ("ovr", "ovo", "raise"):
        assert_same("roc_auc_score", y, scores, multi_class=multi_class, **how)
        names = np.array(list("abcde"))
        assert_same(
            "roc_auc_score", names[y], scores, multi_class=multi_class, labels=names[:k], **how
        )
    assert_same("average_precision_score", y, scores, **how)
    indicator = (rng.random((n, k)) < 0.5).astype(int)
    assert_same("roc_auc_score", indicator, scores, max_fpr=0.3 if all_present else None, **how)
    assert_same("average_precision_score", indicator, scores, **how)


@pytest.mark.parametrize(
    "how",
    [
        {"labels": [2, 1, 0]},
        {"labels": [0, 1, 1]},
        {"labels": [0, 1, 3]},
        {"labels": [0, 1]},
        {"max_fpr": 0.5},
        {"scale": 2},
    ],
)
def test_refuses_what_scikit_learn_refuses(how):
    how = dict(how)
    scores = np.eye(3) * how.pop("scale", 1)
    for module in (fr, metrics):
        with pytest.raises(ValueError, match=r"labels|max_fpr|sum up to 1"):
            module.roc_auc_score([0, 1, 2], scores, multi_class="ovr", **how)


@given(st.lists(st.tuples(st.integers(-9, 9), st.floats(-9, 9)), min_size=2, max_size=70))
def test_auc_is_the_sum_of_trapezoids(points):
    x, y = np.array(sorted(points)).T
    expected = sum((x[i + 1] - x[i]) * (y[i] + y[i + 1]) / 2 for i in range(len(x) - 1))
    assert [fr.auc(x, y), fr.auc(x[::-1], y[::-1])] == close([expected, expected])


@pytest.mark.parametrize("x", [[0, 2, 1], [2, 1, np.nan]])
def test_auc_refuses_points_out_of_order(x):
    with pytest.raises(ValueError, match="neither increasing nor decreasing"):
        fr.auc(x, [1, 1, 1])

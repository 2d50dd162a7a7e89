"""Reading a curve, and choosing thresholds."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st
from strategies import D, close, samples

import fastroc as fr

twelfths = st.integers(0, 12).map(lambda k: Fraction(k, 12))


@given(samples(), st.lists(twelfths, min_size=2, max_size=2, unique=True).map(sorted))
def test_readings_match_the_twin(drawn, ends):
    curve, points = fr.roc(drawn.y, drawn.s, sample_weight=drawn.w), reference.vertices(*drawn)
    (low, high), span, mirror = ends, tuple(map(float, ends)), reference.mirrored(points)
    assert curve.partial_auc(fpr=span) == close(reference.partial_area(points, low, high))
    assert curve.partial_auc(tpr=span) == close(reference.partial_area(mirror, 1 - high, 1 - low))
    assert curve.tpr_at(span) == close([reference.tpr_at(points, x) for x in ends])
    assert curve.fpr_at(span) == close([1 - reference.tpr_at(mirror, 1 - y) for y in ends])
    assert curve.eer == close(reference.eer(points))
    assert curve.ks == close(max(y - x for x, y in points))
    assert curve.gini == close(2 * reference.auc(*drawn) - 1)
    hull = curve.convex_hull()
    assert np.column_stack([hull.fpr, hull.tpr]) == close(reference.hull(points))
    within = curve.point(max_fpr=span[0])
    assert (within.fpr, within.tpr) == close(
        max((p for p in points if p[0] <= low), key=lambda p: (p[1], -p[0]))
    )
    enough = curve.point(min_tpr=span[1])
    assert (enough.fpr, enough.tpr) == close(
        min((p for p in points if p[1] >= high), key=lambda p: (p[0], -p[1]))
    )


@given(samples("float32"), st.integers(1, 9), st.integers(1, 9), st.integers(1, 9))
def test_best_points_match_the_twin_and_the_data(drawn, fp, fn, tenths):
    y, s, w = drawn
    scaled = None if w is None else w * 0.1  # rounds, which must not break ties
    curve, points, prior = (
        fr.roc(y, s, sample_weight=scaled),
        reference.vertices(*drawn),
        Fraction(tenths, 10),
    )
    miss, alarm = prior * Fraction(fn, 10), (1 - prior) * Fraction(fp, 10)
    cheapest = curve.min_cost(cost_fp=fp / 10, cost_fn=fn / 10, prevalence=tenths / 10)
    for point, loss in (
        (curve.youden(), (1, 1)),
        (curve.closest_topleft(), (1, 1, 2)),
        (cheapest, (miss, alarm)),
    ):
        assert (point.fpr, point.tpr) == close(points[reference.best_vertex(points, *loss)])
        called, weights = s >= point.threshold, np.ones(len(y)) if w is None else scaled
        cells = [
            weights[(called == c) & (y == t)].sum() for c, t in ((1, 1), (1, 0), (0, 0), (0, 1))
        ]
        assert (point.tp, point.fp, point.tn, point.fn) == close(cells)
    assert cheapest.expected_cost == close(miss * cheapest.fnr + alarm * cheapest.fpr)


def test_the_best_point_of_a_long_curve(rng):
    y = rng.random(20_000) < 0.3
    curve = fr.roc(y, rng.normal(size=20_000) + y)
    assert curve.youden().threshold == curve.thresholds[np.argmax(curve.tpr - curve.fpr)]


def test_the_confusion_matrix():
    point = fr.roc([0, 0, 0, 1, 1], [1, 2, 4, 3, 5]).point(threshold=2.5)
    assert (point.threshold, point.tp, point.fp, point.tn, point.fn) == (2.5, 2, 1, 2, 0)
    assert (point.precision, point.npv, point.accuracy, point.tnr) == (2 / 3, 1, 0.8, 2 / 3)
    assert fr.roc(*D).point(threshold=3).fpr == 0.5
    costs = {"cost_fp": 3, "cost_fn": 5, "cost_tp": -1, "cost_tn": 1}
    assert fr.roc(*D).min_cost(**costs).expected_cost == 0.5 * -1 + 0.5 * (3 + 1) / 2


def test_a_threshold_is_compared_as_the_data_would_be():
    s = np.array([0.1, 0.7, 0.2, 0.9], "f4")
    assert fr.roc(D[0], s).point(threshold=0.7).fp == (s[:2] >= 0.7).sum() == 1
    grades = pd.Series(pd.Categorical(list("dbca"), list("dcba"), ordered=True))
    curve = fr.roc(D[0], grades)
    assert (curve.youden().threshold, curve.point(threshold="b").fpr) == ("a", 0.5)


def test_partial_areas():
    assert fr.roc(*D).partial_auc(fpr=(0, 0.25)) == 0.125
    assert fr.roc(*D).partial_auc(fpr=(0, 0.25), standardized=True) == close(5 / 7)
    for axis in ("fpr", "tpr"):
        assert fr.roc(D[0], [1] * 4).partial_auc(**{axis: (0.2, 0.7)}, standardized=True) == close(
            0.5
        )


def test_table_1_of_the_paper():
    curve = fr.ROC.from_points(
        1 - np.array([0.87, 0.66, 0.93, 0.80]), [0.7, 0.9, 0.7, 0.8], [3, 1, 4, 2]
    )
    assert (curve.auc, curve.eer, curve.chance_distance) == close([0.865, 0.2, 0.3 * 2**0.5])
    assert curve.youden().threshold == 4
    assert [
        curve.min_cost(cost_fp=slope, prevalence=0.5).threshold for slope in (1, 0.75, 0.5)
    ] == [4, 2, 1]
    assert curve.convex_hull().thresholds.tolist() == [np.inf, 4, 2, 1, -np.inf]
    for needs_counts in (lambda: curve.average_precision, curve.min_cost, lambda: fr.auc_ci(curve)):
        with pytest.raises(ValueError, match="no counts"):
            needs_counts()


def test_chance_distance_is_negative_below_the_diagonal():
    assert fr.roc(D[0], [4, 3, 2, 1]).chance_distance == close(-(0.5**0.5))


@given(samples(weighted=False))
def test_counts_give_the_curve_of_their_rows(drawn):
    y, s, _ = drawn
    counted, repeated = fr.ROC.from_counts(s, 3 * y, 3 * ~y), (np.tile(y, 3), np.tile(s, 3))
    assert counted == fr.roc(*repeated)
    assert fr.auc_ci(counted).low == close(fr.auc_ci(*repeated).low)


@given(samples(weighted=False), st.sampled_from([1, 0.5]), st.data())
def test_counts_match_the_twin(drawn, unit, data):
    y, s, _ = drawn
    extra = data.draw(st.lists(st.integers(0, 2), min_size=len(y), max_size=len(y)))
    pos, neg = (y + np.array(extra)) * unit, ~y * unit
    curve, counts = fr.ROC.from_counts(s, pos, neg), np.append(pos, neg)
    rows = (own[counts > 0] for own in (np.arange(len(counts)) < len(y), np.tile(s, 2), counts))
    assert np.column_stack([curve.fpr, curve.tpr]) == close(reference.vertices(*rows))
    assert curve.weighted == (unit != 1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda c: c.min_cost(cost_tn=2), "reward errors"),
        (lambda c: c.min_cost(cost_fn=-1), "reward errors"),
        (lambda c: c.min_cost(prevalence=1), "prevalence"),
        (lambda c: c.partial_auc(fpr=(0.5, 0.1)), "low < high"),
        (lambda c: c.partial_auc(fpr=(0, 1), tpr=(0, 1)), "exactly one"),
        (lambda c: c.tpr_at([0.1, np.nan]), "between 0 and 1"),
        (lambda c: c.point(np.nan), "NaN"),
        (lambda c: c.from_points([0.1, 0.2], [0.9, 0.8]), "not on one ROC curve"),
        (lambda c: c.from_points([0.1, 0.2], [0.8, 0.9], [1, 2]), "thresholds rise"),
        (lambda c: c.from_counts([1, 2], [1, -1], [1, 1]), "positives has a negative"),
        (lambda c: c.from_counts([1, 2], [1, 1], [1, np.inf]), "negatives has an infinite"),
        (lambda c: c.from_counts([1, 2], [1, 1], [1e305, 1e305]), "negatives adds up"),
        (lambda c: c.from_counts([1, 2], [0, 0], [1, 1]), "positives has no count"),
        (lambda c: c.from_counts([1, 2], [1, 1], [0, 0]), "negatives has no count"),
        (lambda c: fr.auc_ci(c.convex_hull()), "hull"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call(fr.roc(*D))

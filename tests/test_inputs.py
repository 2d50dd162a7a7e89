"""The rules that every call keeps."""

import dataclasses
import json
import pickle
import sys
from decimal import Decimal
from fractions import Fraction
from itertools import permutations

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from strategies import D, close, strict_json

import fastroc as fr

Y, S = D


CALLS = {
    "roc_auc_score": fr.roc_auc_score,
    "roc": lambda *a, **k: fr.roc(*a, **k).auc,
    "mann_whitney": lambda *a, **k: fr.mann_whitney(*a, **k).auc,
    "auc_ci": lambda *a, **k: fr.auc_ci(*a, **k).estimate,
    "bootstrap": lambda *a, **k: fr.bootstrap(*a, n_resamples=20, **k).auc().estimate,
    "auc_columns": lambda y, s, **k: fr.auc_columns(y, {"only": s}, **k)[0],
    "auc_by": lambda y, s, **k: fr.auc_by(y, s, [0] * len(y), **k).auc[0],
    "cv_auc": lambda y, s, **k: fr.cv_auc(y, s, [0] * len(y), **k).estimate,
    "accumulator": lambda *a, **k: fr.Accumulator().update(*a, **k).roc().auc,
    "dask": lambda *a, **k: fr.dask.auc_ci(*a, **k).estimate,
}


@pytest.fixture(params=CALLS)
def area(request):
    return CALLS[request.param]


GRADES = ["low", "mid", "high", "top"]
SAME_SCORES = [
    *(np.array(S, dtype) for dtype in ("f2", "f4", ">f8", "i1", "u2", ">i4", "u8", object)),
    np.array(S) * 1e-20,
    np.array(S) + 2**60,
    np.array(S) + 39,
    np.repeat(S, 2).astype(float)[::2],
    np.array(S)[:, None],
    np.frombuffer(b"\0" + np.array(S, float).tobytes(), offset=1),
    np.ma.array(S),
    tuple(S),
    pd.Series(S, index=[3, 2, 1, 0]),
    pd.Series(S, dtype="Int64") + 2**60,
    pd.Series(S, dtype="float64[pyarrow]"),
    pd.DataFrame({"s": S}),
    pd.Series(pd.Categorical(["low", "high", "mid", "top"], GRADES, ordered=True)),
    pd.Series(pd.Categorical([9, 7, 8, 6], [9, 8, 7, 6], ordered=True)),
    pl.Series(S),
    pl.Series(["low", "high", "mid", "top"], dtype=pl.Enum(GRADES)),
    pa.chunked_array([S[:1], S[1:]]),
]
SAME_LABELS = [
    [-1, -1, 1, 1],
    np.array(Y, bool),
    np.array(Y, "f4"),
    pd.Series(Y, dtype="Int64"),
    pd.Series(Y, dtype="boolean"),
    pd.Series(Y, dtype="category"),
    pl.Series(Y).cast(pl.Boolean),
    pa.array([True, False, False, True, True])[1:],
]
WORDS = ["healthy", "healthy", "cancer", "cancer"]


def test_every_container_and_dtype(area):
    for scores in SAME_SCORES:
        assert area(Y, scores) == 0.75, scores
    for labels in SAME_LABELS:
        assert area(labels, S) == 0.75, labels
    for make in (list, np.array, pd.Series, pd.Categorical, pl.Series, pa.array):
        assert area(make(WORDS), S, pos_label="cancer") == 0.75
    assert area([1, 1, 2, 2], S, pos_label=2) == 0.75
    assert area(np.array(Y, bool), S, pos_label=False) == 0.25


@pytest.mark.parametrize(
    "scores",
    [
        [2**70 + k for k in S],
        [0.5, 2**60 + 3, 2**60 + 2, 2**60 + 4],
        [-1, 2**63 + 3, 2**63 + 2, 2**63 + 4],
        [1 + Decimal(k) / 10**20 for k in S],
        [1 + Fraction(k, 10**30) for k in S],
        1 + np.array(S) * np.finfo(np.longdouble).eps,
    ],
)
def test_scores_that_no_float_holds_are_not_merged(scores):
    curve = fr.roc(Y, scores)
    assert curve.auc == fr.roc_auc_score(Y, scores) == 0.75
    assert [score >= curve.youden().threshold for score in scores] == [False, False, False, True]


def test_ties_infinity_and_direction(area):
    y, s = np.array([0, 1, 0, 1]), np.array([2, 3, 1, 2])
    assert {area(y[list(order)], s[list(order)]) for order in permutations(range(4))} == {0.875}
    assert area(Y, [7] * 4) == area(Y, [-0.0, -0.0, 0.0, 0.0]) == 0.5
    assert area(Y, [-np.inf, np.inf, np.inf, 2]) == 0.625
    assert area(Y, [4, 2, 3, 1]) == 0.25


def test_weights(area):
    weights = np.array([2**24, 1, 1, 1], "f4")
    assert area([0, 1, 0, 0], [4, 3, 2, 1], sample_weight=weights) == pytest.approx(
        2 / (2**24 + 2), 1e-12
    )
    for scales in ([1e-200] * 4, [1e200] * 4, [5e-324] * 4, [1e-300, 1e-300, 1e300, 1e300]):
        assert area(*D, sample_weight=scales) == close(0.75)
    assert area(*D, sample_weight=[1, 0, 1, 1]) == 1
    for weights, cause in (
        ([1, 1, -1, 1], "negative.*row 2"),
        ([1, np.inf, 1, 1], "infinite.*row 1"),
        ([1e308] * 4, "adds up"),
    ):
        with pytest.raises(ValueError, match=f"sample_weight.*{cause}"):
            area(*D, sample_weight=weights)


def test_a_zero_weight_row_is_absent():
    assert fr.roc([0, 7, 1, 1], S, sample_weight=[1, 0, 1, 1]).thresholds.tolist() == [
        np.inf,
        4,
        2,
        1,
    ]


def test_counts_do_not_overflow_or_round(rng):
    found = fr.auc_ci(np.tile(Y, 35_000), np.tile(S, 35_000), method="delong")
    assert (found.estimate, found.standard_error**2) == (0.75, pytest.approx(0.125 / 69999, 1e-12))
    y, s = rng.random(140_000) < 0.5, rng.random(140_000).astype("f2")
    assert fr.roc(y, s) == fr.roc(y, s.astype(float))
    big = 10**10
    curve = fr.ROC.from_counts([1, 2, 1], [1, big - 1, 0], [big // 2, 3, big // 2 - 3])
    assert curve.auc == (2 * (big - 1) * (big - 3) + (big - 3) + 3 * (big - 1)) / (2 * big * big)


def _with_gap(values):
    holed = [*values[:2], None, *values[2:]]
    yield holed
    yield np.array(holed, float)
    yield [*values[:2], pd.NA, *values[2:]]
    yield np.ma.array([*values[:2], 1, *values[2:]], mask=[0, 0, 1, 0, 0])
    yield from (
        pd.Series(holed, dtype="Int64"),
        pd.Categorical(holed),
        pl.Series(holed),
        pa.array(holed),
    )


def test_missing_values_name_their_row_or_are_omitted(area):
    whole = {"y": [0, 0, 1, 1, 1], "s": [1, 3, 0, 2, 4], "w": [1] * 5}
    for name, values in {"y": Y, "s": S, "w": [1] * 4}.items():
        for holed in _with_gap(values):
            y, s, w = (whole | {name: holed}).values()
            with pytest.raises(ValueError, match=r"missing value.*row 2"):
                area(y, s, sample_weight=w)
            assert area(y, s, sample_weight=w, nan_policy="omit") == 0.75


def test_missing_ids_name_their_row():
    for ids in (["a", None, "b", "b"], ["a", np.nan, "b", "b"], pd.Series(["a", None, "b", "b"])):
        with pytest.raises(ValueError, match=r"groups.*row 1"):
            fr.auc_by(*D, ids)
        with pytest.raises(ValueError, match=r"cluster.*row 1"):
            fr.auc_ci(*D, cluster=ids)


def test_bad_rows_far_into_a_large_sample_are_found():
    y, s = np.arange(1_200_000) % 2, np.ones(1_200_000)
    y[1_100_001] = 2
    with pytest.raises(ValueError, match=r"third label.*row 1100001"):
        fr.roc(y, s)
    s[700_000] = np.nan
    with pytest.raises(ValueError, match="row 700000"):
        fr.roc(y, s)
    with pytest.raises(ValueError, match=r"third label.*row 1100001"):
        fr.roc(y, s, nan_policy="omit")


@pytest.mark.parametrize(
    ("y", "s", "how", "message"),
    [
        ([0, 1, 2, 1], S, {}, "third label, 2, at row 2"),
        (Y, S, {"pos_label": 5}, "pos_label=5 is absent"),
        (Y, S[:3], {}, "unequal lengths: 4 and 3"),
        ([], [], {}, "no rows"),
        (Y, ["1", "3", "2", "4"], {}, "real numbers"),
        (Y, np.array(S) * 1j, {}, "real numbers"),
        (Y, S, {"nan_policy": "propagate"}, "nan_policy"),
    ],
)
def test_bad_input_names_its_cause(area, y, s, how, message):
    with pytest.raises((ValueError, TypeError), match=message):
        area(y, s, **how)


@pytest.mark.parametrize(
    "names", [("no", "yes"), ("yes", "no"), ("", "a"), ("ab", "a"), ("é", "z")]
)
@pytest.mark.parametrize(
    "convert", [np.array, lambda v: np.repeat(v, 2).astype(">U3")[::2], pd.Series]
)
def test_labels_of_two_texts(sample, names, convert):
    y, s = sample
    words = [names[label] for label in y.tolist()]
    assert fr.roc_auc_score(convert(words), s) == fr.roc_auc_score(y == (names[1] > names[0]), s)
    assert fr.roc(convert(words), s, pos_label=names[1]).auc == fr.roc(y, s).auc
    with pytest.raises(ValueError, match="a third label, 'x', at row 119"):
        fr.roc_auc_score(convert([*words[:-1], "x"]), s)


@pytest.mark.parametrize("last", [255, 256, 2**70, 3.5, np.int8(4), np.float32(3.5)])
def test_a_list_that_starts_with_small_integers(last):
    assert fr.roc([0, 0, 1, 1], [1, 3, 2, last]).thresholds.tolist() == [np.inf, last, 3, 2, 1]


def test_polars_booleans_without_arrow(monkeypatch):
    monkeypatch.delitem(sys.modules, "pyarrow")
    labels = pl.Series([False, False, True, True, None])
    assert fr.roc_auc_score(labels, [1, 3, 2, 4, 5], nan_policy="omit") == 0.75


def test_labels_are_never_guessed():
    for y in (WORDS, [1, 1, 2, 2]):
        with pytest.raises(ValueError, match="pos_label"):
            fr.roc(y, S)
    with pytest.raises(ValueError, match="only one class"):
        fr.roc([1] * 4, S)
    with pytest.raises(ValueError, match="workers"):
        fr.roc(*D, workers=0)


def test_inputs_are_neither_changed_nor_kept(area, sample):
    y, s, w = (np.array(values) for values in (*sample, np.ones(120)))
    for array in (y, s, w):
        array.flags.writeable = False
    assert area(y, s, sample_weight=w) == close(fr.roc_auc_score(*sample))
    s = sample[1].copy()
    boot = fr.bootstrap(y, s, rng=0)
    s[:] = 0
    assert boot.auc() == fr.bootstrap(*sample, rng=0).auc()


def test_results_are_frozen_picklable_json(sample):
    y, s = sample
    boot, curve = fr.bootstrap(y, s, n_resamples=50, rng=0), fr.roc(y, s)
    results = [
        *(
            curve,
            curve.point(np.inf),
            fr.roc(Y, [1, np.inf, 2, 4]),
            fr.ROC.from_points([0.2], [0.8]),
        ),
        *(fr.mann_whitney(y, s), fr.auc_ci(y, s), fr.binormal(y, s), fr.sample_size(0.7)),
        *(boot, boot.auc(), boot.youden(), boot.band(), boot.tpr_at([0.1, 0.2])),
        *(
            fr.compare(y, {"a": s, 2: -s}),
            fr.compare_unpaired((y, s), D),
            fr.auc_by(y, s, np.arange(120) // 2),
        ),
        fr.multiclass_auc(Y, np.eye(4)[:, :3]),
    ]
    for result in results:
        assert (
            strict_json(json.dumps(result.to_dict()))
            == pickle.loads(pickle.dumps(result)).to_dict()
        )
        assert len(repr(result)) < 1500
        with pytest.raises(dataclasses.FrozenInstanceError):
            setattr(result, dataclasses.fields(result)[0].name, 0)
    assert pickle.loads(pickle.dumps(boot)).eer() == boot.eer()
    with pytest.raises(ValueError, match="read-only"):
        curve.thresholds[1] = 0

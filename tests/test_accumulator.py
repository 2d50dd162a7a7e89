import pickle
from functools import reduce
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from strategies import D, close, samples

import fastroc as fr
from fastroc import accumulator


def merged(drawn, data, max_bins):
    """The rows in random batches, in three accumulators, with buffers that soon fill."""
    y, s, w = drawn
    shards = [fr.Accumulator(max_bins) for _ in range(3)]
    cuts = sorted(data.draw(st.lists(st.integers(0, len(y)), max_size=8)))
    with mock.patch.object(accumulator, "LEAST_BUFFER_ROWS", 3):
        for rows in np.split(np.arange(len(y)), cuts):
            shard = data.draw(st.sampled_from(shards))
            shard.update(y[rows], s[rows], sample_weight=None if w is None else w[rows])
            if data.draw(st.booleans()):
                shard.counts()
        return reduce(fr.Accumulator.merge, pickle.loads(pickle.dumps(shards)))


@given(samples(), st.data())
def test_any_split_gives_the_in_memory_curve(drawn, data):
    found, expected = merged(drawn, data, None), fr.roc(drawn.y, drawn.s, sample_weight=drawn.w)
    curve = found.roc()
    assert (curve.n_pos, curve.n_neg) == (expected.n_pos, expected.n_neg)
    assert np.array_equal(curve.thresholds, expected.thresholds, equal_nan=True)
    assert np.array_equal([curve.fpr, curve.tpr], [expected.fpr, expected.tpr])
    assert (*found.auc_bounds(), fr.ROC.from_counts(*found.counts()).auc) == close(
        [expected.auc] * 3
    )


@given(samples(), st.integers(2, 12), st.data())
def test_bounds_hold_the_exact_auc(drawn, max_bins, data):
    found, exact = merged(drawn, data, max_bins), float(reference.auc(*drawn))
    low, high = found.auc_bounds()
    assert low <= exact <= high
    assert low <= found.roc().auc <= high
    assert len(found.counts().scores) <= max_bins
    assert found.counts().positives.sum() == (drawn.y * (1 if drawn.w is None else drawn.w)).sum()
    if len(set(drawn.s)) <= max_bins:
        assert high - low < 1e-11


@pytest.mark.parametrize(
    "stream", ["even", "saturated", "sorted", "by class", "narrowing", "logits"]
)
def test_bins_follow_the_scores(rng, stream):
    y = rng.random(400_000) < 0.3
    y = np.sort(y) if stream == "by class" else y
    z = rng.normal(size=400_000) + y
    s = {
        "saturated": expit(z + 25),
        "logits": z,
        "narrowing": 5 + z * np.geomspace(1, 1e-9, len(z)),
    }.get(stream, expit(z))
    order = np.argsort(s) if stream == "sorted" else np.arange(len(s))
    found = fr.Accumulator(max_bins=2048)
    for rows in np.split(order, 40):
        found.update(y[rows], s[rows])
    low, high = found.auc_bounds()
    assert low <= fr.roc_auc_score(y, s) <= high < low + (0.02 if stream == "narrowing" else 0.003)
    assert len(pickle.dumps(found)) < 100_000
    assert found.roc().binned
    assert "binned" in repr(found.roc())
    assert "binned" in fr.auc_ci(found.roc()).method


def test_pair_counts_beyond_64_bits():
    found = fr.Accumulator().update(*D)
    for _ in range(35):
        found.merge(found)
    assert (found.n_pos, found.roc().auc) == (2**36, 0.75)


def test_mixed_dtypes_rank_exactly():
    found = (
        fr.Accumulator()
        .update([1], np.array([0.1], "f4"))
        .update([0], [0.1])
        .update([0], np.array([0], "i1"))
    )
    assert found.update([], []).roc().auc == 1


@pytest.mark.parametrize(
    ("batch", "how", "message"),
    [
        (([0, 1], [1, np.nan]), {}, "row 1"),
        (([0, 2], [1, 2]), {}, "third label, 2, at row 1"),
        (([0, 1], [0.5, 1.5]), {}, "beyond 2\\*\\*53"),
        (([0, 1], [1, 2]), {"pos_label": 0}, "pos_label must stay 1"),
    ],
)
def test_a_refused_batch_leaves_no_trace(batch, how, message):
    found = fr.Accumulator().update(D[0], np.array(D[1]) + 2**60)
    with pytest.raises(ValueError, match=message):
        found.update(*batch, **how)
    assert found.roc() == fr.roc(D[0], np.array(D[1]) + 2**60)


def test_refusals():
    with pytest.raises(ValueError, match="no rows"):
        fr.Accumulator().roc()
    with pytest.raises(ValueError, match="only one class"):
        fr.Accumulator(8).update([1], [1]).auc_bounds()
    with pytest.raises(ValueError, match="merge the other way"):
        fr.Accumulator().merge(fr.Accumulator(8))


def test_format_1_still_opens():
    """The file holds D in an exact accumulator, and in one with max_bins=3."""
    exact, bounded = pickle.loads(Path(__file__).with_name("accumulators-1.pickle").read_bytes())
    assert exact.roc() == fr.roc(*D)
    assert exact.update([1], [0]).roc().auc == 0.5
    assert (bounded.max_bins, bounded.n_pos, bounded.auc_bounds()) == (3, 2, (0.75, 1))

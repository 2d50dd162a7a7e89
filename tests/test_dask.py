import os
import time
from pathlib import Path

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import close, samples

import fastroc as fr
from fastroc import _shuffle


@pytest.fixture(params=["in memory", "spilled"])
def small_ranges(request, monkeypatch, tmp_path):
    monkeypatch.setattr(_shuffle, "RANGE_ROWS", 6)
    monkeypatch.setattr(_shuffle, "SPILL_BYTES", 0 if request.param == "spilled" else 10**9)
    with dask.config.set({"temporary-directory": str(tmp_path)}):
        yield
    assert not list(tmp_path.iterdir())


@settings(max_examples=20)
@given(samples(), st.integers(3, 20), st.integers(3, 20))
def test_any_chunking_gives_the_in_memory_result(small_ranges, drawn, one, another):
    y, s, w = drawn
    lazy = da.from_array(y, one), da.from_array(s, another)
    how = {"sample_weight": None if w is None else da.from_array(w, one)}
    expected, curve = fr.auc_ci(y, s, sample_weight=w), fr.roc(y, s, sample_weight=w)
    assert fr.dask.roc_auc_score(*lazy, **how) == close(
        expected.estimate, 0 if w is None else 1e-12
    )
    found = fr.dask.auc_ci(*lazy, **how)
    assert (found.low, found.high) == close([expected.low, expected.high], 1e-9)
    whole = fr.dask.roc(*lazy, **how)
    assert np.array_equal(
        [whole.fpr, whole.tpr, whole.thresholds],
        [curve.fpr, curve.tpr, curve.thresholds],
        equal_nan=True,
    )


@pytest.fixture
def large(rng):
    y = np.sort(rng.random(60_000) < 0.3)
    return y, np.maximum(rng.normal(size=60_000) + y, 1)


def test_no_task_holds_the_tied_rows_together(large, monkeypatch):
    sizes, real = [], fr.dask._summarise
    monkeypatch.setattr(
        fr.dask,
        "_summarise",
        lambda sample, *a, **k: sizes.append(len(sample)) or real(sample, *a, **k),
    )
    assert fr.dask.roc_auc_score(*(da.from_array(c, 2000) for c in large)) == fr.roc_auc_score(
        *large
    )
    assert sum(sizes) == 60_000
    assert max(sizes) < 20_000


def test_a_thinned_curve_has_exact_points(large):
    thin, curve = (
        fr.dask.roc(*(da.from_array(c, 7000) for c in large), max_points=300),
        fr.roc(*large),
    )
    assert (len(thin.fpr) <= 300, thin.source, thin.auc) == (True, "thinned", curve.auc)
    kept = np.isin(curve.thresholds, thin.thresholds)
    assert np.array_equal([thin.fpr, thin.tpr], [curve.fpr[kept], curve.tpr[kept]])
    assert thin.youden() == curve.youden()


@pytest.mark.parametrize("weighted", [False, True])
def test_the_bootstrap(large, rng, weighted):
    w = rng.exponential(size=60_000) if weighted else None
    lazy, expected = [da.from_array(c, 7000) for c in large], fr.auc_ci(*large, sample_weight=w)
    found = fr.dask.bootstrap_auc(*lazy, sample_weight=w, n_resamples=1000, rng=0)
    assert found.standard_error == pytest.approx(expected.standard_error, rel=0.08)
    assert (found.low, found.high) == close(
        [expected.low, expected.high], 0.4 * expected.standard_error
    )
    assert found == fr.dask.bootstrap_auc(*lazy, sample_weight=w, n_resamples=1000, rng=0)


def test_series(sample):
    y, s = sample
    table = pd.DataFrame({"y": np.where(y, "sick", "well"), "s": s, "key": np.arange(120) % 7})
    frame, expected = dd.from_pandas(table, 5), fr.roc_auc_score(y, s)
    shuffled, uneven = frame.shuffle("key"), frame.s.repartition(divisions=(0, 1, 2, 3, 4, 119))
    for labels, scores in (
        (frame.y, frame.s),
        (shuffled.y, shuffled.s),
        (frame.y, uneven),
        (frame.y, da.from_array(s, 50)),
    ):
        assert fr.dask.roc_auc_score(labels, scores, pos_label="sick") == expected
    table.loc[100, "s"] = np.nan
    frame = dd.from_pandas(table, 5)
    with pytest.raises(ValueError, match=r"y_score has a missing value.*row 100"):
        fr.dask.roc_auc_score(frame.y, frame.s)
    with pytest.raises(ValueError, match="third label, 2, at row 4"):
        fr.dask.roc_auc_score(da.arange(6, chunks=2) // 2, da.arange(6, chunks=2))


def test_a_cluster_survives_losing_a_worker(large, tmp_path):
    def fatal_on_second_pass(block, block_id=None):
        first, died = (Path(tmp_path, name) for name in ("first", "died"))
        if block_id == (7,) and first.exists() and not died.exists():
            time.sleep(0.3)  # so that this worker holds other blocks' pieces
            died.touch()
            os._exit(1)
        if block_id == (7,):
            first.touch()
        return block

    y, s = (da.from_array(column, 6000) for column in large)
    where = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "local_directory": str(tmp_path / "dask"),
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, **where) as cluster, Client(cluster):
        with _shuffle._spill_folder(10**12) as folder:
            assert folder is None
        assert fr.dask.roc_auc_score(
            y, s.map_blocks(fatal_on_second_pass, dtype=float)
        ) == fr.roc_auc_score(*large)
        assert (tmp_path / "died").exists()
        assert fr.dask.auc_ci(y, s).low == close(fr.auc_ci(*large).low)

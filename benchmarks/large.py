"""Cases that run in a process of their own, or on more rows than fit in memory."""

import json
import os
import subprocess
import sys
import tempfile
import threading
from functools import cache, partial
from pathlib import Path

import dask.array as da
import dask.dataframe as dd
import data
import numpy as np
import pandas as pd
import polars as pl
import psutil
from cases import AUC, Case, M, count, on, rows
from distributed import Client, LocalCluster

import fastroc as fr

FOLDER = tempfile.TemporaryDirectory(prefix="fastroc-bench-")
NOTES = {}
"""Figures other than times, for the report."""
FIRST_AUC = (
    "import numpy as np; from {} import roc_auc_score as f\n"
    "s = np.arange({}); print(f(s % 3 == 0, np.sin(s)))"
)


def python(*args, **env):
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | env  # installed packages have bytecode
    done = subprocess.run([sys.executable, *args], env=env, capture_output=True, check=True)
    return json.loads(done.stdout) if done.stdout[:1] in tuple(map(str.encode, "{[0")) else 0


def process(*args):
    return on(lambda _: python(*args))


def on_empty_cache(n):
    with tempfile.TemporaryDirectory() as empty:
        return python("-c", FIRST_AUC.format("fastroc", n), NUMBA_CACHE_DIR=empty)


def start_up():
    case = partial(Case, "start-up", make=tuple)
    theirs = {"scikit-learn": process("-c", FIRST_AUC.format("sklearn.metrics", 99))}
    numpy = {"import numpy": process("-c", "import numpy")}
    yield case("import fastroc", ours=process("-c", "import fastroc"), others=numpy, target=1)
    ours = process("-c", FIRST_AUC.format("fastroc", 99))
    yield case("New process to first AUC", ours=ours, others=theirs, target=1.3)
    for n in (99, M):
        name = f"First AUC on an empty cache, {count(n)} rows"
        yield case(name, make=lambda n=n: n, ours=on(on_empty_cache), others={}, most_seconds=5)
    yield case("fastroc --help", ours=process("-m", "fastroc", "--help"), others={})


def score_file(n, kind):
    d, path = data.rows(n), Path(FOLDER.name, f"{n}.{kind}")
    columns = {"y": d.y.astype(np.int64), "a": d.s, "b": d.other}
    if kind == "csv":
        pl.DataFrame(columns).write_csv(path)
    else:
        pd.DataFrame(columns).to_parquet(path)
    return path


def command(path):
    report = python("-m", "fastroc", path, "--label", "y", "--score", "a", "--score", "b", "--json")
    return [report["models"][name]["auc"] for name in "ab"]


def pandas_and_scikit_learn(path):
    imports = "import sys, pandas as pd; from sklearn.metrics import roc_auc_score as f"
    script = (
        f"{imports}; d = pd.read_{path.suffix[1:]}(sys.argv[1]); print([f(d.y, d.a), f(d.y, d.b)])"
    )
    return python("-c", script, path)


def commands():
    for n, name, target in ((100, "100", 1), (10**4, "1e4", 1), (M, "1e6", 1), (10 * M, "1e7", 5)):
        for kind in ("csv", "parquet"):
            others = {"pandas and scikit-learn": on(pandas_and_scikit_learn)}
            make = cache(partial(score_file, n, kind))
            yield Case(
                "command", f"fastroc on {name} rows, {kind}", make, on(command), others, target
            )


def on_dask(d, name="roc_auc_score"):
    y, s = (da.from_array(column, chunks=5 * M) for column in (d.y, d.s))
    return partial(getattr(fr.dask, name), y, s)


def batches(d):
    """1e9 rows: a hundred batches, each moved a little so that no score repeats."""
    for i in range(100):
        yield d.y, np.multiply(d.s, 1 - i * 1e-9, out=d.other)


def bounded(d):
    accumulator = fr.Accumulator(max_bins=65_536)
    for batch in batches(d):
        accumulator.update(*batch)
    low, high = accumulator.auc_bounds()
    NOTES["Bounds of 65,536 bins on 1e9 rows, apart by"] = f"{high - low:.1e}"


def histograms(d):
    for y, s in batches(d):
        for rows_of_class in (y, ~y):
            np.histogram(s[rows_of_class], 65_536, (0, 1))


@cache
def parquet_shards():
    """3e8 rows, with the exact AUC from the in-memory call."""
    n, folder, rng = 5 * M, Path(FOLDER.name, "shards"), np.random.default_rng(0)
    folder.mkdir()
    y, s = np.empty((60, n), bool), np.empty((60, n))
    for i in range(60):
        y[i] = rng.random(n) < 0.5
        s[i] = 1 / (1 + np.exp(-rng.normal(size=n) - y[i]))
        pl.DataFrame({"y": y[i], "s": s[i]}).write_parquet(
            folder / f"{i:02}.parquet", compression="uncompressed"
        )
    return folder, fr.roc_auc_score(y.ravel(), s.ravel())


def on_a_small_cluster(shards):
    folder, expected = shards
    where = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": FOLDER.name}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, memory_limit="1GB", **where) as cluster,
        Client(cluster) as client,
    ):
        workers, peak, done = (
            [psutil.Process(pid) for pid in client.run(os.getpid).values()],
            [0],
            threading.Event(),
        )

        def watch():
            while not done.wait(0.02):
                peak[0] = max(peak[0], sum(worker.memory_info().rss for worker in workers))

        threading.Thread(target=watch, daemon=True).start()
        frame = dd.read_parquet(folder)
        found = fr.dask.roc_auc_score(frame.y, frame.s)
        done.set()
        assert set(client.run(os.getpid).values()) == {worker.pid for worker in workers}
    assert found == expected
    NOTES["Peak memory of both workers on 3e8 rows"] = f"{peak[0] / 1e9:.2f} GB"


def beyond_memory():
    case = partial(Case, "beyond memory")
    yield case(
        "Dask, 1e8 rows",
        rows(100 * M, extras=False),
        on_dask,
        {"our in-memory call": AUC},
        1 / 3,
        0,
    )
    in_memory = {
        "auc_ci": lambda d: fr.auc_ci(d.y, d.s),
        "roc": lambda d: fr.roc(d.y, d.s),
        "bootstrap_auc": lambda d: fr.bootstrap(d.y, d.s, resampling="poisson").auc(),
    }
    for name, call in in_memory.items():
        ours, own = partial(on_dask, name=name), {"our in-memory call": on(call)}
        yield case(f"Dask {name}, 1e7 rows", rows(10 * M, extras=False), ours, own, None, None)
    yield case(
        "Dask, 3e8 rows from Parquet in 2 GB",
        parquet_shards,
        on(on_a_small_cluster),
        {},
        None,
        None,
    )
    others = {"np.histogram": on(histograms)}
    yield case("Bounded accumulator, 1e9 rows", rows(10 * M), on(bounded), others, None, None)
    resample = on(lambda d: fr.bootstrap(d.y, d.s, rng=0).auc())
    yield case(
        "Bootstrap AUC, 1e7 rows, 2000 resamples",
        rows(10 * M, extras=False),
        resample,
        {},
        None,
        None,
    )


CASES = [*start_up(), *commands(), *beyond_memory()]

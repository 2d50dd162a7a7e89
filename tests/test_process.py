"""Threads, forks, signals, the kernel cache and imports."""

import ast
import os
import signal
import subprocess
import sys
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import fastroc as fr

LARGE = "import numpy as np, fastroc as fr\ny, s = np.tile([0, 0, 1, 1], 10**5), np.tile([1.0, 3, 2, 4], 10**5)\n"
SMALL = "import fastroc as fr; print(fr.ROC.from_points([0.5], [1]).auc)"


def start(script, **env):
    return subprocess.Popen(
        [sys.executable, "-c", script], env=os.environ | env, stdout=subprocess.PIPE, text=True
    )


def output(process):
    text = process.communicate(timeout=240)[0].strip()
    assert process.returncode == 0
    return text


def test_calls_from_many_threads(rng):
    y, shared = rng.random(200_000) < 0.5, fr.Accumulator()
    columns = rng.normal(size=(8, 200_000))

    def work(s):
        shared.update(y, s)
        return fr.roc_auc_score(y, s), fr.bootstrap(y, s, n_resamples=20, rng=0).auc().low

    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(work, columns))
    assert shared.roc().auc == fr.roc_auc_score(np.tile(y, 8), columns.ravel())
    assert together == [work(s) for s in columns]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child():
    script = "fr.roc_auc_score(y, s)\nimport os\nif os.fork():\n    os.wait()\nelse:\n    print(fr.roc_auc_score(y, s))"
    assert output(start(LARGE + script)) == "0.75"


@pytest.mark.skipif(os.name != "posix", reason="needs SIGINT")
def test_ctrl_c_stops_a_bootstrap_that_would_take_hours():
    script = """import signal
signal.signal(signal.SIGINT, signal.default_int_handler)
fr.bootstrap(y, s, n_resamples=2).auc()
try:
    boot = fr.bootstrap(np.tile(y, 9), np.tile(s, 9), n_resamples=10**7)
    print(flush=True)
    boot.auc()
except KeyboardInterrupt:
    print("stopped")"""
    process = start(LARGE + script)
    process.stdout.readline()
    time.sleep(0.3)
    process.send_signal(signal.SIGINT)
    assert output(process) == "stopped"


def test_eight_processes_on_an_empty_cache(tmp_path):
    script = "import numpy as np; from fastroc._engine.ranges import keys_of\nprint(keys_of(np.zeros(1, '{}'))[0])"
    for _ in range(2):
        processes = [
            start(script.format(dtype), NUMBA_CACHE_DIR=str(tmp_path))
            for dtype in ("f4", "f8", "i4", "i8") * 2
        ]
        assert list(map(output, processes)) == ["-1"] * 8
        assert len(list(tmp_path.rglob("*.nbc"))) == 4


def test_no_cache_folder_is_writable(tmp_path):
    refuse = "import tempfile\ndef refuse(*a, **k): raise PermissionError\ntempfile.TemporaryFile = refuse\n"
    assert output(start(refuse + SMALL, NUMBA_CACHE_DIR=str(tmp_path))) == "0.75"
    assert not list(tmp_path.rglob("*.nbc"))


def test_importing_is_light():
    script = (
        "import sys, fastroc, fastroc.cli; print({'numba', 'numpy', 'scipy'} & sys.modules.keys())"
    )
    assert output(start(script)) == "set()"
    assert all(callable(getattr(fr, name)) for name in fr.__all__)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(ModuleNotFoundError, match="'plot' extra"):
        fr.roc([0, 1], [0, 1]).plot()


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("shape", ["random", "floored", "long tail", "clusters"])
def test_an_auc_needs_little_memory(rng, dtype, shape):
    y, z = rng.integers(0, 2, 10**6), rng.normal(size=10**6)
    shapes = {
        "floored": z.clip(1),
        "long tail": rng.zipf(1.3, 10**6),
        "clusters": z.round(2) + z / 1e6,
    }
    s = shapes.get(shape, z).astype(dtype)
    fr.roc_auc_score(y, s, workers=2)
    tracemalloc.start()
    fr.roc_auc_score(y, s, workers=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak <= 1.25 * s.nbytes


def test_imports_run_one_way():
    layers = {"_types": 0, "_kernels": 1, "_engine": 2, "_inputs": 3, "cli": 5}
    root = Path(fr.__file__).parent
    for path in root.rglob("*.py"):
        package = path.relative_to(root).parts[:-1]
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if (
                isinstance(node, ast.ImportFrom)
                and node.level == len(package) + 1
                and path.stem != "__main__"
            ):
                own = layers[package[0]] if package else 4
                assert layers.get((node.module or "").partition(".")[0], 4) <= own, path

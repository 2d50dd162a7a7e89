import contextlib
import json
import os
from pathlib import Path
from unittest import mock

import matplotlib
import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

from fastroc._engine import (
    batches,
    few_scores,
    ordering,
    piles,
    ranges,
    rare_class,
    resampler,
    threads,
)

matplotlib.use("Agg")
settings.register_profile(
    "quick",
    max_examples=40,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")

_SPLIT = [
    (ordering, "WHOLE_ROWS", 0),
    (ranges, "PART_ROWS", 5),
    (threads, "CHUNK_ROWS", 16),
    (batches, "LONG_SEGMENT", 6),
    (resampler, "TASK_DRAWS", 2000),
    (resampler, "SHARED_DRAWS", 0),
    (resampler, "STRETCH_VERTICES", 3),
]
_NEVER_FEW, _NEVER_RARE = (few_scores, "MOST_DISTINCT", 0), (rare_class, "RARE_SHARE", -1)
ROUTES = {
    "whole": [],
    "parts": [*_SPLIT, _NEVER_FEW, _NEVER_RARE],
    "crowds": [
        *_SPLIT,
        _NEVER_FEW,
        _NEVER_RARE,
        (ranges, "PART_ROWS", 20),
        (piles, "LARGEST_CROWD", 1),
    ],
    "few": [*_SPLIT, (few_scores, "_likely_distinct", lambda keys: 0)],
    "rare": [
        *_SPLIT,
        _NEVER_FEW,
        (rare_class, "RARE_SHARE", 1),
        (rare_class, "LARGEST_CROWD", 999),
    ],
}


@pytest.fixture(params=ROUTES)
def route(request):
    """Sends samples of a few rows down each of the routes that large ones take."""
    with contextlib.ExitStack() as stack:
        for module, name, value in ROUTES[request.param]:
            stack.enter_context(mock.patch.object(module, name, value))
        yield request.param


sorting_routes = pytest.mark.parametrize("route", ["whole", "parts"], indirect=True)


@pytest.fixture(scope="session")
def published():
    """The expected results, and a reader of the data sets, in $FASTROC_REFERENCE."""
    folder = os.environ.get("FASTROC_REFERENCE")
    if not folder:
        pytest.skip("FASTROC_REFERENCE is not set")
    expected = json.loads(Path(folder, "expected.json").read_text())
    return expected, lambda name: pd.read_csv(Path(folder, f"{name}.csv"))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def sample(rng):
    y = np.arange(120) % 3 == 0
    return y, (rng.normal(size=120) + y).round(1)

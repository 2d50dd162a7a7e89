"""Seeded inputs."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from scipy.special import expit, softmax


class Rows(NamedTuple):
    y: np.ndarray
    s: np.ndarray
    other: np.ndarray  # a second model's scores
    weights: np.ndarray
    groups: np.ndarray  # of 50 rows on average


def _model_outputs(z, rng):
    """The example's out-of-fold naive Bayes probabilities, with their logits jittered."""
    real = pd.read_csv(Path(__file__).parents[1] / "docs" / "breast_cancer.csv").naive_bayes
    logits = np.sort(np.log(real.clip(1e-300)) - np.log1p(-real.clip(0, 1 - 1e-16)))
    return expit(
        logits[(expit(1.7 * z - 0.85) * len(logits)).astype(int)] + rng.normal(size=len(z))
    )


SHAPES = {
    "probabilities": lambda z, rng: expit(z),
    "logits": lambda z, rng: z,
    "sorted": lambda z, rng: np.sort(expit(z)),
    "reversed": lambda z, rng: np.sort(expit(z))[::-1].copy(),
    "constant": lambda z, rng: np.full(len(z), 0.5),
    "heavy-tailed": lambda z, rng: z / rng.normal(size=len(z)),
    "saturated": lambda z, rng: expit(20 * z),
    "clipped at 0 and 1": lambda z, rng: z.clip(0, 1),
    "a few ulps": lambda z, rng: 1 + np.round(z * 4).clip(-20, 20) * 2.0**-52,
    "one huge outlier": lambda z, rng: np.append(expit(z[1:]), 1e300),
    "100 distinct": lambda z, rng: np.floor(expit(z) * 100) / 100,
    "five decimals": lambda z, rng: expit(z).round(5),
    "counts with a long tail": lambda z, rng: rng.zipf(1.3, len(z)) + (z > 2.0),
    "tight clusters": lambda z, rng: expit(z).round(2) + 1e-9 * rng.normal(size=len(z)),
    "many tight clusters": lambda z, rng: z.round(2) + 1e-7 * rng.random(len(z)),
    "model outputs": _model_outputs,
}


@lru_cache(maxsize=1)
def rows(n, shape="probabilities", dtype="float64", positives=0.5, extras=True):
    rng = np.random.default_rng(n)
    y = rng.random(n) < positives
    y[:4] = True, False, True, False
    z = rng.normal(size=n) + y
    s = SHAPES[shape](z, rng).astype(dtype, copy=False)
    if not extras:
        return Rows(y, s, s[:0], s[:0], s[:0])
    other = expit(z + rng.normal(size=n) / 2)
    return Rows(y, s, other, rng.random(n) + 0.5, rng.integers(0, max(n // 50, 2), n))


@lru_cache(maxsize=1)
def classes(n, k):
    rng = np.random.default_rng(n)
    y = rng.permutation(np.arange(n) % k)
    return y, softmax(rng.normal(size=(n, k)) + np.eye(k)[y], axis=1)


@lru_cache(maxsize=1)
def columns(n, k, order):
    rng = np.random.default_rng(n)
    y = rng.random(n) < 0.5
    return y, np.asarray(expit(rng.normal(size=(n, k)) + y[:, None]), order=order)


def _words(y):
    return np.where(y, "yes", "no")


CONTAINERS = {
    "int64 labels": lambda y, s: (y.astype(np.int64), s),
    "float labels": lambda y, s: (y.astype(float), s),
    "string labels": lambda y, s: (_words(y), s),
    "proba[:, 1]": lambda y, s: (y, np.column_stack([1 - s, s])[:, 1]),
    "lists": lambda y, s: (y.astype(int).tolist(), s.tolist()),
    "pandas": lambda y, s: (pd.Series(y), pd.Series(s)),
    "pandas nullable": lambda y, s: (pd.Series(y, dtype="boolean"), pd.Series(s, dtype="Float64")),
    "pandas string labels": lambda y, s: (pd.Series(_words(y)), pd.Series(s)),
    "Polars": lambda y, s: (pl.Series(y), pl.Series(s)),
    "Arrow": lambda y, s: (pa.array(y), pa.array(s)),
}

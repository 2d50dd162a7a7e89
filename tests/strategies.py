"""Generated samples, and checks that several tests share."""

import json
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import strategies as st

D = [0, 0, 1, 1], [1, 3, 2, 4]


class Drawn(NamedTuple):
    y: np.ndarray
    s: np.ndarray
    w: np.ndarray | None


def _values(dtype):
    if np.dtype(dtype).kind == "f":
        width, eps = 8 * np.dtype(dtype).itemsize, float(np.finfo(dtype).eps)
        near_one = st.integers(0, 40).map(lambda k: 1 - k * k * eps)
        return (
            st.floats(allow_nan=False, width=width) | st.integers(-3, 3) | near_one | st.just(-0.0)
        )
    limits = np.iinfo(dtype)
    return (
        st.integers(limits.min, limits.max)
        | st.integers(0, 5)
        | st.sampled_from([limits.min, limits.max])
    )


@st.composite
def scores(draw, n, dtype="float64"):
    pool = draw(st.lists(_values(dtype), min_size=1, max_size=n))
    return np.array(draw(st.lists(st.sampled_from(pool), min_size=n, max_size=n)), dtype)


@st.composite
def samples(draw, dtype="float64", weighted=None, most=36):
    """At least two rows of each class, with ties and extreme scores."""
    labels = draw(st.lists(st.booleans(), max_size=most))
    y = np.array(draw(st.permutations([True, True, False, False, *labels])))
    w = None
    if draw(st.booleans()) if weighted is None else weighted:
        w = np.array(draw(st.lists(st.integers(1, 40), min_size=len(y), max_size=len(y)))) / 8
    return Drawn(y, draw(scores(len(y), dtype)), w)


def close(expected, tolerance=1e-12):
    expected = np.array(expected, float) if not isinstance(expected, Fraction) else float(expected)
    return pytest.approx(expected, abs=tolerance, rel=0, nan_ok=True)


def strict_json(text):
    return json.loads(text, parse_constant=lambda word: pytest.fail(f"{word} is not JSON"))

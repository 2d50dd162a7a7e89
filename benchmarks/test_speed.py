"""Time every contender of every case, and check that the answers agree."""

import time
import tracemalloc

import cases
import large
import numpy as np
import pytest

SECONDS_EACH = 0.3
ENTRIES = [
    pytest.param(case, name, id=f"{case.section}: {case.name}: {name}")
    for case in cases.CASES + large.CASES
    for name in ("fastroc", *case.others)
]
_answers = {}


def _timed(call):
    start = time.perf_counter()
    return call(), time.perf_counter() - start


def _peak_bytes(call):
    """The kernels allocate nothing themselves, so NumPy's allocations are all there is."""
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


@pytest.mark.parametrize(("case", "name"), ENTRIES)
def test_speed(benchmark, record, case, name):
    is_ours = name == "fastroc"
    call = (case.ours if is_ours else case.others[name])(case.make())
    answer, seconds = _timed(call)
    if is_ours and seconds < 5:  # the first call may have compiled kernels
        seconds = _timed(call)[1]
    rounds = int(np.clip(SECONDS_EACH / seconds, 3 if seconds < 2 else 1, 2000))
    benchmark.group = f"{case.section}: {case.name}"
    benchmark.pedantic(call, rounds=rounds)
    in_process = case.section not in ("start-up", "command") and "Parquet" not in case.name
    record(
        case, name, benchmark.stats["median"], _peak_bytes(call) if is_ours and in_process else None
    )
    if case.tolerance is not None:
        found = case.answer(answer)
        expected = _answers.setdefault(benchmark.group, found)
        np.testing.assert_allclose(found, expected, rtol=0, atol=case.tolerance)

"""Time every contender of every case, and check that the answers agree.

Contenders take turns, so that a machine whose speed drifts treats them alike. A contender's time
is the median of its best turn.
"""

import itertools
import time
import tracemalloc

import cases
import large
import numpy as np
import pytest

TURN_SECONDS, LONG_SECONDS = 0.06, 1.0
ALL_CASES = cases.CASES + large.CASES


def _timed(call):
    start = time.perf_counter()
    return call(), time.perf_counter() - start


class Contender:
    def __init__(self, call, turns, warm_up):
        self.call = call
        self.answer, seconds = _timed(call)
        if warm_up and seconds < 10:  # the first call may have compiled kernels
            seconds = _timed(call)[1]
        self.medians = [seconds] if seconds > LONG_SECONDS else []
        self.turns = turns if seconds < LONG_SECONDS else 2 if seconds < 6 else 0
        self.calls = int(np.clip(TURN_SECONDS / seconds, 1, 10_000))

    def take_turn(self):
        if len(self.medians) < self.turns:
            self.medians.append(np.median([_timed(self.call)[1] for _ in range(self.calls)]))


def _peak_bytes(call):
    """The kernels allocate nothing themselves, so NumPy's allocations are all there is."""
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


@pytest.mark.parametrize("case", ALL_CASES, ids=lambda case: f"{case.section}: {case.name}")
def test_speed(benchmark, record, case):
    given = case.make()
    ours = Contender(case.ours(given), case.turns, warm_up=True)
    others = {
        name: Contender(other(given), case.turns, False) for name, other in case.others.items()
    }
    rounds = itertools.count()

    def let_others_run():
        for other in others.values() if next(rounds) % ours.calls == 0 else ():
            other.take_turn()

    benchmark.pedantic(ours.call, setup=let_others_run, rounds=max(ours.turns, 1) * ours.calls)
    turns = np.reshape(benchmark.stats["data"], (-1, ours.calls))
    seconds = {name: min(other.medians) for name, other in others.items()}
    in_process = case.section not in ("start-up", "command") and "Parquet" not in case.name
    peak = _peak_bytes(ours.call) if in_process else None
    record(case, {"fastroc": np.median(turns, axis=1).min(), **seconds}, peak)
    for other in others.values() if case.tolerance is not None else ():
        found, expected = case.answer(ours.answer), case.answer(other.answer)
        np.testing.assert_allclose(found, expected, rtol=0, atol=case.tolerance)

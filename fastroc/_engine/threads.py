"""Running kernels on Python threads.

Numba's own `parallel=True` aborts when two threads call in at once, or after a fork.
"""

import contextlib
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

Task = TypeVar("Task")
Result = TypeVar("Result")

CHUNK_ROWS = 1 << 17
"""Rows in one task of a plain pass: long enough to hide the cost of handing over the GIL."""

# Until it has freed a large block, glibc returns each task's working space to the system, and the
# next task faults it in again. This block is never touched.
np.empty(1 << 24, np.uint8)

_pool: ThreadPoolExecutor


def _start_pool() -> None:
    global _pool
    _pool = ThreadPoolExecutor(max(os.cpu_count() or 1, 8), thread_name_prefix="fastroc")


_start_pool()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_pool)  # a child inherits none of the threads


def thread_count(workers: int) -> int:
    """The number of threads that `workers` stands for; -1 is every CPU that we may use."""
    if workers > 0:
        return workers
    import numba

    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, int(numba.config.NUMBA_NUM_THREADS))


def spans(n: int, most: int = CHUNK_ROWS) -> list[slice]:
    """range(n) in even slices of at most `most`."""
    count = max(-(-n // most), 1)
    return [slice(*ends) for ends in pairwise(n * i // count for i in range(count + 1))]


def even_spans(n: int, most: int, workers: int) -> list[slice]:
    """Like `spans`, in a number that the threads share evenly if there is enough work for that."""
    n_threads = max(min(thread_count(workers), 2 * n // CHUNK_ROWS), 1)
    return spans(n, -(-n // (-(-n // (most * n_threads)) * n_threads)))


@contextlib.contextmanager
def borrowed(spares: list[Result], make: Callable[[], Result]) -> Iterator[Result]:
    """Working space that tasks pass on to each other, so that each thread makes about one."""
    try:
        space = spares.pop()
    except IndexError:
        space = make()
    yield space
    spares.append(space)


def run(work: Callable[[Task], Result], tasks: Sequence[Task], workers: int) -> list[Result]:
    """`[work(task) for task in tasks]`, shared between this thread and the pool.

    An exception in any thread, Ctrl-C included, stops the others after their current task.
    """
    if len(tasks) < 2 or (threads := min(thread_count(workers), len(tasks))) == 1:
        return [work(task) for task in tasks]
    results: list[Any] = [None] * len(tasks)
    # Neighbouring tasks would both fault in, and clear, the huge page that their output shares.
    stride = -(-len(tasks) // threads)
    waiting = sorted(range(len(tasks)), key=lambda index: index % stride)[::-1]

    def drain() -> None:
        try:
            while True:
                try:
                    index = waiting.pop()
                except IndexError:
                    return
                results[index] = work(tasks[index])
        finally:
            waiting.clear()

    helpers: list[Future[None]] = []
    try:
        with contextlib.suppress(RuntimeError):  # the interpreter is exiting: work alone
            helpers.extend(_pool.submit(drain) for _ in range(threads - 1))
        drain()
    finally:
        waiting.clear()
        # Cancelling a helper that has not started keeps nested calls from waiting on each other.
        started = [future for future in helpers if not future.cancel()]
    for future in started:
        future.result()
    return results

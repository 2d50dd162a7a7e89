"""A progress bar for work that turns out to be long."""

import contextlib
import sys
import threading
import time
import warnings
from typing import Any, Self

from ._extras import require
from ._inputs import options

PATIENCE_SECONDS = 2.0


def checked_progress(progress: bool | None) -> bool:
    """Whether to show progress. None shows it on a terminal or in a notebook, if tqdm is there."""
    if progress is None:
        return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    if options.flag("progress", progress):
        require("tqdm", "progress")
    return bool(progress)


class Progress:
    """Counts finished work from any thread, and draws a bar on stderr after a while."""

    def __init__(self, total: int | None, unit: str, shown: bool) -> None:
        self._total, self._unit, self._done = total, unit, 0
        self._show_at = time.monotonic() + PATIENCE_SECONDS if shown else float("inf")
        self._bar: Any = None
        self._lock = threading.Lock()

    def advance(self, count: int) -> None:
        with self._lock:
            self._done += count
            if self._bar is not None:
                self._bar.update(count)
            elif time.monotonic() > self._show_at:
                self._show_at = float("inf")
                with contextlib.suppress(ImportError), warnings.catch_warnings(action="ignore"):
                    bar = require("tqdm.auto", "progress").tqdm
                    self._bar = bar(
                        total=self._total, initial=self._done, unit=self._unit, leave=False
                    )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._show_at = float("inf")
            if self._bar is not None:
                self._bar.close()

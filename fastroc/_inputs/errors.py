"""Errors that point at a row."""

from typing import Any

import numpy as np


class RowError(ValueError):
    """A bad entry. Callers that passed only some of their rows can `move` it to its true place."""

    def __init__(self, argument: str, problem: str, row: int, advice: str = "") -> None:
        super().__init__(argument, problem, int(row), advice)

    def __str__(self) -> str:
        argument, problem, row, advice = self.args
        return f"{argument} has {problem} at row {row}" + (f"; {advice}" if advice else "")

    @property
    def row(self) -> int:
        return int(self.args[2])

    def move(self, row: int) -> "RowError":
        self.args = (*self.args[:2], int(row), self.args[3])
        return self


def plain(value: Any) -> Any:
    """A NumPy scalar as the Python value that it prints as."""
    return value.item() if isinstance(value, np.generic) else value

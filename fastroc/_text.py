"""Users' text and our numbers, as they are shown."""

import html
from collections.abc import Sequence
from typing import Any

import numpy as np

Table = Sequence[Sequence[str]]
"""Rows of cells, the header first."""


def printable(value: Any) -> str:
    """Text that cannot move a terminal's cursor or break a line."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(value))


def brief(value: Any) -> str:
    """A short repr: six digits of a float, and only the ends of a long array."""
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, np.ndarray):
        shown = np.array2string(value, precision=4, threshold=8, edgeitems=2, separator=", ")
        return " ".join(shown.split())
    return repr(value)


def interval(low: float, high: float) -> str:
    return f"{low:.4f} to {high:.4f}"


def percent(share: float) -> str:
    return f"{100 * share:g}%"


def pvalue(p: float) -> str:
    return "<1e-300" if p < 1e-300 else f"{p:.3g}"


def text_table(rows: Table) -> str:
    """Aligned columns: the first to the left, the others to the right."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in cells
    )


def html_table(rows: Table) -> str:
    def line(row: Sequence[str], tag: str) -> str:
        return f"<tr>{''.join(f'<{tag}>{html.escape(cell)}</{tag}>' for cell in row)}</tr>"

    body = "".join(line(row, "td") for row in rows[1:])
    # The classes keep a notebook from typesetting text between dollar signs.
    return f'<table class="tex2jax_ignore mathjax_ignore">{line(rows[0], "th")}{body}</table>'

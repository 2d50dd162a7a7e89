"""Numbering the distinct values of an array."""

import numpy as np

from .._kernels.distinct import mark_second, number_rows
from .._types import Array
from .sample import for_kernels


def _bit_rows(values: Array) -> Array:
    """A matrix of integers whose rows are equal where the values are."""
    if values.dtype.kind == "f":
        values = values + 0  # -0.0 becomes 0.0
    values = for_kernels(values, values.dtype)
    width = next(size for size in (8, 4, 2, 1) if values.itemsize % size == 0)
    rows = values.view(f"u{width}").reshape(len(values), -1)
    return rows.astype(np.uint32) if width < 4 else rows


def number(values: Array) -> tuple[Array, Array]:
    """Each row's number, in order of first appearance, and the value that each stands for."""
    rows, codes = _bit_rows(values), np.empty(len(values), np.int64)
    room = 1 << min(len(values).bit_length(), 15)
    while True:
        firsts, seen = np.empty(room, np.int64), np.empty((room, rows.shape[1]), rows.dtype)
        found = number_rows(rows, np.zeros(4 * room, np.uint32), firsts, seen, codes)
        if found >= 0:
            return codes, values[firsts[:found]]
        room = min(8 * room, 1 << len(values).bit_length())


def as_two_values(text: Array) -> tuple[Array, Array] | None:
    """Each row's number and the two texts, for a column with just two, such as labels."""
    if text.ndim != 1 or text.nbytes == 0:
        return None
    marks, characters = np.empty(len(text), np.uint8), for_kernels(text, text.dtype).view(np.uint32)
    second = mark_second(characters.reshape(len(text), -1), marks)
    return (marks, text[: second + 1 : second]) if second > 0 else None

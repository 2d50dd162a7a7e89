"""Group, cluster and class ids as numbers from 0."""

from typing import Any

import numpy as np

from .._engine.numbering import number
from .._engine.sample import for_kernels
from .._types import Array
from .columns import Column


def number_ids(values: Array, name: str) -> tuple[Array, Array]:
    """Each row's number, in order of first appearance, and the id that each stands for."""
    if values.dtype.kind != "O" and not (values.dtype.kind in "fc" and values.itemsize > 8):
        return number(values)
    items = values.tolist()
    try:
        numbers: dict[Any, int] = {item: i for i, item in enumerate(dict.fromkeys(items))}
    except TypeError as error:
        raise TypeError(f"{name} must hold ids such as numbers or text: {error}") from None
    codes = np.fromiter(map(numbers.__getitem__, items), np.int64, len(items))
    return codes, np.fromiter(numbers, object, len(numbers))


def number_column(column: Column, name: str) -> tuple[Array, Array, Array]:
    """`number_ids` for a column, and the order that sorts its ids where they can be sorted."""
    codes, ids = number_ids(column.values, name)
    labels = column._replace(values=ids).decoded()
    try:
        order = np.argsort(ids if column.ordered else labels, kind="stable")
    except TypeError:
        order = np.arange(len(ids))
    return codes, labels, order


def number_groups(column: Column, name: str) -> tuple[Array, Array, Array]:
    """`number_column`, but some numbers may have no rows, which spares close integers the hashing."""
    values = column.values
    if column.categories is None and values.dtype.kind in "iu":
        least, most = int(values.min()), int(values.max())
        if most - least < len(values) and most < 2**63:
            order, codes = np.arange(most - least + 1), for_kernels(values, np.int64)
            return codes - least if least else codes, (order + least).astype(values.dtype), order
    return number_column(column, name)

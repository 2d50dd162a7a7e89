"""A table's rows as the arguments of the library's calls."""

import argparse
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from .._extras import require
from .._types import Array
from .fields import Field
from .table import Batch, Table, label_key, read_table

ROWS_PER_BLOCK = 2_000_000


@dataclass(frozen=True)
class Dataset:
    """NumPy arrays, or Dask arrays if `on_disk`."""

    positive: Any
    scores: dict[str, Any]
    weights: Any
    clusters: Any
    groups: Any
    group_names: list[str]
    n_rows: int
    n_dropped: int
    on_disk: bool


class _Cleaner:
    """Refuses bad rows, and leaves out those with a missing value if asked to."""

    def __init__(self, table: Table, args: argparse.Namespace, weight_field: int | None) -> None:
        self.table, self.drop = table, args.drop_missing
        self.weight_fields = [] if weight_field is None else [weight_field]
        self.missing_ids = {i: ids.missing() for i, ids in table.ids.items()}
        self.positive_code = self._positive_code(args.pos_label)

    def _refusal(
        self, batch: Batch, i: int, problem: str, rows: Array, advice: str = ""
    ) -> ValueError:
        where = f"data row {batch.first_row + int(rows.argmax())} of {batch.file}"
        return ValueError(f"column {self.table.fields[i].name!r} has {problem} at {where}{advice}")

    def _positive_code(self, pos_label: str | None) -> int:
        numbers, name = self.table.ids[0].numbers, self.table.fields[0].name
        classes = [key for key, code in numbers.items() if not self.missing_ids[0][code]]
        shown = " and ".join(map(repr, classes[:2])) or "nothing"
        for batch in self.table.batches if len(classes) > 2 else ():
            if (third := batch.arrays()[0] == numbers[classes[2]]).any():
                raise self._refusal(
                    batch, 0, f"a third label, {classes[2]!r},", third, f", after {shown}"
                )
        if len(classes) < 2:
            raise ValueError(f"column {name!r} holds only {shown}; two classes are needed")
        if pos_label is None and set(classes) not in ({0, 1}, {-1, 1}):
            raise ValueError(
                f"column {name!r} holds {shown}; say which is positive with --pos-label"
            )
        chosen = 1 if pos_label is None else label_key(pos_label)
        if chosen not in classes:
            raise ValueError(
                f"--pos-label {pos_label!r} is not in column {name!r}, which holds {shown}"
            )
        return numbers[chosen]

    def _missing(self, i: int, values: Array, nulls: Array) -> Array | None:
        if i in self.missing_ids:
            return self.missing_ids[i][values] if self.missing_ids[i].any() else None
        missing: Array = values != values
        return missing | nulls if len(nulls) else missing

    def _columns(self, batch: Batch) -> list[Array]:
        stored, count = batch.arrays(), len(self.table.fields)
        masks = {i: self._missing(i, stored[i], stored[count + i]) for i in range(count)}
        found = {i: mask for i, mask in masks.items() if mask is not None and mask.any()}
        if found and not self.drop:
            i = min(found, key=lambda i: int(found[i].argmax()))
            raise self._refusal(
                batch, i, "a missing value", found[i], "; --drop-missing leaves such rows out"
            )
        kept = ~np.logical_or.reduce(list(found.values())) if found else True
        for i in self.weight_fields:
            if (bad := ((stored[i] < 0) | (stored[i] == np.inf)) & kept).any():
                raise self._refusal(batch, i, "a negative or infinite weight", bad)
        columns = [stored[0] == self.positive_code, *stored[1:count]]
        return [column[kept] for column in columns] if found else columns

    def block(self, batches: list[Batch]) -> list[Array]:
        """Whether each row is positive, and then the other fields."""
        columns = zip(*map(self._columns, batches), strict=True)
        return [self.table.joined(i, own) for i, own in enumerate(columns)]


def _lazy_columns(cleaner: _Cleaner) -> list[Any]:
    dask, arrays = require("dask", "cli"), require("dask.array", "cli")
    runs: list[list[Batch]] = [[]]
    for batch in cleaner.table.batches:
        if sum(own.size for own in runs[-1]) >= ROWS_PER_BLOCK:
            runs.append([])
        runs[-1].append(batch)
    columns: list[list[Any]] = [[] for _ in cleaner.table.fields]
    for run in runs:
        block = dask.delayed(partial(cleaner.block, run))()
        for i, checked in enumerate(cleaner.block(run)):
            columns[i].append(arrays.from_delayed(block[i], checked.shape, checked.dtype))
    return [arrays.concatenate(column) for column in columns]


def load(args: argparse.Namespace, folder: Path) -> Dataset:
    extras = {"weight": args.weight, "cluster": args.cluster, "by": args.by}
    extras = {role: name for role, name in extras.items() if name is not None}
    wanted = [Field(args.label, False), *(Field(name, True) for name in args.score)]
    places = {role: len(wanted) + i for i, role in enumerate(extras)}
    wanted += [Field(name, role == "weight") for role, name in extras.items()]
    table = read_table(args, wanted, folder)
    cleaner = _Cleaner(table, args, places.get("weight"))
    columns = _lazy_columns(cleaner) if table.on_disk else cleaner.block(table.batches)
    if len(columns[0]) == 0:
        raise ValueError("every row has a missing value")
    weights, clusters, groups = (
        columns[places[role]] if role in places else None for role in ("weight", "cluster", "by")
    )
    names = list(table.ids[places["by"]].numbers) if "by" in places else []
    scores, n_rows = dict(zip(args.score, columns[1:], strict=False)), len(columns[0])
    sizes = n_rows, table.n_rows - n_rows, table.on_disk
    return Dataset(columns[0], scores, weights, clusters, groups, names, *sizes)

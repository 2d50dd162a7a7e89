"""The wanted columns of all the files: in memory, or in temporary files once they outgrow it."""

import argparse
import contextlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from .._inputs.columns import holds_large_values
from .._progress import Progress, checked_progress
from .._types import Array
from . import fields, sources
from .fields import MISSING_WORDS, Field, Values

BYTES_PER_ROW, BYTES_PER_SCORE = 100, 24
"""What the in-memory calls need at their peak."""
SHELF_ROWS = 1 << 26


def label_key(text: str) -> Any:
    """A label as it is compared: 1, 1.0 and TRUE are one label."""
    text = text.strip()
    if match := re.fullmatch(r"([-+]?\d+)(?:[.,]0*)?", text):
        return int(match[1])
    return {"true": 1, "false": 0}.get(text.lower(), text)


@dataclass
class Ids:
    """Numbers for the distinct texts of a column, across batches and files."""

    is_label: bool
    numbers: dict[Any, int] = field(default_factory=dict)

    def encode(self, values: Values) -> Array:
        keys = map(
            label_key if self.is_label else str.strip, (text or "" for text in values.texts or ())
        )
        own = np.array([self.numbers.setdefault(key, len(self.numbers)) for key in keys])
        return own.astype(np.int8 if len(self.numbers) < 128 else np.int32).take(values.array)

    def missing(self) -> Array:
        """Which numbers are missing values. A word such as NA is one only where it can be no id."""
        keys = list(self.numbers)
        words = np.array([str(key).lower() in MISSING_WORDS for key in keys], bool)
        others = [key for key, is_word in zip(keys, words, strict=True) if not is_word]
        all_numbers = all(re.fullmatch(r"[-+]?\d+[.,]?\d*", str(key)) for key in others)
        if all_numbers or (self.is_label and len(others) >= 2):
            return words
        return np.array([key == "" for key in keys], bool)


@dataclass
class Batch:
    file: str
    first_row: int  # in its file, counted from 1
    size: int
    contents: list[Array] | Path  # an array for each field, and then which numbers are null

    def arrays(self) -> list[Array]:
        if isinstance(self.contents, list):
            return self.contents
        with np.load(self.contents) as stored:
            return [stored[name] for name in stored.files]


class Table:
    def __init__(self, wanted: Sequence[Field], folder: Path, most_rows: float) -> None:
        """The first field is the label."""
        self.fields, self.folder, self.most_rows = wanted, folder, most_rows
        self.ids = {i: Ids(i == 0) for i, own in enumerate(wanted) if not own.is_number}
        self.batches: list[Batch] = []
        self.n_rows = 0
        self.on_disk = False
        self._shelves: dict[int, Array] = {}

    def _shelved(self, i: int, values: Array) -> Array:
        """Field i's next values, moved beside its earlier ones so that no join need copy them."""
        if self.on_disk or values.dtype == object:
            return values
        if i not in self._shelves:  # pages that are never written cost nothing
            self._shelves[i] = np.empty(int(min(self.most_rows, SHELF_ROWS)), values.dtype)
        place = self._shelves[i][self.n_rows : self.n_rows + len(values)]
        if (place.dtype, place.shape) != (values.dtype, values.shape):
            return values
        place[:] = values
        return place

    def joined(self, i: int, arrays: Sequence[Array]) -> Array:
        """Field i of some batches, as one array. Files may hold one column in different types."""
        shelf = self._shelves.get(i)
        whole = shelf is not None and sum(map(len, arrays)) == self.n_rows
        if whole and all(array.base is shelf for array in arrays):
            return self._shelves[i][: self.n_rows]
        if len({array.dtype for array in arrays}) > 1 and any(
            array.dtype.kind in "iu" and holds_large_values(array) for array in arrays
        ):
            arrays = [array.astype(object) for array in arrays]
        return np.concatenate(arrays)

    def add(self, file: str, batches: Iterator[list[Values]], bar: Progress) -> None:
        """Add one file's batches: all of them, or none if reading fails."""
        before, first_row = (len(self.batches), self.n_rows), 1
        try:
            for batch in batches:
                arrays = [
                    self.ids[i].encode(v) if i in self.ids else self._shelved(i, v.array)
                    for i, v in enumerate(batch)
                ]
                nulls = [np.empty(0, bool) if own.missing is None else own.missing for own in batch]
                self.batches.append(Batch(file, first_row, size := len(arrays[0]), arrays + nulls))
                first_row, self.n_rows = first_row + size, self.n_rows + size
                if self.n_rows > self.most_rows:
                    self._spill()
                bar.advance(size)
        except BaseException:
            del self.batches[before[0] :]
            self.n_rows = before[1]
            raise

    def _spill(self) -> None:
        self.on_disk = True
        self._shelves.clear()
        for number in reversed(range(len(self.batches))):
            batch = self.batches[number]
            if isinstance(batch.contents, Path):
                return
            if any(array.dtype == object for array in batch.contents):
                raise ValueError("numbers with more digits than 64 bits hold need more --memory")
            np.savez(path := self.folder / f"{number}.npz", *batch.contents)
            batch.contents = path


def _row_limit(connection: Any, args: argparse.Namespace) -> float:
    memory = args.memory
    if memory is None:  # DuckDB allows itself 80% of the machine's, or the container's, memory
        size, unit = (
            connection.sql("SELECT current_setting('memory_limit')").fetchall()[0][0].split()
        )
        memory = float(size) * 1024 ** "bKMGTP".index(unit[0]) / 0.8 / 2
    return float(memory / (BYTES_PER_ROW + BYTES_PER_SCORE * len(args.score)))


def read_table(args: argparse.Namespace, wanted: Sequence[Field], folder: Path) -> Table:
    with (
        sources.connect(folder) as connection,
        Progress(None, " rows", checked_progress(None)) as bar,
    ):
        table = Table(wanted, folder, _row_limit(connection, args))
        for number, name in enumerate(args.files):
            shown = "standard input" if name == "-" else name
            try:
                path = sources.local_copy(name, folder / f"input{number}")
                source = sources.open_source(
                    connection, path, [own.name for own in wanted], args.encoding
                )
                with contextlib.suppress(fields.UncleanError, sources.duckdb.Error, OSError):
                    table.add(shown, fields.read_quickly(source, wanted, args.decimal), bar)
                    continue
                table.add(shown, fields.read_carefully(source, wanted, args.decimal), bar)
            except (ValueError, OSError, sources.duckdb.Error) as error:
                cause = error if type(error) is ValueError else sources.explain(error)
                raise ValueError(f"cannot read {shown}: {cause}") from None
    if table.n_rows == 0:
        raise ValueError("there are no rows under the header")
    return table

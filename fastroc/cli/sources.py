"""One local file as DuckDB relations whose columns go by position, so no user text enters SQL."""

import contextlib
import csv
import glob
import re
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from .._extras import require

duckdb = require("duckdb", "cli")

DELIMITERS = ",;\t|"
HEAD_LINES = 50
"""The header must be among this many lines."""
SPARE_FIELDS = 4
NEVER_A_FIELD = "\x02\x03"


def connect(folder: Path) -> Any:
    """A database that fetches nothing from a network, and keeps its own files in `folder`."""
    settings = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    connection = duckdb.connect(config={**settings, "temp_directory": str(folder / "duckdb")})
    connection.execute("SET enable_progress_bar = false")
    return connection


def explain(error: Exception) -> str:
    """DuckDB's message, without its advice on SQL options."""
    text = re.split(
        r"\n\s*(?:Possible (?:fix|solution)|file = |LINE \d)", str(error), flags=re.IGNORECASE
    )[0]
    if "unicode" in text.lower() or "encod" in text.lower():
        line = re.search(r"Line: (\d+)", text)
        where = f"line {line[1]}" if line else "it"
        return f"{where} is not text in the expected encoding; save it as UTF-8, or pass --encoding"
    return " ".join(re.sub(r"^[\w ]*Error: ", "", text).split())[:300]


def _matches(wanted: str, names: Sequence[str]) -> list[int]:
    """The columns called `wanted`: exactly, or else but for case and then for spaces too."""
    for form in (str, lambda s: s.strip().casefold(), lambda s: re.sub(r"[\s_]", "", s).casefold()):
        if found := [i for i, name in enumerate(names) if form(name) == form(wanted)]:
            return found
    return []


def _positions(wanted: Sequence[str], names: Sequence[str]) -> list[int]:
    for name in wanted:
        found = _matches(name, names)
        if not found:
            raise ValueError(
                f"there is no column {name!r}; the columns are {', '.join(map(repr, names))}"
            )
        if len(found) > 1:
            raise ValueError(
                f"{name!r} could be any of columns {', '.join(str(i + 1) for i in found)}"
            )
    return [_matches(name, names)[0] for name in wanted]


@dataclass(frozen=True)
class Parquet:
    relation: Any
    positions: list[int]  # of the wanted columns
    delimiter = None

    def typed(self, numeric: Sequence[int], decimal: str) -> Any:
        return self.relation

    def untyped(self) -> Any:
        return self.relation


@dataclass(frozen=True)
class Delimited:
    connection: Any
    options: dict[str, Any]
    positions: list[int]
    width: int
    delimiter: str

    def _read(self, width: int, types: dict[int, str], **options: Any) -> Any:
        columns = {f"c{i}": types.get(i, "VARCHAR") for i in range(width)}
        return self.connection.read_csv(
            **self.options, columns=columns, sep=self.delimiter, **options
        )

    def typed(self, numeric: Sequence[int], decimal: str) -> Any:
        """The quick reading, which fails on anything but a clean file."""
        return self._read(self.width, dict.fromkeys(numeric, "DOUBLE"), decimal=decimal)

    def lax(self) -> Any:
        lax = {"strict_mode": False, "null_padding": True, "parallel": False}
        return self._read(self.width + SPARE_FIELDS, {}, na_values=NEVER_A_FIELD, **lax)

    def untyped(self) -> Any:
        """Every field as text, without blank rows.

        Only DuckDB's lax mode takes such rows and mixed line ends, so the rows are checked here.
        """
        relation = self.lax()
        names, spare = relation.columns[: self.width], relation.columns[self.width :]
        filled = relation.filter(f"trim(concat({', '.join(relation.columns)}), ' \t') <> ''")
        whole_row = f"[\r\n](.*[{self.delimiter}]){{{max(self.width - 1, 1)}}}"
        faults = {
            f"fewer fields than the header's {self.width}": f"{names[-1]} IS NULL",
            f"more fields than the header's {self.width}": f"trim(concat({', '.join(spare)})) <> ''",
            "a quotation mark that is not closed": f"regexp_matches(concat({', '.join(names)}), '{whole_row}')",
        }
        cases = " ".join(
            f"WHEN {sql} THEN {i}" for i, sql in reversed(list(enumerate(faults.values())))
        )
        judged = filled.project(f"row_number() OVER () AS n, CASE {cases} END AS fault")
        for row, fault in judged.filter("fault IS NOT NULL").limit(1).fetchall():
            raise ValueError(f"data row {row} has {list(faults)[fault]}")
        return filled


def _records(lines: Sequence[str], delimiter: str) -> list[list[str]]:
    records: list[list[str]] = []
    with contextlib.suppress(csv.Error):  # a field too long to be a name ends the search
        ended = (f"{line}\n" for line in lines)
        records.extend(csv.reader(ended, delimiter=delimiter, skipinitialspace=True))
    return records


def _open_delimited(connection: Any, wanted: Sequence[str], options: dict[str, Any]) -> Delimited:
    """Find the header and the delimiter: the line, and the way to split it, that has most of `wanted`."""
    as_lines = {"sep": NEVER_A_FIELD, "quotechar": "", "escapechar": "", "strict_mode": False}
    head = connection.read_csv(**options, header=False, columns={"line": "VARCHAR"}, **as_lines)
    lines = [line or "" for (line,) in head.limit(HEAD_LINES).fetchall()]
    if not any(line.strip() for line in lines):
        raise ValueError("it is empty")
    splits = [
        (number, delimiter, names)
        for delimiter in DELIMITERS
        for number, names in enumerate(_records(lines, delimiter))
    ]
    if not splits:
        raise ValueError("its first line is too long to be a header")

    def merit(split: tuple[int, str, list[str]]) -> tuple[int, int]:
        names = split[2]
        return sum(bool(_matches(name, names)) for name in wanted), sum(map(bool, names))

    skip, delimiter, names = max(splits, key=merit)
    options = options | {"quotechar": '"', "escapechar": '"', "header": False, "skiprows": skip}
    source = Delimited(connection, options, _positions(wanted, names), len(names), delimiter)
    # Were DuckDB to count the lines above differently, a row would be lost without a word.
    header = next(iter(source.lax().limit(1).fetchall()), (None,) * len(names))
    if any((header[i] or "").strip(' "') != names[i].strip(' "') for i in source.positions):
        raise ValueError("the lines above its header cannot be told from the table; remove them")
    return replace(source, options=options | {"skiprows": skip + 1})


def local_copy(name: str, spare: Path) -> Path:
    """The path of a file that can be read twice: the named one, or `spare` with a pipe's bytes."""
    path = Path(name)
    if name != "-":
        if path.is_file():
            return path.absolute()
        if path.is_dir():
            raise ValueError("it is a folder; name the files in it")
        if not path.exists():
            raise ValueError("there is no such local file")
    with sys.stdin.buffer if name == "-" else path.open("rb") as stream, spare.open("wb") as copy:
        shutil.copyfileobj(stream, copy)
    return spare


def open_source(
    connection: Any, path: Path, wanted: Sequence[str], encoding: str
) -> Parquet | Delimited:
    with path.open("rb") as file:
        magic = file.read(4)
    literal = glob.escape(str(path))
    if magic == b"PAR1":
        relation = connection.read_parquet(literal, hive_partitioning=False)
        return Parquet(relation, _positions(wanted, relation.columns))
    if magic == b"PK\x03\x04":
        raise ValueError("it is a spreadsheet or a zip archive; save the table as CSV")
    compression = "gzip" if magic.startswith(b"\x1f\x8b") else "none"
    options = {"auto_detect": False, "hive_partitioning": False, "encoding": encoding}
    return _open_delimited(
        connection, wanted, {"path_or_buffer": literal, "compression": compression, **options}
    )

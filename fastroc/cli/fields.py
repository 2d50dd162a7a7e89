"""The numbers and ids in a file's columns, batch by batch."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from .._extras import require
from .._inputs.columns import holds_large_values
from .._types import Array
from .sources import Delimited, Parquet

require("pyarrow", "cli")

BATCH_ROWS = 1 << 18
MISSING_WORDS = ("", "na", "n/a", "#n/a", "nan", "null", "none", "<na>")
_IS_MISSING = "({0} IS NULL OR lower({0}) IN " + repr(MISSING_WORDS) + ")"
_NATIVE_TYPES = re.compile(r"U?(TINY|SMALL|BIG)INT|U?INTEGER|FLOAT|DOUBLE")


class Field(NamedTuple):
    name: str
    is_number: bool


class Values(NamedTuple):
    """One batch of one column."""

    array: Array
    missing: Array | None = None
    texts: list[str | None] | None = None  # of ids, which `array` indexes


class UncleanError(Exception):
    """The quick reading met something that only the careful one can judge."""


def _primitive(array: Any) -> Array:
    """A view of an Arrow array's numbers. Arrow's own conversion would import pandas."""
    dtype = np.dtype({"float": "f4", "double": "f8"}.get(str(array.type), str(array.type)))
    return np.frombuffer(array.buffers()[1], dtype, len(array), array.offset * dtype.itemsize)


def _values(array: Any, is_number: bool) -> Values:
    if not is_number:
        encoded = array.dictionary_encode(null_encoding="encode")
        texts = [None if item is None else str(item) for item in encoded.dictionary.to_pylist()]
        return Values(_primitive(encoded.indices), None, texts)
    missing = array.is_null().to_numpy(zero_copy_only=False) if array.null_count else None
    if "string" in str(array.type):
        return Values(np.array([Decimal(text or 0) for text in array.to_pylist()], object), missing)
    return Values(_primitive(array), missing)


def _batches(
    relation: Any, expressions: Sequence[str], fields: Sequence[Field]
) -> Iterator[list[Values]]:
    selected = relation.project(", ".join(f"{sql} AS v{i}" for i, sql in enumerate(expressions)))
    for batch in selected.to_arrow_reader(BATCH_ROWS):
        if len(batch):
            yield [
                _values(array, field.is_number)
                for array, field in zip(batch.columns, fields, strict=True)
            ]


def _is_native(relation: Any, position: int) -> bool:
    return bool(_NATIVE_TYPES.fullmatch(str(relation.types[position])))


def _id_sql(relation: Any, position: int) -> str:
    return f"#{position + 1}" + ("" if _is_native(relation, position) else "::VARCHAR")


def read_quickly(
    source: Parquet | Delimited, fields: Sequence[Field], decimal: str | None
) -> Iterator[list[Values]]:
    """Batches of a file whose numbers are all plain. May raise `UncleanError` or DuckDB's errors."""
    pairs = list(zip(fields, source.positions, strict=True))
    numeric = [position for field, position in pairs if field.is_number]
    relation = source.typed(numeric, decimal or ".")
    if not all(_is_native(relation, position) for position in numeric):
        raise UncleanError
    for batch in _batches(relation, [_id_sql(relation, position) for _, position in pairs], fields):
        if isinstance(source, Delimited):
            for own in batch:  # a blank row, or integers that the floats may have rounded
                if own.missing is not None or (own.texts is None and holds_large_values(own.array)):
                    raise UncleanError
        yield batch


def _first(relation: Any, text: str, condition: str) -> str:
    """The first value that meets the condition, and its row."""
    numbered = relation.project(f"row_number() OVER () AS n, {text} AS text, {condition} AS found")
    row, value, _ = numbered.filter("found").limit(1).fetchall()[0]
    return f"{value!r} at data row {row}"


def _number_sql(
    relation: Any, position: int, name: str, delimiter: str | None, decimal: str | None
) -> str:
    """An expression for a column's numbers, once all of its text has been looked at."""
    if _is_native(relation, position):
        return f"#{position + 1}"
    if str(relation.types[position]) == "BOOLEAN":
        return f"#{position + 1}::TINYINT"
    text = f"replace(trim(#{position + 1}::VARCHAR, ' \t\u00a0'), '\u2212', '-')"
    dotted = f"replace({text}, ',', '.')"
    number = f"CASE WHEN NOT {_IS_MISSING.format(text)} THEN {dotted} END"
    overflows = f"TRY_CAST({number} AS BIGINT) IS NULL AND {number} IS NOT NULL"
    conditions = {
        "bad": f"NOT {_IS_MISSING.format(text)} AND TRY_CAST({dotted} AS DOUBLE) IS NULL",
        ",": f"contains({text}, ',')",
        ".": f"contains({text}, '.')",
        "sure": rf"contains({text}, ',') AND NOT regexp_full_match({text}, '[-+]?[1-9]\d{{0,2}},\d{{3}}')",
        "long": rf"regexp_full_match({text}, '[-+]?\d{{16,}}')",
        "wide": rf"NOT regexp_full_match({number}, '[-+]?\d+') OR {overflows}",
    }
    flags = relation.project(
        ", ".join(f"{sql} AS f{i}" for i, sql in enumerate(conditions.values()))
    )
    counts = flags.aggregate(", ".join(f"bool_or({flag})" for flag in flags.columns)).fetchall()[0]
    has = dict(zip(conditions, counts, strict=True))

    def refuse(condition: str, reason: str) -> ValueError:
        return ValueError(
            f"column {name!r} has {_first(relation, text, conditions[condition])}, {reason}"
        )

    if has["bad"]:
        raise refuse("bad", "which is not a number")
    if decimal is not None and has[other := ",."[decimal == ","]]:
        raise refuse(other, f"but the decimal mark is {decimal!r}")
    if has[","] and has["."]:
        raise refuse(",", f"and {_first(relation, text, conditions['.'])}: two decimal marks")
    if has[","] and not (has["sure"] or decimal or delimiter == ";"):
        raise refuse(
            ",", "where the comma may mark thousands; if it marks decimals, pass --decimal ,"
        )
    width = re.match(r"DECIMAL\((\d+)", str(relation.types[position]))
    if (has["long"] and has["wide"]) or (width and int(width[1]) > 15):
        return number  # as text, for Python to rank exactly
    return f"({number})::{'BIGINT' if has['long'] else 'DOUBLE'}"


def read_carefully(
    source: Parquet | Delimited, fields: Sequence[Field], decimal: str | None
) -> Iterator[list[Values]]:
    """Batches of any readable file. Raises `ValueError` at what is ambiguous or not a number."""
    relation = source.untyped()
    expressions = [
        _number_sql(relation, position, field.name, source.delimiter, decimal)
        if field.is_number
        else _id_sql(relation, position)
        for field, position in zip(fields, source.positions, strict=True)
    ]
    return _batches(relation, expressions, fields)

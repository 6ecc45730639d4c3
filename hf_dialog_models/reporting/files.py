"""Rows as JSON Lines, CSV and Parquet."""

import codecs
import csv
import re
from collections.abc import Iterable
from itertools import chain
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from .cells import texts, to_json, values
from .columns import LEADING

FORMULA_START = re.compile(r"[\t\r]|\s*[-=+@－＝＋＠]")
NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")
# JSON may hold these raw, but a terminal obeys some and `splitlines` cuts at others.
RAW_CONTROLS = re.compile(r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def write_json_lines(tables: Iterable[pa.Table], file: BinaryIO) -> None:
    """In UTF-8, whatever the locale. A turn has the keys from `truncated` on only where they say something."""
    for table in map(_flag_only, tables):
        names = table.column_names
        optional = set(names[names.index("truncated") :] if _is_turns(table) else [])
        for cells in zip(*map(values, table.columns), strict=True):
            pairs = zip(names, cells, strict=True)
            line = to_json({name: cell for name, cell in pairs if cell is not None or name not in optional})
            file.write(RAW_CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", line).encode() + b"\n")
        file.flush()


def write_csv(tables: Iterable[pa.Table], file: BinaryIO) -> None:
    """A spreadsheet opens it as it is, and never runs it."""
    writer = csv.writer(codecs.getwriter("utf-8-sig")(file))  # Excel needs the byte-order mark to see UTF-8.
    for number, table in enumerate(map(_flag_only, tables)):
        if number == 0:
            writer.writerow(map(_inert, table.column_names))
        writer.writerows(zip(*(map(_inert, texts(column)) for column in table.columns), strict=True))


def write_parquet(tables: Iterable[pa.Table], file: BinaryIO) -> None:
    typed = (pa.table([_typed(column) for column in table.columns], table.column_names) for table in tables)
    first = next(typed)
    with pq.ParquetWriter(file, first.schema) as writer:
        for table in chain([first], typed):
            writer.write_table(table)


def _is_turns(table: pa.Table) -> bool:
    return table.column_names[: len(LEADING)] == LEADING


def _flag_only(table: pa.Table) -> pa.Table:
    if not _is_turns(table):
        return table
    flags = pc.if_else(table["truncated"], True, None)
    return table.set_column(table.column_names.index("truncated"), "truncated", flags)


def _inert(text: str | None) -> str | None:
    return f"'{text}" if text and FORMULA_START.match(text) and not NEGATIVE_NUMBER.fullmatch(text) else text


def _typed(column: pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    if pa.types.is_floating(column.type):
        return column.cast(pa.float64())
    is_kept = pa.types.is_primitive(column.type) and column.type != pa.null()
    return column if is_kept else pa.array(texts(column), pa.string())

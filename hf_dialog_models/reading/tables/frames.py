"""Tables whose columns have types: Parquet, Arrow, pandas and `datasets`."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pyarrow as pa

from ...core.errors import InputError
from ..blocks import BLOCK_ROWS, Block
from ..cells import as_json
from ..source import Source
from .grid import unique_names
from .records import read_blocks, read_records

NESTED_ROWS = 256  # A row with lists may be a whole dialogue.


def is_frame(value: Any) -> bool:
    return hasattr(value, "columns") or hasattr(value, "column_names")


def read_parquet(source: Source) -> Iterator[Block]:
    from pyarrow.parquet import ParquetFile

    source.unit = "row"
    try:
        with ParquetFile(source.bytes(), buffer_size=65_536, pre_buffer=False) as file:
            batches = file.iter_batches(rows_at_once(file.schema_arrow), use_threads=False)
            yield from read_columns(arrow_columns(batches, file.schema_arrow), source, first_row=1)
    except (pa.ArrowException, OSError, UnicodeError, OverflowError) as error:
        raise InputError.at(f"{source.name}: not readable as Parquet", error) from None


def read_frame(frame: Any, source: Source) -> Iterator[Block]:
    """A DataFrame, an Arrow table, a `Dataset`, or any iterable of records."""
    source.places_are_rows = True
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):
        parts = (frame.iloc[start : start + BLOCK_ROWS] for start in range(0, len(frame), BLOCK_ROWS))
        return read_columns(map(pandas_columns, parts), source)
    if hasattr(frame, "with_format") and hasattr(frame, "num_rows"):
        schema = frame.features.arrow_schema
        return read_columns(arrow_columns(frame.with_format("arrow").iter(rows_at_once(schema)), schema), source)
    if hasattr(frame, "__arrow_c_stream__"):
        table = pa.table(frame)
        return read_columns(arrow_columns(table.to_batches(rows_at_once(table.schema)), table.schema), source)
    if isinstance(frame, dict | bytes) or not isinstance(frame, Iterable):
        raise InputError(f"expected a path, a DataFrame, an Arrow table or a Dataset, not a {source.name}")
    return read_records(enumerate(frame), source)


def read_columns(parts: Iterable[dict[str, Sequence[Any]]], source: Source, first_row: int = 0) -> Iterator[Block]:
    def numbered() -> Iterator[Block]:
        start = first_row
        for columns in parts:
            if rows := len(next(iter(columns.values()), ())):
                yield Block(list(range(start, start := start + rows)), columns)

    return read_blocks(numbered(), source)


def rows_at_once(schema: pa.Schema) -> int:
    return NESTED_ROWS if any(map(pa.types.is_nested, schema.types)) else BLOCK_ROWS


def pandas_columns(frame: Any) -> dict[str, Sequence[Any]]:
    cells = frame.astype(object).where(frame.notna(), None)
    return {name: plain(cells.iloc[:, at].tolist()) for at, name in enumerate(unique_names(list(frame.columns)))}


def arrow_columns(batches: Iterable[Any], schema: pa.Schema) -> Iterator[dict[str, Sequence[Any]]]:
    """`datasets` keeps the names of a `ClassLabel`'s numbers beside the table."""
    try:
        features = json.loads(schema.metadata[b"huggingface"])["info"]["features"]
    except (TypeError, LookupError, ValueError):
        features = {}
    classes = {name: feature for name, feature in features.items() if '"ClassLabel"' in json.dumps(feature)}
    for batch in batches:
        columns = zip(unique_names(batch.column_names), batch.columns, strict=True)
        yield {name: with_class_names(plain(column.to_pylist()), [classes.get(name)]) for name, column in columns}


def plain(values: list[Any]) -> list[Any]:
    return values if {*map(type, values)} <= {str, int, bool, type(None)} else as_json(values)


def with_class_names(value: Any, feature: Any) -> Any:
    if value is None or feature in (None, [None]):
        return value
    if isinstance(value, list):
        inner = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
        return [with_class_names(item, inner) for item in value]
    if isinstance(value, dict):  # An old `Sequence` of objects is stored as an object of lists.
        fields = feature.get("feature", feature) if "_type" in feature else feature
        return {key: with_class_names(item, fields.get(key)) for key, item in value.items()}
    if feature.get("_type") == "ClassLabel":
        return feature["names"][value] if 0 <= value < len(feature["names"]) else None
    return value

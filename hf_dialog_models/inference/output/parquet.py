"""Parquet, with a type for each column that holds all its values exactly."""

import json
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from .results import Results
from .rows import Row, columns, rows, text_or_json

ROW_GROUP_SIZE = 5_000
HOLDS: dict[pa.DataType, Callable[[Any], bool]] = {  # In order of preference.
    pa.bool_(): lambda value: type(value) is bool,
    pa.int64(): lambda value: type(value) is int and abs(value) < 2**63,
    pa.float64(): lambda value: type(value) is float or (type(value) is int and abs(value) <= 2**53),
    pa.string(): lambda value: True,
}


def write_parquet(results: Results, path: Path) -> None:
    """The last row can still change a column's type, so rows wait on disk until all have been seen."""
    possible = {"truncated": [pa.bool_()]} | {f"{task}_score": [pa.float64()] for task in results.tasks}
    with TemporaryFile("w+", dir=path.parent) as waiting:
        for row in rows(results):
            print(json.dumps({"truncated": False} | row), file=waiting)
            for name, value in row.items():
                if value is not None:
                    possible[name] = [kind for kind in possible.get(name, HOLDS) if HOLDS[kind](value)]
        schema = pa.schema((name, possible.get(name, [pa.string()])[0]) for name in columns(results))
        waiting.seek(0)
        with pq.ParquetWriter(path, schema) as writer:
            while group := [json.loads(line) for line in islice(waiting, ROW_GROUP_SIZE)]:
                writer.write_table(pa.table([column(group, field) for field in schema], schema=schema))


def column(group: list[Row], field: pa.Field) -> pa.Array:
    values = [row.get(field.name) for row in group]
    if field.type == pa.string():
        values = [None if value is None else text_or_json(value) for value in values]
    return pa.array(values, field.type)

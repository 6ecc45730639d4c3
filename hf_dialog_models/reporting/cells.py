"""Columns of any type, in the few types that every format has."""

import json
from typing import Any

import pandas as pd
import pyarrow as pa

from ..reading.cells import as_json, typed

to_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def values(column: pa.ChunkedArray) -> list[Any]:
    """The cells in JSON's types."""
    return column.to_pylist() if column.type == pa.string() else as_json(column.to_pylist())


def texts(column: pa.ChunkedArray) -> list[str | None]:
    """Text as it is, and anything else as JSON."""
    return [cell if cell is None or isinstance(cell, str) else to_json(cell) for cell in values(column)]


def to_column(cells: pd.Series) -> pa.Array:
    return typed(cells.where(cells.notna(), None).tolist()) if cells.dtype == object else pa.array(cells)

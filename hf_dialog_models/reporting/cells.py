"""Columns of any Arrow type, in the few types that every format has."""

import json
import math
from datetime import date, time
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

to_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def is_json(kind: pa.DataType) -> bool:
    return isinstance(kind, pa.JsonType)


def values(column: pa.ChunkedArray) -> list[Any]:
    """The cells in JSON's types."""
    cells = column.to_pylist()
    if is_json(column.type):
        cells = [cell and json.loads(cell) for cell in cells]
    return cells if column.type == pa.string() else [_plain(cell) for cell in cells]


def texts(column: pa.ChunkedArray) -> list[str | None]:
    """Text as it is, and anything else as JSON."""
    cells = values(column)
    return [cell if cell is None or isinstance(cell, str) else to_json(cell) for cell in cells]


def simple(column: pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Booleans, numbers and text stay. All else becomes a column of JSON, which any store holds unchanged."""
    kind = column.type
    if pa.types.is_floating(kind):
        return column.cast(pa.float64())
    if kind in (pa.string(), pa.large_string()):
        return column.cast(pa.string())
    if kind in (pa.bool_(), pa.null(), pa.json_()) or pa.types.is_integer(kind):
        return column
    return _json_column(values(column))


def to_column(cells: pd.Series) -> pa.Array:
    """A pandas column of objects may mix their types."""
    if cells.dtype != object:
        return pa.array(cells)
    return _json_column([_plain(cell) for cell in cells.where(cells.notna(), None)])


def _json_column(cells: list[Any]) -> pa.Array:
    return pa.array([None if cell is None else to_json(cell) for cell in cells], pa.json_())


def _plain(cell: Any) -> Any:
    if cell is None or isinstance(cell, str | int):
        return cell
    if isinstance(cell, float):
        return cell if math.isfinite(cell) else None
    if isinstance(cell, np.ndarray):
        return _plain(cell.tolist())
    if isinstance(cell, list | tuple):
        return [_plain(item) for item in cell]
    if isinstance(cell, dict):
        return {key: _plain(item) for key, item in cell.items()}
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return cell.isoformat() if isinstance(cell, date | time) else str(cell)

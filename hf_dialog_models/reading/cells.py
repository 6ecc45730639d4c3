"""Cells as text, names and numbers, and columns of them as Arrow arrays."""

import json
import math
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, time
from typing import Any

import pyarrow as pa

PLAIN_TYPES = (pa.null(), pa.bool_(), pa.int64(), pa.string())
MOST_NESTED = 30
LONGEST_TYPE = 2_000  # As spelt out. Objects with ever new keys would make a struct of ever more, empty fields.


class CellError(ValueError):
    """A cell is not what its column needs. The caller knows the place."""


def is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def as_text(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, list | tuple | dict):
        raise CellError(f"expected text, found {value!r:.60}")
    if isinstance(value, float) and (math.isnan(value) or value.is_integer()):  # One gap makes pandas' integers floats.
        return None if math.isnan(value) else str(int(value))
    return str(value)


def as_name(text: str | None) -> str | None:
    """A speaker or an id, without the differences that nobody can see."""
    return " ".join(unicodedata.normalize("NFC", text or "").split()) or None


def as_pair(*people: Any) -> str:
    """The id of a conversation between two people, whichever of them writes."""
    return " & ".join(sorted((as_name(str(name or "")) or "").casefold() for name in people))


def as_number(value: Any) -> float | None:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None


def as_json(value: Any) -> Any:
    """Any value in JSON's types, which have no NaN and no Infinity."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return as_number(value)
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    if isinstance(value, dict):
        return {str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if hasattr(value, "tolist"):
        return as_json(value.tolist())
    return value.isoformat() if isinstance(value, date | time) else str(value)


def texts(values: Sequence[Any]) -> pa.Array:
    try:
        return pa.array(values, pa.string())
    except pa.ArrowException:
        return pa.array([as_text(value) for value in values], pa.string())


def typed(values: Sequence[Any]) -> pa.Array:
    """One of the user's own columns, in the type that its values share, or else as text."""
    first = next((value for value in values if value is not None), None)
    if isinstance(first, str | int | None):
        with suppress(pa.ArrowException, OverflowError):
            if (array := pa.array(values)).type in PLAIN_TYPES:
                return array
    values = [as_json(value) for value in values]
    with suppress(pa.ArrowException, OverflowError):
        if is_tidy(pa.infer_type(values)):
            return pa.array(values)
    return as_written(values)


def is_tidy(kind: pa.DataType) -> bool:
    """Arrow's files limit nesting, and Parquet cannot hold an empty struct."""
    spelt = str(kind)
    return len(spelt) <= LONGEST_TYPE and spelt.count("<") <= MOST_NESTED and "struct<>" not in spelt


def as_written(values: Sequence[Any]) -> pa.Array:
    written = (value if isinstance(value, str | None) else json.dumps(value, ensure_ascii=False) for value in values)
    return pa.array(written, pa.string())


def common_type(first: pa.DataType, second: pa.DataType) -> pa.DataType:
    with suppress(pa.ArrowException):
        both = [pa.schema({"": first}), pa.schema({"": second})]
        if is_tidy(kind := pa.unify_schemas(both, promote_options="permissive").types[0]):
            return kind
    return pa.string()


def retyped(column: pa.ChunkedArray, kind: pa.DataType) -> pa.Array:
    if column.type == kind:
        return column
    if pa.types.is_nested(column.type) or pa.types.is_nested(kind):
        return as_written(column.to_pylist()) if kind == pa.string() else pa.array(column.to_pylist(), kind)
    return column.cast(kind, safe=False)


def map_distinct(array: pa.Array, function: Callable[[Any], Any], kind: pa.DataType) -> pa.Array:
    """Call `function` once for each different value, in order of first appearance. Nulls stay null."""
    encoded = array.dictionary_encode()
    return pa.array([function(value) for value in encoded.dictionary.to_pylist()], kind).take(encoded.indices)

"""A cell's value as text, a name, a label, a turn number or JSON."""

import math
import unicodedata
from datetime import date, time
from typing import Any

from ...core.errors import InputError


def as_text(value: Any, place: str) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list | dict):
        raise InputError(f"{place}: expected text, found {str(value)[:60]}")
    if isinstance(value, float) and value.is_integer():  # One gap turns a pandas column of integers into floats.
        value = int(value)
    return "" if value is None else str(value)


def as_name(value: Any, place: str) -> str | None:
    """A speaker or an id, without the differences that nobody can see."""
    return " ".join(unicodedata.normalize("NFC", as_text(value, place)).split()) or None


def as_number(value: Any) -> float | None:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None


def as_json(value: Any) -> Any:
    """A typed value from a workbook or Parquet, in JSON's types."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return as_number(value)
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    if isinstance(value, dict):
        return {key: as_json(item) for key, item in value.items()}
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return value.isoformat() if isinstance(value, date | time) else str(value)


def is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())

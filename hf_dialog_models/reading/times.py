"""Times as people write them, to microseconds since 1970. One with a zone becomes UTC."""

import re
from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser

from .cells import map_distinct

SECOND = 1_000_000
DAY = 86_400 * SECOND
AFTERNOON, MORNING = (
    r"p\.?\s?m\.?|오후|下午|晚上|午後|nachm\.|abends",
    r"a\.?\s?m\.?|오전|上午|凌晨|午前|vorm\.|morgens",
)
CLOCK = (
    rf"(?i)^(?P<before>.*?[\sT,]|)(?P<early>{AFTERNOON}|{MORNING})?\s?"
    r"(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d(?:[.,]\d+)?))?"
    rf"\s?(?P<late>{AFTERNOON}|{MORNING})?\s?(?:Z|UTC|GMT)?\s?(?P<zone>[+-]\d\d(?::?\d\d)?)?(?P<after>[\s,].*|)$"
)
DOTTED_DATE = r"^(\d\d?)\.(\d\d?)\.(\d\d)"  # It would pass for a clock.
# Excel counts days from 1900. A whole column between 1982 and 2064 is hardly anything else.
SPREADSHEET_DAYS, DAYS_BEFORE_1970 = r"^([345]\d{4}([.,]\d+)?)?$", 25_569
THREE_NUMBERS = re.compile(r"\D*?(\d{1,4})(\D{1,2})(\d\d?)\D{1,2}(\d{1,4})\D*")
MONTH = re.compile(r"(?i)\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)")


def is_dated(times: np.ndarray) -> np.ndarray:
    """A clock with no date falls in the first days of 1970. Programs write that year, 1 or 9999 for "never"."""
    return (np.abs(times // DAY) > 5) & (np.abs(times // DAY) < 300_000)


def read_times(written: pa.Array, order: str | None) -> tuple[pa.Array, pa.Array]:
    """Two readings: with the day before the month, and after it. Each is null where it gives no date."""
    for kind in (pa.timestamp("us"), pa.timestamp("us", "UTC")):
        with suppress(pa.ArrowInvalid):  # Arrow reads ISO 8601 many times faster.
            written.drop_null()[:1].cast(kind)
            return (written.cast(kind).cast(pa.int64()),) * 2
    if pc.all(pc.match_substring_regex(written, SPREADSHEET_DAYS)).as_py():
        days = pc.cast(pc.if_else(pc.equal(written, ""), None, pc.replace_substring(written, ",", ".")), pa.float64())
        whole_seconds = pc.cast(pc.round(pc.multiply(pc.subtract(days, DAYS_BEFORE_1970), 86_400)), pa.int64())
        return (pc.multiply(whole_seconds, SECOND),) * 2
    text = pc.utf8_trim_whitespace(pc.replace_substring_regex(written, r"[\x{a0}\x{202f}\x{200e}\x{200f}]", " "))
    parts = pc.extract_regex(pc.replace_substring_regex(text, DOTTED_DATE, r"\1日\2月\3"), CLOCK)
    before, early, hour, minute, second, late, zone, after = parts.flatten()
    half = pc.utf8_lower(pc.binary_join_element_wise(early, late, ""))
    hours = pc.cast(hour, pa.int64())
    hours = pc.if_else(pc.equal(half, ""), hours, pc.if_else(pc.equal(hours, 12), 0, hours))
    is_late = pc.and_(pc.match_substring_regex(half, AFTERNOON), pc.less(hours, 12))
    minutes = pc.add(pc.multiply(pc.if_else(is_late, pc.add(hours, 12), hours), 60), pc.cast(minute, pa.int64()))
    minutes = pc.subtract(minutes, map_distinct(zone, zone_minutes, pa.int64()))
    seconds = pc.cast(pc.utf8_lpad(pc.replace_substring(second, ",", "."), 1, "0"), pa.float64())
    clock = pc.add(pc.multiply(minutes, 60 * SECOND), pc.cast(pc.round(pc.multiply(seconds, SECOND)), pa.int64()))
    dates = pc.coalesce(pc.binary_join_element_wise(before, after, " "), text)

    counted = read_counts(text)
    dates = pc.if_else(pc.is_valid(counted), pa.scalar(None, pa.string()), dates)

    def reading(order: str) -> pa.Array:
        days = map_distinct(dates, lambda text: read_date(text, order), pa.int64())
        return pc.coalesce(counted, pc.add(days, clock.fill_null(0)))

    return reading(order or "dmy"), reading(order or "mdy")


def read_counts(text: pa.Array) -> pa.Array:
    """Seconds since 1970, or thousandths, millionths or billionths of them. Smaller numbers are offsets."""
    digits = pc.if_else(pc.match_substring_regex(text, r"^(\d{9,10}(\.\d+)?|[12]\d{12}(\d{3}){0,2})$"), text, None)
    counts = pc.cast(digits, pa.float64()).fill_null(1).to_numpy()
    scale = 1000.0 ** (2 - np.maximum(np.log10(np.maximum(counts, 1)) // 3 - 3, 0))
    return pa.array(np.round(counts * scale).astype(np.int64), mask=pc.is_null(digits).to_numpy(zero_copy_only=False))


def zone_minutes(zone: str) -> int:
    digits = zone[1:].replace(":", "").ljust(4, "0")
    return (60 * int(digits[:2]) + int(digits[2:])) * (-1 if zone.startswith("-") else 1)


@lru_cache(maxsize=8192)
def read_date(text: str, order: str) -> int | None:
    if not text.strip():
        return 0 if text else None
    with suppress(ValueError, OverflowError):
        if MONTH.search(text) and len(text) < 60:
            # With another default, a date that lacks a part would differ.
            defaults = datetime(2000, 1, 1), datetime(2004, 3, 3)
            found = {parser.parse(text, default=day, fuzzy=True, ignoretz=True) for day in defaults}
            return since_1970(found.pop().date()) if len(found) == 1 else None
        if match := THREE_NUMBERS.fullmatch(text):
            first, mark, *rest = match.groups()
            if order != "ymd":  # No country writes the month first with dots.
                order = "ymd" if len(first) == 4 or mark == "年" else "dmy" if mark[0] in ".日" else order
            year, month, day = (int([first, *rest][order.index(part)]) for part in "ymd")
            return since_1970(date(year + (2000 if year < 70 else 1900 if year < 100 else 0), month, day))
    return None


def since_1970(day: date) -> int:
    return (day - date(1970, 1, 1)).days * DAY

"""CSV that a spreadsheet opens as it is and never runs."""

import csv
import re
from pathlib import Path
from typing import Any

from .results import Results
from .rows import columns, rows, text_or_json

FORMULA_START = re.compile(r"[\t\r]|\s*[-=+@－＝＋＠]")
NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")


def write_csv(results: Results, path: Path) -> None:
    names = columns(results)
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs the byte-order mark to see UTF-8.
        writer = csv.writer(file)
        writer.writerow(map(cell, names))
        writer.writerows([cell(row.get(name)) for name in names] for row in rows(results))


def cell(value: Any) -> str:
    text = "" if value is None else text_or_json(value)
    return f"'{text}" if FORMULA_START.match(text) and not NEGATIVE_NUMBER.fullmatch(text) else text

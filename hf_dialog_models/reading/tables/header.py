"""Which of a sheet's first rows is its header."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from statistics import median_low
from typing import Any, NamedTuple

from ..cells import is_blank
from ..names import candidates, exchange
from ..options import ReadOptions

HEADER_SEARCH_ROWS = 50
NUMBER_OR_DATE = re.compile(r"\s*\d[\d\s:./T+-]*")

Cells = Sequence[Any]


class Header(NamedTuple):
    """`row` counts from 0, without blank rows. `fields` is 0 if it names no text column."""

    row: int
    cells: Cells
    fields: int


def find_header(rows: Iterable[Cells], options: ReadOptions) -> Header:
    """The first row that is about as wide as the table, unless it proves to be a title.

    Names alone cannot decide, because data rows hold words such as "message" and "user" too.
    """
    top = list(islice(filter(width, rows), HEADER_SEARCH_ROWS))
    if not top:
        return Header(0, [], 0)
    table_width = median_low(map(width, top))
    wide = [
        Header(row, cells, count_fields(cells, options))
        for row, cells in enumerate(top)
        if 3 * width(cells) >= 2 * table_width
    ]
    header = wide[0]
    for later in wide[1:]:
        if not holds_values(later.cells) and is_title(header, later, top[later.row + 1 :]):
            header = later
    return header


def is_title(first: Header, later: Header, below: list[Cells]) -> bool:
    """Whether `first` only stands above the table that `later` heads."""
    if not below or later.fields <= first.fields:
        return False
    if not first.fields and holds_values(first.cells):  # As in "Exported,2026-03-02".
        return True
    has_gaps = filled(first.cells) < width(first.cells)
    if has_gaps and 3 * filled(first.cells) < 2 * filled(later.cells):  # Headings over groups of columns.
        return True
    return width(first.cells) < min(width(later.cells), median_low(map(len, below)))


def width(cells: Cells) -> int:
    """Up to the last filled cell, because spreadsheets pad a title to the width of the table."""
    return next((number for number in range(len(cells), 0, -1) if not is_blank(cells[number - 1])), 0)


def filled(cells: Cells) -> int:
    return len(cells) - sum(map(is_blank, cells))


def holds_values(cells: Cells) -> bool:
    return any(NUMBER_OR_DATE.fullmatch(str(cell)) for cell in cells)


def count_fields(cells: Cells, options: ReadOptions) -> int:
    """How many of a turn's fields these cells name; 0 unless one is the text."""
    names = tuple(cell.strip() for cell in cells if isinstance(cell, str))
    found = candidates(names, options)
    texts = len(exchange(names, options)) or bool(found["text"])
    return texts and texts + sum(bool(found[field]) for field in options.columns if field != "text")

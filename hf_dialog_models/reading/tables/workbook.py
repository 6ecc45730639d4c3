"""Excel workbooks. openpyxl streams a sheet, where calamine would allocate every cell up to the farthest."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from typing import Any

from ...core.errors import InputError
from ..archives import DAMAGE
from ..blocks import Block
from ..cells import as_json, is_blank
from ..source import Source
from .grid import Line, read_grid
from .header import find_header

MAX_ROWS = 1_048_576  # Excel's own limit.
CELL_BYTES = 4  # One cell far to the right makes all those before it, so they count as unpacked too.
MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)["']""")


def read_workbook(source: Source) -> Iterator[Block]:
    from openpyxl import load_workbook

    try:
        with closing(load_workbook(source.bytes(), read_only=True)) as book:
            sheet = choose_sheet(book.worksheets, source)
            source.unit = f"sheet {sheet.title!r}, row"
            yield from read_grid(sheet_lines(sheet, source), source)
    except InputError:
        raise
    except (*DAMAGE, SyntaxError, LookupError, TypeError, ValueError):  # openpyxl lets any of these out.
        raise InputError(f"{source.name}: not a readable .xlsx workbook; save it again with no password") from None


def choose_sheet(sheets: list[Any], source: Source) -> Any:
    def has_table(sheet: Any) -> bool:
        rows = ([cell.value for cell in row] for _, row in numbered_rows(sheet, source))
        return bool(find_header(rows, source.options).fields)

    if (wanted := source.options.sheet) is None:
        visible = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
        found = visible if len(visible) == 1 else list(filter(has_table, visible)) or visible[:1]
    else:
        found = [sheet for sheet in sheets if sheet.title.casefold() == wanted.casefold()]
    if len(found) != 1:
        titles = ", ".join(repr(sheet.title) for sheet in found or sheets)
        raise InputError(f"{source.name}: choose one of the sheets {titles} with --sheet")
    return found[0]


def numbered_rows(sheet: Any, source: Source) -> Iterator[tuple[int, Any]]:
    sheet.reset_dimensions()  # Some exporters record a size of one cell, which would hide the rest.
    for number, row in enumerate(sheet.iter_rows(), 1):
        if number > MAX_ROWS:
            raise InputError(f"{source.name}: sheet {sheet.title!r} has a row past Excel's limit of {MAX_ROWS:,}")
        if row:
            source.allowance.spend(CELL_BYTES * len(row))
            yield number, row


def sheet_lines(sheet: Any, source: Source) -> Iterator[Line]:
    from openpyxl import load_workbook
    from openpyxl.utils.escape import unescape

    @cache
    def computed() -> Iterator[tuple[int, Any]]:
        """Opened at the first formula, and read only as far as the last."""
        return numbered_rows(load_workbook(source.file, read_only=True, data_only=True)[sheet.title], source)

    merges, width = merged_ranges(sheet), 0
    merged: dict[int, tuple[int, Any]] = {}  # By column: the last row, and the value.
    for number, row in numbered_rows(sheet, source):
        values = [cell.value for cell in row]
        if any(cell.data_type == "f" for cell in row):
            results = next(cells for at, cells in computed() if at == number)
            # A message such as "=)" that a script wrote was never computed, and stays as typed.
            values = [
                typed if result.value is None and result.data_type == "n" else result.value
                for typed, result in zip(values, results, strict=True)
            ]
        while values and is_blank(values[-1]):  # Formatting alone makes a cell exist.
            values.pop()
        width = max(width, len(values))
        cells = [unescape(value) if isinstance(value, str) else as_json(value) for value in values]
        source.allowance.spend(CELL_BYTES * (width - len(cells)))
        cells += [None] * (width - len(cells))
        # Only the top cell of a merged range holds its value. A row with nothing of its own stays blank.
        merged = {column: held for column, held in merged.items() if held[0] >= number}
        for column, (_, value) in merged.items() if values else ():
            cells[column] = value
        merged |= {column: (last, cells[column]) for column, last in merges.get(number, ()) if column < width}
        yield number, cells


def merged_ranges(sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """By top row: each range's first column, from 0, and last row. They follow the cells, and streaming omits them."""
    from openpyxl.utils import range_boundaries

    ranges, tail = defaultdict(list), b""
    with sheet._get_source() as xml:
        while part := xml.read(1 << 20):
            for reference in MERGED.findall(tail + part):
                column, top, _, bottom = range_boundaries(reference.decode())
                ranges[top].append((column - 1, bottom))
            tail = part[-64:]
    return ranges

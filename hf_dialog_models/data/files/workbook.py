"""Excel workbooks."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any
from zipfile import BadZipFile
from zlib import error as ZlibError

from ...core.errors import InputError
from .cells import as_json, is_blank
from .grid import Line, read_grid
from .header import find_header
from .source import Source
from .turn import Turn


def read_workbook(source: Source) -> Iterator[Turn]:
    from openpyxl import load_workbook

    try:
        with source.path.open("rb") as file, closing(load_workbook(file, read_only=True)) as book:
            yield from read_grid(sheet_lines(choose_sheet(book.worksheets, source), source), source)
    except InputError:
        raise
    except (BadZipFile, ZlibError, SyntaxError, LookupError, TypeError, ValueError):  # openpyxl lets any of these out.
        raise InputError(
            f"{source.name}: not a readable .xlsx workbook; save it again with no password, or unpack it if it is a zip"
        ) from None


def choose_sheet(sheets: list[Any], source: Source) -> Any:
    for sheet in sheets:
        sheet.reset_dimensions()  # Some exporters record a size of one cell, which would hide the rest.
    if (wanted := source.options.sheet) is None:
        visible = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
        found = [sheet for sheet in visible if find_header(sheet.values, source.options).roles] or visible[:1]
    else:
        found = [sheet for sheet in sheets if sheet.title.casefold() == wanted.casefold()]
    if len(found) != 1:
        titles = ", ".join(repr(sheet.title) for sheet in found or sheets)
        raise InputError(f"{source.name}: choose one of the sheets {titles} with --sheet")
    return found[0]


def sheet_lines(sheet: Any, source: Source) -> Iterator[Line]:
    from openpyxl.utils.escape import unescape

    computed = enumerate(computed_rows(sheet.title, source), 1)  # Read only as far as the last formula.
    width = 0
    for number, row in enumerate(sheet.iter_rows(), 1):
        values = [cell.value for cell in row]
        if any(cell.data_type == "f" for cell in row):
            results = next(cells for at, cells in computed if at == number)
            # A message such as "=)" that a script wrote was never computed, and stays as typed.
            values = [
                typed if result.value is None and result.data_type == "n" else result.value
                for typed, result in zip(values, results, strict=True)
            ]
        while values and is_blank(values[-1]):  # Formatting alone makes a cell exist.
            values.pop()
        width = max(width, len(values))
        cells = [unescape(value) if isinstance(value, str) else as_json(value) for value in values]
        yield f"{source.name}, sheet {sheet.title!r}, row {number}", cells + [None] * (width - len(cells))


def computed_rows(title: str, source: Source) -> Iterator[Any]:
    from openpyxl import load_workbook

    with source.path.open("rb") as file, closing(load_workbook(file, read_only=True, data_only=True)) as book:
        book[title].reset_dimensions()
        yield from book[title].iter_rows()

"""Rows as an Excel workbook, in which text stays text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from io import BytesIO
from typing import Any, BinaryIO

import pyarrow as pa
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.utility import xl_range_abs
from xlsxwriter.worksheet import Worksheet

from ..core.drafts import scratch_folder
from ..core.errors import InputError
from .cells import texts, to_json, values

MAX_ROWS, MAX_COLUMNS, MAX_CELL_CHARACTERS = 1_048_575, 16_384, 32_767  # The header takes one more row.
MAX_EXACT_INTEGER = 10**15 - 1
WIDE_COLUMNS = {"text", "turned_text"}
CHOICES_SHEET = "choices"
# A person who fills in a column must see all of a long text, and Excel must not make a date of their "1-2".
WRAPPED, TYPED_AS_TEXT = {"text_wrap": True}, {"num_format": "@", "bg_color": "#FFF9E5"}

Choices = Mapping[str, Sequence[str]]


def write_workbook(sheets: Mapping[str, pa.Table], file: BinaryIO, choices: Choices | None = None) -> None:
    """The tables must be `within_limits`. `choices` has each column to be filled in, with its drop-down list."""
    packed = BytesIO()  # Left half-written on a full disk, a zip file prints a traceback as it is collected.
    with scratch_folder() as folder:
        book = Workbook(packed, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        for name, table in sheets.items():
            _fill(book, book.add_worksheet(name), table, choices or {})
        if choices:
            _hide_lists(book.add_worksheet(CHOICES_SHEET), choices)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
    file.write(packed.getbuffer())


def within_limits(tables: Iterable[pa.Table], place: object) -> Iterator[pa.Table]:
    """Pass on a sheet's rows, and refuse what Excel would cut off."""

    def refuse(what: str, limit: int) -> InputError:
        return InputError(f"{place}: {what} than Excel's limit of {limit:,}; write .csv or .parquet instead")

    rows = 0
    for table in tables:
        if (rows := rows + len(table)) > MAX_ROWS:
            raise refuse("more rows", MAX_ROWS)
        if table.num_columns > MAX_COLUMNS:
            raise refuse("more columns", MAX_COLUMNS)
        for name, column in zip(table.column_names, table.columns, strict=True):
            for row, text in enumerate([] if pa.types.is_primitive(column.type) else texts(column)):
                if text and len(text.encode("utf-16-le")) > 2 * MAX_CELL_CHARACTERS:  # Excel counts an emoji twice.
                    owner = f"{table.column_names[0]} {table[0][row].as_py()!r:.80}"
                    raise refuse(f"a cell of {name!r} in {owner} has more characters", MAX_CELL_CHARACTERS)
        yield table


def _fill(book: Workbook, sheet: Worksheet, table: pa.Table, choices: Choices) -> None:
    formats = {pa.types.is_timestamp: "yyyy-mm-dd hh:mm:ss", pa.types.is_date: "yyyy-mm-dd"}
    for number, field in enumerate(table.schema):
        style: dict[str, Any]
        style = next(({"num_format": code} for applies, code in formats.items() if applies(field.type)), {})
        width = 70 if field.name in WIDE_COLUMNS else 20 if style else min(max(len(field.name) + 4, 12), 30)
        if field.name in choices:
            style, width = TYPED_AS_TEXT, 20
        elif choices and field.name in WIDE_COLUMNS:
            style = WRAPPED
        sheet.set_column(number, number, width, book.add_format(style))
        _write_cell(sheet, 0, number, field.name)
    sheet.set_row(0, None, book.add_format({"bold": True}))
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, len(table), table.num_columns - 1)
    for row, (name, labels) in enumerate(choices.items()):
        if labels:
            column, source = table.column_names.index(name), xl_range_abs(row, 0, row, len(labels) - 1)
            offer = {"validate": "list", "source": f"={CHOICES_SHEET}!{source}", "show_error": False}
            sheet.data_validation(1, column, len(table), column, offer)
    rows = (cells for batch in table.to_batches(10_000) for cells in zip(*map(_cells, batch.columns), strict=True))
    for row, cells in enumerate(rows, 1):
        for column, cell in enumerate(cells):
            _write_cell(sheet, row, column, cell)


def _hide_lists(sheet: Worksheet, choices: Choices) -> None:
    """A row a list. Written in the cell's rule itself, a list could have no comma and only 255 characters."""
    sheet.hide()
    for row, labels in enumerate(choices.values()):
        for column, label in enumerate(labels):
            _write_cell(sheet, row, column, label)


def _cells(column: pa.Array) -> list[Any]:
    """Excel's dates have no zone, so those that have one stay text."""
    is_date = pa.types.is_date(column.type) or (pa.types.is_timestamp(column.type) and column.type.tz is None)
    return column.to_pylist() if is_date else values(column)


def _write_cell(sheet: Worksheet, row: int, column: int, cell: Any) -> None:
    if isinstance(cell, list | dict) or (isinstance(cell, int) and abs(cell) > MAX_EXACT_INTEGER):
        cell = to_json(cell)
    if not isinstance(cell, str):
        sheet.write(row, column, cell)
    elif cell.startswith("<r>") and cell.endswith("</r>"):  # XlsxWriter would copy it into the file as XML.
        sheet.write_rich_string(row, column, cell[0], cell[1], cell[2:])
    else:
        sheet.write_string(row, column, cell)

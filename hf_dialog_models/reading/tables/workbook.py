"""Excel workbooks, read by calamine. It fills a grid up to the farthest cell, so each sheet is surveyed first."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, time
from functools import lru_cache
from posixpath import join
from string import digits
from typing import IO, Any
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from ...core.errors import InputError
from ..archives import DAMAGE
from ..blocks import Block
from ..cells import as_json, is_blank
from ..source import Source
from .grid import Line, read_grid
from .header import find_header, width

MAX_ROWS = 1_048_576  # Excel's own limit.
EXACT_DIGITS = 15
CELL_BYTES = 8  # What each cell of the grid counts as, towards the unpacked size.


def read_workbook(source: Source) -> Iterator[Block]:
    try:
        with CalamineWorkbook.from_filelike(source.bytes()) as book:
            title = choose_sheet(book, source)
            source.unit = f"sheet {title!r}, row"
            yield from read_grid(sheet_lines(book, title, source), source)
    except InputError:
        raise
    except (*DAMAGE, CalamineError, expat.ExpatError, SyntaxError, LookupError, ValueError):
        raise InputError(f"{source.name}: not a readable .xlsx workbook; save it again with no password") from None


def choose_sheet(book: CalamineWorkbook, source: Source) -> str:
    def has_table(title: str) -> bool:
        return bool(find_header((cells for _, cells in sheet_lines(book, title, source)), source.options).fields)

    sheets = {sheet.name: sheet.visible for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet}
    if (wanted := source.options.sheet) is None:
        visible = [title for title, state in sheets.items() if state == SheetVisibleEnum.Visible]
        found = visible if len(visible) == 1 else list(filter(has_table, visible)) or visible[:1]
    else:
        found = [title for title in sheets if title.casefold() == wanted.casefold()]
    if len(found) != 1:
        raise InputError(
            f"{source.name}: choose one of the sheets {', '.join(map(repr, found or sheets))} with --sheet"
        )
    return found[0]


def sheet_lines(book: CalamineWorkbook, title: str, source: Source) -> Iterator[Line]:
    with ZipFile(source.bytes()) as archive, archive.open(part_of(title, archive)) as xml:
        survey = Survey(xml)
    if survey.rows > MAX_ROWS:
        raise InputError(f"{source.name}: sheet {title!r} has a row past Excel's limit of {MAX_ROWS:,}")
    source.allowance.spend(CELL_BYTES * survey.rows * survey.columns)
    sheet, merges = book.get_sheet_by_name(title, load_merged_cells=True), defaultdict(list)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges:
        merges[top + 1].append((column, bottom + 1))
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
    rows += [[] for _ in range(survey.rows - len(rows))]
    merged: dict[int, tuple[int, Any]] = {}  # By column: the last row, and the value.
    widest = 0
    for number, row in enumerate(rows, 1):
        cells = [cell if type(cell) is str else plain(cell) for cell in row] + [None] * (survey.columns - len(row))
        for column, typed in survey.as_typed.get(number, {}).items():
            cells[column - 1] = typed
        del cells[(widest := max(widest, width(cells))) :]
        # Only the top cell of a merged range holds its value. A row with nothing of its own stays blank.
        merged = {column: held for column, held in merged.items() if held[0] >= number}
        for column, (_, value) in merged.items() if merged and not all(map(is_blank, cells)) else ():
            cells[column] = value
        merged |= {column: (last, cells[column]) for column, last in merges.get(number, ()) if column < widest}
        yield number, cells


def plain(cell: Any) -> Any:
    """calamine makes every number a float, and a date of a time at midnight."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 10**EXACT_DIGITS:
        return int(cell)
    if type(cell) is date:
        return datetime.combine(cell, time()).isoformat()
    return cell.value if isinstance(cell, CellError) else as_json(cell)


def part_of(title: str, archive: ZipFile) -> str:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    (sheet,) = (sheet for sheet in sheets if sheet.get("name") == title)
    (key,) = (value for name, value in sheet.items() if name.rpartition("}")[2] == "id")
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    (target,) = (link.attrib["Target"] for link in links if link.get("Id") == key)
    return join("/xl", target).removeprefix("/")


class Survey:
    """How far a sheet's values reach, and those that calamine would lose.

    Scripts write both kinds: a message such as "=)", which is a formula with no result, and an id too long for a float.
    """

    def __init__(self, xml: IO[bytes]) -> None:
        self.rows = self.columns = 0
        self.as_typed: defaultdict[int, dict[int, Any]] = defaultdict(dict)  # By row and column, from 1.
        self._row, self._column, self._kind = 0, 0, "n"
        self._parser = expat.ParserCreate()
        self._parser.buffer_text, self._parser.StartElementHandler = True, self._start
        self._parser.ParseFile(xml)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        tag, on_text = tag.rpartition(":")[2], None
        if tag == "c":
            self._kind = attributes.get("t", "n")
            if reference := attributes.get("r"):
                letters = reference.rstrip(digits)
                self._row, self._column = int(reference[len(letters) :]), column_number(letters)
            else:
                self._column += 1
        elif tag in ("v", "is", "f"):
            self.rows, self.columns = max(self.rows, self._row), max(self.columns, self._column)
            if self._kind == "n":
                on_text = self._formula if tag == "f" else self._number
        elif tag == "row":
            self._row, self._column = int(attributes.get("r", self._row + 1)), 0
        self._parser.CharacterDataHandler = on_text

    def _formula(self, text: str) -> None:
        if text.strip():
            self.as_typed[self._row][self._column] = f"={text}"

    def _number(self, text: str) -> None:
        if len(text := text.strip()) > EXACT_DIGITS and text.removeprefix("-").isdecimal():
            self.as_typed[self._row][self._column] = int(text)
        elif text and self._row in self.as_typed:  # A formula's result.
            self.as_typed[self._row].pop(self._column, None)


@lru_cache(maxsize=1024)
def column_number(letters: str) -> int:
    if not (letters.isascii() and letters.isalpha() and len(letters) <= 3):
        raise ValueError(letters)
    return sum((ord(letter) - ord("@")) * 26**power for power, letter in enumerate(reversed(letters.upper())))

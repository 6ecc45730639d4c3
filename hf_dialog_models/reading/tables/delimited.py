"""CSV and TSV. Python's reader, unlike Arrow's and DuckDB's, knows the line of each row and takes rows of any width."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from typing import Any

from ...core.errors import InputError
from ..blocks import Block
from ..source import Source
from ..transcripts.named import SPEAKER_LINE
from .grid import Line, read_grid
from .header import Header, find_header, width

SEPARATORS = ",;\t|"
PROSE_MARK = re.compile(r",[ \n]|,$|\d,\d\d\d?\b(?![,:/-])")


class UnsplittableError(InputError):
    """The lines do not follow the rules for quoting cells."""


def read_delimited(source: Source) -> Iterator[Block]:
    separator, header = find_separator(source)
    # Spaces after separators are layout if the header has them too, and otherwise part of the text.
    padded = width(header.cells) > 1 and all(name.startswith(" ") for name in header.cells[1:] if name)
    # Spreadsheets quote tab-separated cells; scripts and databases leave the quotes as typed.
    quoting = csv.QUOTE_NONE if separator == "\t" and has_stray_quotes(source) else csv.QUOTE_MINIMAL
    return read_grid(split_lines(source, separator, skipinitialspace=padded, quoting=quoting), source)


def find_separator(source: Source) -> tuple[str, Header]:
    """The separator that gives the best header. `csv.Sniffer` is misled by titles and by prose."""
    head, is_tsv = source.head, source.path.suffix.lower() == ".tsv"

    def merit(split: tuple[str, Header]) -> tuple[int, bool, int]:
        separator, header = split
        columns = width(header.cells)
        return header.fields if columns > 1 else 0, is_tsv and separator == "\t", columns

    marks = [mark for mark in SEPARATORS if mark in head or mark == ",\t"[is_tsv]]
    headers = [find_header(csv.reader(io.StringIO(head), delimiter=mark), source.options) for mark in marks]
    return max(zip(marks, headers, strict=True), key=merit)


def is_table(source: Source) -> bool:
    """Speech can list "name, comment" too, so a header further down needs few `Name: text` lines around it."""
    separator, header = find_separator(source)
    if not header.fields or SPEAKER_LINE.match(separator.join(header.cells)):
        return False
    lines = [line for line in source.head.split("\n") if line.strip()]
    spoken = sum(bool(SPEAKER_LINE.match(line)) for line in lines)
    return header.row == 0 or (header.fields > 1 and 2 * spoken < len(lines))


def has_stray_quotes(source: Source) -> bool:
    """Whether the quotes of a tab-separated file are part of its text."""
    try:
        deque(split_lines(source, "\t", is_trial=True), maxlen=0)
    except UnsplittableError:
        return True
    return False


def split_lines(source: Source, separator: str, is_trial: bool = False, **dialect: Any) -> Iterator[Line]:
    reader = csv.reader(source.lines(), strict=True, delimiter=separator, **dialect)
    start = 1
    try:
        for cells in reader:
            if reader.line_num > start and not is_trial and swallows_rows(cells, separator):
                raise source.error(
                    start,
                    "a quote opens a cell whose lines also read as whole rows; "
                    "if it is part of the text, double it and put quotes around that cell",
                )
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        cause = f"a cell is too long or has an unmatched quote ({error})"
        raise UnsplittableError(f"{source.at(start)}: {cause}") from None


def swallows_rows(cells: list[str], separator: str) -> bool:
    """Whether a stray quote may have joined rows. Prose has commas too, so there the lines must also look like rows."""
    rows = [line.split(separator) for line in separator.join(cells).split("\n") if line]
    if len(cells) < 2 or len(rows) < 2 or any(len(row) != len(cells) for row in rows):
        return False
    if separator == "\t":
        return True
    at = next(at for at, cell in enumerate(cells) if "\n" in cell)
    # Within the quotes, a comma of prose has a space or a line break after it, or is a number's.
    return not PROSE_MARK.search(cells[at].replace(separator, ","))

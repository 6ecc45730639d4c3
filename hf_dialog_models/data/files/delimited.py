"""CSV and TSV."""

import csv
import io
from collections.abc import Iterator
from typing import Any

from ...core.errors import InputError
from .grid import Line, read_grid
from .header import Header, find_header, width
from .source import Source
from .turn import Turn

SEPARATORS = ",;\t|"


class UnsplittableError(InputError):
    """The lines do not follow the rules for quoting cells."""


def read_delimited(source: Source) -> Iterator[Turn]:
    separator, header = find_separator(source)
    # Spaces after separators are layout if the header has them too, and otherwise part of the text.
    padded = width(header.cells) > 1 and all(name.startswith(" ") for name in header.cells[1:] if name)
    # Spreadsheets quote tab-separated cells; scripts and databases leave the quotes as typed.
    quoting = csv.QUOTE_NONE if separator == "\t" and has_stray_quotes(source) else csv.QUOTE_MINIMAL
    return read_grid(split_lines(source, delimiter=separator, skipinitialspace=padded, quoting=quoting), source)


def find_separator(source: Source) -> tuple[str, Header]:
    """The separator that gives the best header. `csv.Sniffer` is misled by titles and by prose."""
    head, is_tsv = source.head(), source.path.suffix.lower() == ".tsv"

    def merit(split: tuple[str, Header]) -> tuple[int, bool, int]:
        separator, header = split
        columns = width(header.cells)
        return header.roles if columns > 1 else 0, is_tsv and separator == "\t", columns

    headers = [find_header(csv.reader(io.StringIO(head), delimiter=mark), source.options) for mark in SEPARATORS]
    return max(zip(SEPARATORS, headers, strict=True), key=merit)


def has_stray_quotes(source: Source) -> bool:
    """Whether the quotes of a tab-separated file are part of its text. Refuses one that reads well both ways."""
    doubtful = None
    try:
        for place, cells in split_lines(source, delimiter="\t"):
            lines = [line for line in "\t".join(cells).split("\n") if line]
            if len(lines) > 1 and len(cells) > 1 and all(line.count("\t") == len(cells) - 1 for line in lines):
                doubtful = doubtful or place
    except UnsplittableError:
        return True
    if doubtful:
        raise InputError(
            f"{doubtful}: a quote opens a cell whose lines also read as whole rows; "
            "if it is part of the text, double it and quote that cell, or else save the file as CSV"
        )
    return False


def split_lines(source: Source, **dialect: Any) -> Iterator[Line]:
    reader = csv.reader(source.lines(), strict=True, **dialect)
    start = 1
    try:
        for cells in reader:
            yield source.line(start), cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise UnsplittableError(
            f"{source.line(start)}: a cell is too long or has an unmatched quote ({error})"
        ) from None

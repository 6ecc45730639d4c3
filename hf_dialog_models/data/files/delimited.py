"""CSV and TSV."""

import csv
from collections.abc import Iterator
from typing import Any

from ...errors import InputError
from .grid import HEADER_SEARCH_ROWS, Line, header_score, read_grid
from .source import Source
from .turn import Turn

SEPARATORS = ",;\t|"


def read_delimited(source: Source) -> Iterator[Turn]:
    _, separator, header = find_header(source)
    # Spaces after separators are layout if the header has them too, and otherwise part of the text.
    padded = len(header) > 1 and all(name.startswith(" ") for name in header[1:] if name)
    # Spreadsheets quote tab-separated cells; scripts and databases leave the quotes as typed.
    quoting = csv.QUOTE_NONE if separator == "\t" and has_stray_quotes(source) else csv.QUOTE_MINIMAL
    return read_grid(split_lines(source, delimiter=separator, skipinitialspace=padded, quoting=quoting), source)


def find_header(source: Source) -> tuple[int, str, list[str]]:
    """The score, separator and cells of the likeliest header. `csv.Sniffer` is misled by titles and by prose."""
    lines = [line for line in source.head().split("\n") if line.strip(SEPARATORS + " ")][:HEADER_SEARCH_ROWS]
    splits = [(separator, next(csv.reader([line], delimiter=separator))) for line in lines for separator in SEPARATORS]
    scored = [(header_score(cells, source.options), separator, cells) for separator, cells in splits]
    score, separator, cells = max(scored, key=lambda split: split[0], default=(0, ",", []))
    if score == 0 and splits:  # The error will list the columns, so still split them well.
        separator, cells = max(splits[: len(SEPARATORS)], key=lambda split: len(split[1]))
    if len(cells) == 1 and source.path.suffix.lower() == ".tsv":
        separator = "\t"
    return score, separator, cells


def has_stray_quotes(source: Source) -> bool:
    try:
        for _ in csv.reader(source.lines(), delimiter="\t", strict=True):
            pass
    except csv.Error:
        return True
    return False


def split_lines(source: Source, **dialect: Any) -> Iterator[Line]:
    reader = csv.reader(source.lines(), strict=True, **dialect)
    start = 1
    try:
        for cells in reader:
            yield source.line(start), cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{source.line(start)}: a cell is too long or has an unmatched quote ({error})") from None

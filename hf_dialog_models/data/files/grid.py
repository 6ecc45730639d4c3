"""A sheet of cells to turns: names the cells, and leaves out what people put around a table."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from ...core.errors import InputError
from .cells import is_blank
from .chat import spoken_messages
from .columns import candidates, missing_column
from .header import HEADER_SEARCH_ROWS, count_roles, find_header, width
from .rows import Row, read_rows
from .source import Source
from .turn import Turn

Line = tuple[str, Sequence[Any]]  # Its place, and its cells from left to right.
NAME_AND_QUOTE = "name every column, and put quotes around text that holds a separator or a line break"
TOTAL = re.compile(r"\s*(grand )?totals?:?\s*", re.IGNORECASE)


def read_grid(lines: Iterable[Line], source: Source) -> Iterator[Turn]:
    filled = (line for line in lines if width(line[1]))
    top = list(islice(filled, HEADER_SEARCH_ROWS))
    if not top:
        return
    header = find_header((cells for _, cells in top), source.options)
    if not header.roles:
        raise no_text_column(top, header.row, source)
    source.skipped["rows above the header"] += header.row
    rows = named_rows(header.cells, chain(top[header.row + 1 :], filled), source)
    yield from read_rows(spoken_messages(rows, source), source, top[header.row][0])


def no_text_column(top: list[Line], header_row: int, source: Source) -> InputError:
    place, header = top[header_row]
    error = missing_column("text", [str(cell) for cell in header if not is_blank(cell)], source.options, place)
    for row, (other, cells) in enumerate(top):
        if count_roles(cells, source.options):
            remedy = "delete the rows above it" if row > header_row else NAME_AND_QUOTE
            return InputError(f"{error}, or if the header is at {other.removeprefix(f'{source.name}, ')}, {remedy}")
    return error


def named_rows(header: Sequence[Any], lines: Iterable[Line], source: Source) -> Iterator[Row]:
    names = unique_names(header)
    unnamed = [name for name, cell in zip(names, header, strict=True) if is_blank(cell)]
    text_column = candidates("text", names, source.options)[0]
    for place, cells in lines:
        if len(cells) > len(names) >= width(cells) and not is_cut_text(cells, names.index(text_column)):
            cells = cells[: len(names)]
        if cells == header:  # Exports joined end to end repeat it.
            source.skipped["repeats of the header"] += 1
            continue
        row = dict(zip(names, cells, strict=False))
        if is_blank(row.get(text_column)) and TOTAL.fullmatch(str(next(c for c in cells if not is_blank(c)))):
            source.skipped["totals rows"] += 1
            continue
        if text_column not in row or len(cells) > len(names):
            raise InputError(f"{place}: {len(cells)} cells under a header of {len(names)}; {NAME_AND_QUOTE}")
        for name in unnamed:
            if is_blank(row.get(name)):
                row.pop(name, None)
        yield place, row


def is_cut_text(cells: Sequence[Any], text_at: int) -> bool:
    """An unquoted "Hi, you" or "1,000" also pushes an empty last cell past the header."""
    text, after = str(cells[text_at]), str(cells[text_at + 1] or "")
    return bool(re.match(r" +\S", after) or (text[-1:].isdigit() and re.match(r"\d{3}\b", after)))


def unique_names(header: Sequence[Any]) -> list[str]:
    names, uses = [], Counter[str]()
    for number, cell in enumerate(header, 1):
        name = f"column {number}" if is_blank(cell) else str(cell).strip()
        uses[name] += 1
        names.append(name if uses[name] == 1 else f"{name} ({uses[name]})")
    return names

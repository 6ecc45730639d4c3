"""A sheet of cells to turns: finds the header, and leaves out what people put around a table."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from ...errors import InputError
from .cells import is_blank
from .columns import ROLES, candidates, missing_column
from .options import ReadOptions
from .rows import Row, read_rows
from .source import Source
from .turn import Turn

Line = tuple[str, Sequence[Any]]  # Its place, and its cells from left to right.
HEADER_SEARCH_ROWS = 50
TOTAL = re.compile(r"\s*(grand )?totals?:?\s*", re.IGNORECASE)


def header_score(cells: Sequence[Any], options: ReadOptions) -> int:
    """How many roles these cells name; 0 unless one is the text."""
    names = [cell.strip() for cell in cells if isinstance(cell, str)]
    if not candidates("text", names, options):
        return 0
    return sum(bool(candidates(role, names, options)) for role in ROLES)


def read_grid(lines: Iterable[Line], source: Source) -> Iterator[Turn]:
    filled = (line for line in lines if not all(map(is_blank, line[1])))
    top = list(islice(filled, HEADER_SEARCH_ROWS))
    if not top:
        return
    scores = [header_score(cells, source.options) for _, cells in top]
    if not any(scores):
        place, widest = max(top, key=lambda line: len(line[1]))
        raise missing_column("text", [str(cell) for cell in widest if not is_blank(cell)], source.options, place)
    index = scores.index(max(scores))
    source.skipped["rows above the header"] += index
    place, header = top[index]
    yield from read_rows(named_rows(header, chain(top[index + 1 :], filled), source), source.options, place)


def named_rows(header: Sequence[Any], lines: Iterable[Line], source: Source) -> Iterator[Row]:
    names = unique_names(header)
    unnamed = [name for name, cell in zip(names, header, strict=True) if is_blank(cell)]
    text_column = candidates("text", names, source.options)[0]
    for place, cells in lines:
        if cells == header:  # Exports joined end to end repeat it.
            source.skipped["repeats of the header"] += 1
            continue
        row = dict(zip(names, cells, strict=False))
        if is_blank(row.get(text_column)) and TOTAL.fullmatch(str(next(c for c in cells if not is_blank(c)))):
            source.skipped["totals rows"] += 1
            continue
        if text_column not in row or len(cells) > len(names):
            raise InputError(
                f"{place}: {len(cells)} cells under a header of {len(names)}; "
                "name every column, and put quotes around text that holds a separator or a line break"
            )
        for name in unnamed:
            if is_blank(row.get(name)):
                row.pop(name, None)
        yield place, row


def unique_names(header: Sequence[Any]) -> list[str]:
    names, uses = [], Counter[str]()
    for number, cell in enumerate(header, 1):
        name = f"column {number}" if is_blank(cell) else str(cell).strip()
        uses[name] += 1
        names.append(name if uses[name] == 1 else f"{name} ({uses[name]})")
    return names

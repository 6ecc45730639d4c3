"""A sheet of cells to blocks: names the cells, and leaves out what people put around a table."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from ...core.errors import InputError
from ..blocks import BLOCK_CHARACTERS, BLOCK_ROWS, Block
from ..cells import as_number, is_blank
from ..names import candidates, exchange, missing_column
from ..source import Source
from .header import HEADER_SEARCH_ROWS, count_fields, find_header, width
from .records import read_blocks

Line = tuple[int, list[Any]]  # Its number, and its cells from left to right.
NAME_AND_QUOTE = "name every column, and put quotes around text that holds a separator or a line break"
TOTALS = {
    spell(f"{word}{end}")
    for word in ("total", "totals", "grand total", "grand totals")
    for end in ("", ":")
    for spell in (str.lower, str.capitalize, str.title, str.upper)
}
BLOCK_CELLS = 100_000
MOST_MISSING_CELLS = 200  # Short rows are filled up, which must not cost far more than reading them.


def read_grid(lines: Iterator[Line], source: Source) -> Iterator[Block]:
    top = list(islice((line for line in lines if width(line[1])), HEADER_SEARCH_ROWS))
    if not top:
        return iter(())
    header = find_header((cells for _, cells in top), source.options)
    if not header.fields:
        raise no_text_column(top, header.row, source)
    source.counts["skipped rows above the header"] += header.row
    body = Body(header.cells, source)
    return read_blocks(body.blocks(chain(top[header.row + 1 :], lines)), source, top[header.row][0])


def no_text_column(top: list[Line], header_row: int, source: Source) -> InputError:
    place, header = top[header_row]
    names = [str(cell) for cell in header if not is_blank(cell)]
    error = missing_column("text", names, source.options, source.at(place))
    for row, (other, cells) in enumerate(top):
        if count_fields(cells, source.options):
            remedy = "delete the rows above it" if row > header_row else NAME_AND_QUOTE
            return InputError(f"{error}, or if the header is at {source.unit} {other}, {remedy}")
    return error


class Body:
    """The rows under a header."""

    def __init__(self, header: Sequence[Any], source: Source) -> None:
        self.header, self.source, self.names = header, source, unique_names(header)
        found = candidates(tuple(self.names), source.options)
        self.text_at = self.names.index((exchange(tuple(self.names), source.options) or found["text"])[0])
        self.fields = {name for names in found.values() for name in names} - {self.names[self.text_at]}
        self.unnamed = {name for name, cell in zip(self.names, header, strict=True) if is_blank(cell)}

    def blocks(self, lines: Iterable[Line]) -> Iterator[Block]:
        count, text_at, doubtful = len(self.names), self.text_at, {self.header[self.text_at], *TOTALS}
        # Each row takes at least this much of a block, so that short and wide rows fill one too.
        least = max(BLOCK_CHARACTERS // BLOCK_ROWS, BLOCK_CHARACTERS * count // BLOCK_CELLS)
        places, cells_in_turn, room = [], [], BLOCK_CHARACTERS
        for place, cells in lines:
            text = cells[text_at] if len(cells) == count else None
            size = len(text.strip()) if type(text) is str and text not in doubtful else 0
            if size or (cells := self._mended(place, cells)):
                places.append(place)
                cells_in_turn += cells
                if (room := room - least - size) <= 0:
                    yield self._block(places, cells_in_turn)
                    places, cells_in_turn, room = [], [], BLOCK_CHARACTERS
        yield self._block(places, cells_in_turn)

    def _block(self, places: list[int], cells: list[Any]) -> Block:
        columns = {name: cells[at :: len(self.names)] for at, name in enumerate(self.names)}
        empty = {name for name in self.unnamed if all(map(is_blank, columns[name]))}
        return Block(places, {name: values for name, values in columns.items() if name not in empty})

    def _mended(self, place: int, cells: list[Any]) -> list[Any]:
        """A row of the header's width, or no cells if it is no turn."""
        count = len(self.names)
        if not width(cells):
            return []
        if len(cells) > count >= width(cells) and not is_cut_text(cells, self.text_at):
            cells = cells[:count]
        if cells == self.header:  # Exports joined end to end repeat it.
            self.source.counts["skipped repeats of the header"] += 1
            return []
        if self._is_total(cells):
            self.source.counts["skipped totals rows"] += 1
            return []
        if not max(self.text_at, count - MOST_MISSING_CELLS) < len(cells) <= count:
            raise self.source.error(place, f"{len(cells)} cells under a header of {count}; {NAME_AND_QUOTE}")
        return cells + [None] * (count - len(cells))

    def _is_total(self, cells: list[Any]) -> bool:
        """The word is a message only in the text column, and there not if all that the row has beside it is sums."""
        filled = {name: cell for name, cell in zip(self.names, cells, strict=False) if not is_blank(cell)}
        first, *others = filled or [""]
        if str(filled.get(first)).strip() not in TOTALS:
            return False
        if first != (text := self.names[self.text_at]):
            return text not in filled
        return bool(others) and all(name not in self.fields and as_number(filled[name]) is not None for name in others)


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

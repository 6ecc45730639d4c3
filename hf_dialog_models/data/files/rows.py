"""Rows of named cells to turns."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from ...core.errors import InputError
from ...core.labels import normalize_label
from .cells import as_name, as_number, as_text, is_blank
from .columns import FALLBACK_NAMES, ROLES, find_column, missing_column, name_key, require_named_columns
from .options import ReadOptions
from .source import Source
from .turn import Turn

Row = tuple[str, dict[str, Any]]  # Its place, and its cells by column name.
SAMPLE_ROWS = 1_000


class Layout:
    """The role of each of these columns. `sample` settles the names that only their values can explain."""

    def __init__(self, names: Collection[str], sample: list[Row], options: ReadOptions, place: str) -> None:
        columns = {role: find_column(role, names, options, place) for role in ROLES}
        if columns["text"] is None:
            raise missing_column("text", names, options, place)
        number = columns["turn"]
        may_be_code = number and not options.turn_column and name_key(number) in FALLBACK_NAMES["turn"]
        if may_be_code and any(as_number(cells.get(number or "")) is None for _, cells in sample):
            columns["turn"] = None
        self.columns = {role: name for role, name in columns.items() if name is not None}
        used = {columns["conversation"], columns["speaker"], columns["text"]}
        self.extras = {
            name: "addressee" if name_key(name) == "addressee" else name for name in names if name not in used
        }

    def turn(self, place: str, cells: dict[str, Any]) -> Turn:
        values = {role: cells.get(name) for role, name in self.columns.items()}
        extras = {kept: cells[name] for name, kept in self.extras.items() if name in cells}
        turn = Turn(place, as_name(values.get("speaker"), place), as_text(values["text"], place), extras)
        turn.act = normalize_label(as_text(values.get("act"), place))
        turn.emotion = normalize_label(as_text(values.get("emotion"), place))
        if "conversation" in values:
            turn.conversation = as_name(values["conversation"], place)
            if turn.conversation is None:
                raise self._bad_cell(place, "conversation", "is empty")
        if "turn" in values:
            turn.number = as_number(values["turn"])
            if turn.number is None:
                raise self._bad_cell(place, "turn", f"holds {values['turn']!r:.40}, not a number")
        return turn

    def _bad_cell(self, place: str, role: str, fault: str) -> InputError:
        return InputError(
            f"{place}: the {role} column {self.columns[role]!r} {fault}; fix it, or ignore it with --{role}-column ''"
        )


def read_rows(rows: Iterable[Row], source: Source, place: str) -> Iterator[Turn]:
    """A turn a row. Rows of JSON may bring new columns at any point."""
    rows, options = iter(rows), source.options
    sample = list(islice(rows, SAMPLE_ROWS))
    if not sample:
        return
    names = column_names(sample)
    require_named_columns(names, options, place)
    if options.conversation_column is None and not find_column("conversation", names, options, place):
        options = replace(options, conversation_column=repeating_id(names, sample))
    layout = Layout(names, sample, options, place)
    for row_place, cells in chain(sample, rows):
        if not cells.keys() <= names.keys():
            names |= dict.fromkeys(cells)
            layout = Layout(names, sample, options, row_place)
        yield layout.turn(row_place, cells)
    source.columns.add(layout.columns, names)


def column_names(rows: Iterable[Row]) -> dict[str, None]:
    return dict.fromkeys(name for _, cells in rows for name in cells)


def repeating_id(names: Iterable[str], sample: list[Row]) -> str | None:
    """A bare "id" numbers either rows or conversations. Most rows share the latter; a copy of a row does not count."""
    for name in names:
        if name_key(name) == "id":
            distinct = {str(cells): str(cells[name]) for _, cells in sample if not is_blank(cells.get(name))}
            sharing = sum(count for count in Counter(distinct.values()).values() if count > 1)
            return name if 2 * sharing > len(distinct) else None
    return None

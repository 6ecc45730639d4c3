"""A format's blocks to Arrow, with each cell checked and each name and label spelt one way."""

from collections.abc import Callable, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ..core.labels import normalize_label
from ..core.turns import AGENT, CUSTOMER, INPUT_PREFIX, LABEL_PREFIX, MAX_TURN_CHARACTERS
from .blocks import Block
from .cells import CellError, as_name, as_number, map_distinct, texts, typed
from .roles import role_of_mark, role_of_name
from .source import Source
from .threads import link
from .times import read_times

TOO_LONG = f"the turn is over the limit of {MAX_TURN_CHARACTERS:,} characters"
TEXT = pa.string()


class Drafter:
    """Remembers how each speaker was first spelt, in the whole input."""

    def __init__(self, agents: Sequence[str]) -> None:
        self.agents = {str(as_name(name)).casefold(): name for name in agents}
        self.spellings: dict[str, str] = {}

    def draft(self, block: Block, source: Source) -> pa.Table:
        def read(name: str, convert: Callable[[Sequence[Any]], pa.Array] = texts) -> pa.Array:
            return checked(block, name, convert, source)

        def refuse(faults: pa.Array, field: str, fault: str) -> None:
            if (row := pc.index(faults, True).as_py()) >= 0:
                column = f"the {field} column {', '.join(source.chosen.get(field, [field]))!r}"
                cause = f"{column} {fault.format(block.columns[field][row])}"
                raise source.error(block.places[row], f"{cause}; fix it, or ignore it with --{field}-column ''")

        text = read("text").fill_null("")
        if (row := pc.index(pc.greater(pc.utf8_length(text), MAX_TURN_CHARACTERS), True).as_py()) >= 0:
            raise source.error(block.places[row], TOO_LONG)
        is_blank = pc.or_(pc.utf8_is_space(text), pc.equal(text, ""))
        speaker = map_distinct(read("speaker"), self._spelling, TEXT)
        columns = {
            "place": pa.array(block.places).cast(TEXT),
            "text": pc.if_else(is_blank, "", text),
            "speaker": speaker,
        }
        columns["role"] = self._roles(speaker, read("role", scalars))
        for name in block.columns:
            if name.startswith(INPUT_PREFIX):
                columns[name] = read(name, typed)
            elif name.startswith(LABEL_PREFIX):
                columns[name] = pc.if_else(is_blank, None, map_distinct(read(name), normalize_label, TEXT))
            elif name in ("addressee", "conversation"):
                columns[name] = read(name)
            elif name in ("id", "parent"):
                columns[name] = map_distinct(read(name), link, TEXT)
            elif name in ("opens", "part"):
                columns[name] = pa.array(block.columns[name], pa.int64())
            elif name == "turn":
                columns["number"] = map_distinct(read(name), as_number, pa.float64())
                refuse(pc.is_null(columns["number"]), name, "holds {!r:.40}, not a number")
            elif name == "time":
                columns |= times(read(name, scalars), source)
        if "conversation" in columns:
            refuse(
                pc.equal(pc.utf8_trim_whitespace(columns["conversation"]), "").fill_null(True),
                "conversation",
                "is empty",
            )
        return pa.table(columns)

    def _spelling(self, written: str) -> str | None:
        name = as_name(written)
        return name and self.spellings.setdefault(name.casefold(), name)

    def _roles(self, speakers: pa.Array, marks: pa.Array) -> pa.Array:
        def role(name: str) -> str | None:
            return role_of_name(name) or (CUSTOMER if self.agents else None)

        named = map_distinct(speakers, lambda name: AGENT if name.casefold() in self.agents else None, TEXT)
        marked = map_distinct(marks, role_of_mark, TEXT)
        return pc.coalesce(named, marked, map_distinct(speakers, role, TEXT))


def scalars(values: Sequence[Any]) -> pa.Array:
    """As text. A list or an object is no time and no role, which is no reason to refuse the file."""
    try:
        return texts(values)
    except CellError:
        return texts([None if isinstance(value, list | tuple | dict) else value for value in values])


def times(text: pa.Array, source: Source) -> dict[str, pa.Array]:
    """Both readings of each time, where one stands in for the other. `source` learns which alone was possible."""
    day_first, month_first = read_times(text, source.options.date_order)
    for order, own, other in (("dmy", day_first, month_first), ("mdy", month_first, day_first)):
        if pc.any(pc.and_(pc.is_valid(own), pc.is_null(other))).as_py():
            source.date_orders.add(order)
    dmy, mdy = pc.coalesce(day_first, month_first), pc.coalesce(month_first, day_first)
    if (row := pc.index(pc.not_equal(dmy, mdy), True).as_py()) >= 0:
        source.doubtful_date = source.doubtful_date or text[row].as_py()
    unread = pc.and_(pc.is_null(dmy), pc.match_substring_regex(text, r"\d[^\d.]+\d"))
    source.counts["times not understood"] += pc.sum(unread).as_py() or 0
    return {"dmy": dmy, "mdy": mdy}


def checked(block: Block, name: str, convert: Callable[[Sequence[Any]], pa.Array], source: Source) -> pa.Array:
    """A converted column. Only if that fails are the cells tried one by one, to name the place."""
    values = block.column(name)
    try:
        name.encode()
        return convert(values)
    except (CellError, UnicodeEncodeError, RecursionError):
        for place, value in zip(block.places, values, strict=True):
            try:
                name.encode()
                convert([value])
            except UnicodeEncodeError as error:
                raise source.error(place, f"{error.object[error.start]!r} is half of a character; delete it") from None
            except (CellError, RecursionError) as error:
                raise source.error(place, error) from None
        raise

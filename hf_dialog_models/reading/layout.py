"""Which of a table's columns holds each field of a turn."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from ..core.errors import InputError
from ..core.turns import input_column
from .blocks import Block, Place
from .cells import as_number, as_pair, is_blank
from .messages import SILENT_ROLES, spoken_block
from .names import (
    ENDS,
    SIDES,
    VAGUE_ROLES,
    VAGUE_SPEAKERS,
    candidates,
    exchange,
    flag,
    is_usual,
    key_parts,
    missing_column,
    name_key,
    spelt_like,
    title,
)
from .options import ReadOptions
from .roles import FLAGS, mark_of_flag, role_of_mark
from .source import Source
from .threads import link

SAMPLE_ROWS = 1_000
FIRST_WILL_DO = ("role", "time", "addressee", "parent")  # Where two columns could be any other field, the user chooses.
ADDRESS = re.compile(r"(\w+:)?\+?[\d ().-]{4,30}|[^@\s]+@\S+")


class Layout:
    """`sample` settles what only the values can tell. `is_table` is false for the turns of one dialogue."""

    def __init__(self, sample: Block, options: ReadOptions, place: str, is_table: bool = False) -> None:
        self.sample, self.options = sample, options
        found = self.found = dict(candidates(tuple(sample.columns), options))
        pair = exchange(tuple(sample.columns), options)
        has_sides = tuple(map(name_key, pair)) in SIDES
        self.sides = ("customer", "agent") if has_sides else ("user", "assistant")
        is_other = (
            all(map(self._holds_names, pair)) if has_sides else pair and found["text"] and self._is_numeric(pair[1])
        )
        self.exchange = [] if is_other else pair
        self.ends: list[str] = []
        found["text"] = self.exchange or self._texts()
        if not found["text"]:
            raise missing_column("text", sample.columns, options, place)
        found["turn"] = [name for name in found["turn"] if self._is_certain(name, "turn") or self._is_numeric(name)]
        may_guess = not (self.exchange or found["speaker"]) and options.speaker_column is None
        if may_guess and not found["role"] and options.role_column is None:
            found["role"] = list(filter(self._holds_roles, self._vague(VAGUE_ROLES)))
        self.speaking_role = self._role_that_speaks()
        found["speaker"] = [] if self.exchange else self._speakers()
        if may_guess and not found["speaker"]:
            found["speaker"] = self._vague(VAGUE_SPEAKERS)[:1]
        for field, names in found.items():
            if len(names) > 1 and field not in (*FIRST_WILL_DO, "id") and names is not self.exchange:
                choices = " or ".join(repr(name) for name in sample.columns if name in names)
                cause = f"the {title(field)} column could be {choices}; choose with {flag(field, options)}"
                raise InputError(f"{place}: {cause}")
        found |= {field: found[field][:1] for field in ("role", "addressee")} | {"time": self._times()}
        ids, parents = found.pop("id"), found.pop("parent")
        if is_table and not found["conversation"]:
            found["conversation"] = key_parts(sample.columns, options)
            if not found["conversation"] and options.conversation_column is None:
                found |= self._threads(ids, parents) or {"conversation": self._repeating_id(ids)}
                if not found["conversation"] and "parent" not in found:
                    found["conversation"] = self.ends = self._ends()
        self.is_row_a_dialogue = is_table and bool(self.exchange) and not found["conversation"]
        self.fields = {field: names for field, names in found.items() if names}
        # A column such as `inbound` says more than the names made from it, and so do the parts of a key.
        speakers = [name for name in found["speaker"] if name not in found["role"] or name_key(name) == "role"]
        self.used = {*found["text"], *speakers, *(found["conversation"] if len(found["conversation"]) == 1 else ())}

    def apply(self, block: Block) -> Block:
        """The block under the names of a turn's fields. All but the text, speaker and conversation is carried too."""
        columns = {field: self._values(block, field) for field in self.fields}
        for name, values in block.columns.items():
            if name not in self.used:
                columns[input_column("addressee" if name in self.found["addressee"] else name)] = values
        return self._unpaired(block, columns) if self.exchange else Block(block.places, columns)

    def note(self, source: Source) -> None:
        for field, names in (self.fields | ({"speaker": [" and ".join(self.sides)]} if self.exchange else {})).items():
            source.chosen.setdefault(field, {}).update(dict.fromkeys(names))

    def _values(self, block: Block, field: str) -> Sequence[Any]:
        names = self.fields[field]
        values = self._marks(block, names[0])
        if field == "conversation" and self.ends:
            return list(map(as_pair, *(map(person, block.column(name)) for name in names)))
        if len(names) > 1 and field in ("conversation", "time"):
            joint = "-" if field == "conversation" else " "
            parts = zip(*map(block.column, names), strict=True)
            return [None if all(map(is_blank, cells)) else joint.join(map(str, cells)) for cells in parts]
        if field == "speaker" and dict in map(type, values):
            values = [person(value) for value in values]
        if field == "speaker" and (role := self.speaking_role) and role != names[0]:
            return [mark if is_blank(name) else name for name, mark in zip(values, block.column(role), strict=True)]
        return values

    def _unpaired(self, block: Block, columns: dict[str, Sequence[Any]]) -> Block:
        """Two turns from each row. Labels belong to the user's."""
        rows = len(block.places)
        if self.is_row_a_dialogue:
            columns["conversation"] = block.places
        asked: dict[str, Sequence[Any]] = {**columns, "speaker": [self.sides[0]] * rows, "part": [0] * rows}
        answered = asked | {name: [None] * rows for name in columns if name != title(name)}
        answered |= {"speaker": [self.sides[1]] * rows, "part": [1] * rows, "text": block.column(self.exchange[1])}
        both: dict[str, Sequence[Any]] = {
            name: [*chain.from_iterable(zip(asked[name], answered[name], strict=True))] for name in asked
        }
        return Block([place for place in block.places for _ in range(2)], both)

    def _head(self, name: str) -> Sequence[Any]:
        return self.sample.columns[name][:SAMPLE_ROWS]

    def _is_certain(self, name: str, field: str) -> bool:
        return bool(self.options.columns[field]) or is_usual(name, field)

    def _is_numeric(self, name: str) -> bool:
        return all(as_number(value) is not None for value in self._head(name))

    def _texts(self) -> list[str]:
        """Of several, not one that only numbers the turns, and not a copy."""
        names = self.found["text"]
        if len(names) > 1:
            names = [name for name in names if not self._is_numeric(name)] or names
        return names[:1] if all(self._head(name) == self._head(names[0]) for name in names[1:]) else names

    def _role_that_speaks(self) -> str | None:
        """A column called "role" may name speakers. So may another that tells the role, where nothing else does."""
        if self.options.speaker_column is not None:
            return None
        if called := spelt_like("role", self.sample.columns):
            return called[0]
        return None if self.found["speaker"] else next(filter(self._holds_roles, self.found["role"][:1]), None)

    def _vague(self, keys: set[str]) -> list[str]:
        named = [name for name in self.sample.columns if name_key(name) in keys]
        return [name for name in named if self._takes_turns(name)]

    def _holds_roles(self, name: str) -> bool:
        marks = {str(mark).lower() for mark in self._marks(self.sample, name)} - SILENT_ROLES
        return bool(marks) and all(map(role_of_mark, marks))

    def _holds_names(self, name: str) -> bool:
        """Whether most cells are names or ids, such as "Ana Lee" and "u17", and not sentences."""
        cells = [cell for cell in self._head(name) if not is_blank(cell)]
        texts = [cell.strip() for cell in cells if isinstance(cell, str)]
        spoken = sum(text[-1] in "!?.。！？" or (" " in text and not text.istitle()) for text in texts)
        return 2 * spoken < len(cells)

    def _takes_turns(self, name: str) -> bool:
        """Whether it is always filled in, and changes within a conversation. A customer's id on each row does not."""
        people = self._head(name)
        chats = [str(cells) for _, *cells in zip(people, *map(self._head, self.found["conversation"]), strict=True)]
        return not any(map(is_blank, people)) and len({*zip(chats, map(str, people), strict=True)}) > len({*chats})

    def _marks(self, block: Block, name: str) -> Sequence[Any]:
        values = block.column(name)
        return [mark_of_flag(name, value) for value in values] if name_key(name) in FLAGS else values

    def _speakers(self) -> list[str]:
        """Without a plain speaker column the role speaks, unless `name` tells apart people who share a role."""
        names, role = self.found["speaker"], self.speaking_role
        if not role or any(is_usual(name, "speaker") for name in names):
            return names
        for name in spelt_like("name", names):
            pairs = zip(self._head(name), self._head(role), strict=True)
            people = {(str(who), str(mark)) for who, mark in pairs if not is_blank(who)}
            if people and len(people) == len(dict(people)):
                return [name]
        return [role]

    def _times(self) -> list[str]:
        names = self.found["time"]
        keys = [name_key(name) for name in names]
        if keys[:2] == ["date", "time"] and all(len(str(value)) < 14 for value in self._head(names[1])):
            return names[:2]
        if len(names) > 1:  # A ticket's time repeats on each of its rows; a message's does not.
            return [max(names, key=lambda name: len(set(map(str, self._head(name)))))]
        return names

    def _threads(self, ids: list[str], parents: list[str]) -> dict[str, list[str]]:
        """Rows form threads if many answer another. A few replies in a group chat do not split it."""
        if not ids or not parents:
            return {}
        answered = [link(str(value)) for value in self._head(parents[0])]
        found = {name: len({link(str(value)) for value in self._head(name)} & {*answered} - {None}) for name in ids}
        own = max(ids, key=found.__getitem__)
        are_links = found[own] or "parent" in name_key(parents[0])  # An email's "reply to" is an address.
        is_common = 3 * sum(map(bool, answered)) > len(answered)
        return {"id": [own], "parent": parents[:1]} if are_links and is_common else {}

    def _ends(self) -> list[str]:
        """The sender and the recipient, if most rows go to an address or to one who writes too, not to "Everyone"."""
        for keys in ENDS:
            ends = [name for key in keys for name in spelt_like(key, self.sample.columns)[:1]]
            if len(ends) == 2 and ends[:1] == self.found["speaker"]:
                senders, recipients = ([str(person(cell)) for cell in self._head(name)] for name in ends)
                direct = sum(name in senders or bool(ADDRESS.fullmatch(name[:200])) for name in recipients)
                return ends if 2 * direct > len(recipients) else []
        return []

    def _repeating_id(self, ids: list[str]) -> list[str]:
        """A bare "id" numbers either rows or conversations. Most rows share the latter; copies of a row don't count."""
        for name in spelt_like("id", ids):
            rows = zip(self._head(name), *map(self._head, self.sample.columns), strict=True)
            distinct = {str(cells): str(value) for value, *cells in rows if not is_blank(value)}
            sharing = sum(count for count in Counter(distinct.values()).values() if count > 1)
            return [name] if 2 * sharing > len(distinct) else []
        return []


def person(value: Any) -> Any:
    """The name in an object such as `{"id": 7, "name": "Ana"}`."""
    keys = ("name", "display_name", "displayName", "username", "id", "role")
    return next((value[key] for key in keys if value.get(key)), value) if isinstance(value, dict) else value


def read_rows(blocks: Iterable[Block], source: Source, place: Place | None = None) -> Iterator[Block]:
    """A turn a row. Rows of JSON may bring new columns at any point. `place` is the header's."""
    layout = None
    for block in filter(lambda block: block.places, (spoken_block(block, source) for block in blocks)):
        sample = layout.sample if layout else block
        if not layout or not block.columns.keys() <= sample.columns.keys():
            sample = Block(sample.places, {name: sample.column(name) for name in sample.columns | block.columns})
            layout = Layout(sample, source.options, source.at(place or block.places[0]), is_table=True)
            source.keys |= dict.fromkeys(sample.columns)
            source.places_are_rows &= not layout.exchange
            layout.note(source)
        yield layout.apply(block)


def check_named_columns(source: Source) -> None:
    """A format without columns has no use for the options that name them, but it has no labels either."""
    for field, wanted in source.options.columns.items():
        is_label = source.options.label and field != title(field)
        matters = source.options.needs_labels if is_label else source.chosen
        if wanted and matters and field not in source.chosen:
            raise missing_column(field, source.keys, source.options, source.name)

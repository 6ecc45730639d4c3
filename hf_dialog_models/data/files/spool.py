"""Turns wait on disk until the whole input is checked, then come back grouped into conversations."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from ...core.errors import InputError
from ..conversation import Conversation
from ..dialogue import MAX_TURN_CHARACTERS, MAX_TURNS, make_dialogue
from .cells import as_name
from .turn import Turn

# The trigger lists conversations in order of first appearance, and stops one at the turn that passes the limit.
SCHEMA = f"""
CREATE TABLE conversations (id TEXT UNIQUE, turns CHECK (turns <= {MAX_TURNS}));
CREATE TABLE turns (
    position INTEGER PRIMARY KEY, conversation TEXT, number, opens_record, place, speaker, text, act, emotion, extras
);
CREATE INDEX turns_by_conversation ON turns (conversation);
CREATE TRIGGER count_turns AFTER INSERT ON turns BEGIN
    INSERT INTO conversations VALUES (new.conversation, 1) ON CONFLICT (id) DO UPDATE SET turns = turns + 1;
END;
"""
encode_json = json.JSONEncoder(ensure_ascii=False).encode


class Spool:
    """An input's conversations in order of first appearance. It can be iterated more than once."""

    def __init__(self) -> None:
        self.paths: list[Path] = []
        self.layouts: set[str] = set()
        self.turn_count = 0
        self._extra_columns: dict[str, Any] = {}
        # A database with no name lives in a temporary file that vanishes even if the process is killed.
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.executescript(SCHEMA)

    @property
    def conversation_count(self) -> int:
        return self._database.execute("SELECT count(*) FROM conversations").fetchone()[0]

    @property
    def extra_columns(self) -> list[str]:
        return list(self._extra_columns)

    def add(self, turn: Turn, conversation: str) -> None:
        if len(turn.text) > MAX_TURN_CHARACTERS:
            raise InputError(f"{turn.place}: the turn is over the limit of {MAX_TURN_CHARACTERS:,} characters")
        said = (turn.text, turn.act, turn.emotion) if turn.text.strip() else ("", None, None)
        row = (self.turn_count, conversation, turn.number, turn.opens_record, turn.place, turn.speaker, *said)
        try:
            self._database.execute("INSERT INTO turns VALUES (?,?,?,?,?,?,?,?,?,?)", (*row, encode_json(turn.extras)))
        except sqlite3.IntegrityError:
            raise InputError(
                f"{turn.place}: conversation {conversation!r} is over the limit of {MAX_TURNS:,} turns; "
                "split it, or name the --conversation-column"
            ) from None
        except UnicodeEncodeError as error:
            raise InputError(f"{turn.place}: {error.object[error.start]!r} is half of a character; delete it") from None
        self._extra_columns.update(turn.extras)
        self.turn_count += 1

    def check(self) -> None:
        """Find the faults that only a whole conversation shows."""
        for conversation, rows in self._grouped("place, speaker, number, opens_record", order="position"):
            places, speakers, numbers, opens_record = zip(*rows, strict=True)
            if any(opens_record[1:]):
                place = places[opens_record.index(True, 1)]
                raise InputError(f"{place}: the id {conversation!r} is already used at {places[0]}")
            if None in speakers and any(speakers):
                raise InputError(f"{places[speakers.index(None)]}: no speaker, though other turns name theirs")
            check_turn_numbers(numbers, places)

    def __iter__(self) -> Iterator[Conversation]:
        for conversation, rows in self._grouped("position, speaker, text, act, emotion, extras", "number, position"):
            positions, speakers, texts, acts, emotions, extras = zip(*rows, strict=True)
            spellings: dict[str, str] = {}
            record = {
                "id": conversation,
                "utterances": texts,
                "speakers": [speaker and spellings.setdefault(speaker.casefold(), speaker) for speaker in speakers],
                "acts": acts,
                "emotions": emotions,
            }
            dialogue, turn_extras = make_dialogue(record, conversation), json.loads(f"[{','.join(extras)}]")
            respell_addressees(turn_extras, dialogue["speakers"], conversation)
            yield Conversation(dialogue, list(positions), turn_extras)

    def close(self) -> None:
        self._database.close()

    def _grouped(self, columns: str, order: str) -> Iterator[tuple[str, sqlite3.Cursor]]:
        query = f"SELECT {columns} FROM turns WHERE conversation = ? ORDER BY {order}"
        for (conversation,) in self._database.execute("SELECT id FROM conversations ORDER BY rowid"):
            yield conversation, self._database.execute(query, (conversation,))


def respell_addressees(extras: list[dict[str, Any]], speakers: list[str], place: str) -> None:
    """Spell each addressee as that speaker is spelled, or a model would take them for a stranger."""
    spellings = {speaker.casefold(): speaker for speaker in speakers}
    for cells in extras:
        if isinstance(cells.get("addressee"), str | int | float):
            name = as_name(cells["addressee"], place) or ""
            cells["addressee"] = spellings.get(name.casefold(), name)


def check_turn_numbers(numbers: Iterable[float | None], places: Iterable[str]) -> None:
    """A question and its answer may share a number. One that comes back later means two conversations in one."""
    seen = set()
    for number, run in groupby(zip(numbers, places, strict=True), key=lambda pair: pair[0]):
        if number is not None and number in seen:
            raise InputError(
                f"{next(run)[1]}: turn {number:g} comes twice in one conversation; "
                "name the --conversation-column, or keep the file's order with --turn-column ''"
            )
        seen.add(number)

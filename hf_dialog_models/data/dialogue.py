"""The record that every corpus and file becomes."""

from collections.abc import Iterable, Mapping
from typing import Any, TypedDict

from datasets import Dataset, Features, List, Value

from ..core.errors import InputError

MAX_TURNS = 100_000
MAX_TURN_CHARACTERS = 100_000


class Dialogue(TypedDict):
    """One conversation. The four lists have an entry a turn; a missing label is `None`."""

    id: str
    utterances: list[str]
    speakers: list[str]
    acts: list[str | None]
    emotions: list[str | None]


TURN_COLUMNS = ("utterances", "speakers", "acts", "emotions")
FEATURES = Features({"id": Value("string")} | {column: List(Value("string")) for column in TURN_COLUMNS})


def make_dialogue(record: Mapping[str, Any], place: str) -> Dialogue:
    """Check a record and fill in what it leaves out: two alternating speakers, no labels.

    `place` starts each error message, as in "chats.jsonl, line 3".
    """
    utterances = record.get("utterances")
    if not isinstance(utterances, list | tuple):
        raise InputError(f"{place}: 'utterances' must be a list of texts, not {type(utterances).__name__}")
    if not utterances:
        raise InputError(f"{place}: the dialogue has no turns")
    if len(utterances) > MAX_TURNS:
        raise InputError(f"{place}: the dialogue has {len(utterances):,} turns; the limit is {MAX_TURNS:,}")
    for turn, text in enumerate(utterances):
        check_text(text, f"{place}, turn {turn}")

    speakers = turn_values(record, "speakers", place)
    if all(speaker is None for speaker in speakers):
        speakers = ["AB"[turn % 2] for turn in range(len(utterances))]
    elif None in speakers:
        raise InputError(f"{place}, turn {speakers.index(None)}: no speaker, though other turns name theirs")
    return Dialogue(
        id=str(record.get("id", "")),
        utterances=list(utterances),
        speakers=[str(speaker) for speaker in speakers],
        acts=turn_values(record, "acts", place),
        emotions=turn_values(record, "emotions", place),
    )


def check_text(text: object, place: str) -> None:
    if not isinstance(text, str):
        raise InputError(f"{place}: expected text, found {type(text).__name__}")
    if len(text) > MAX_TURN_CHARACTERS:
        raise InputError(f"{place}: {len(text):,} characters; the limit is {MAX_TURN_CHARACTERS:,}")


def turn_values(record: Mapping[str, Any], column: str, place: str) -> list[str | None]:
    """An optional column of a record, as one text or `None` a turn."""
    values, turns = record.get(column), len(record["utterances"])
    if values is None:
        return [None] * turns
    if not isinstance(values, list | tuple):
        raise InputError(f"{place}: '{column}' must be a list, not {type(values).__name__}")
    if len(values) != turns:
        raise InputError(f"{place}: {turns} utterances but {len(values)} {column}")
    return [None if value is None else str(value) for value in values]


def to_dataset(dialogues: Iterable[Dialogue]) -> Dataset:
    """One row a dialogue."""
    rows: list[Mapping[str, Any]] = list(dialogues)
    return Dataset.from_dict({column: [row[column] for row in rows] for column in FEATURES}, features=FEATURES)

"""The turn table to and from records, the form that `datasets` users see: a row a dialogue, with a list a column."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import pyarrow as pa

from .errors import InputError
from .turns import MAX_TURN_CHARACTERS, MAX_TURNS, SCHEMA, bounds, label_column

Record = Mapping[str, Any]


def label_key(task: str) -> str:
    """Where a record keeps a task's labels: under its plural, as in `intents`."""
    return f"{task}s"


def from_records(records: Iterable[Record], tasks: Sequence[str] = ()) -> pa.Table:
    """Check records and make their table. Only `utterances` is required; without `speakers`, two alternate."""
    optional = {"speakers": "speaker", "roles": "role", "addressees": "addressee"}
    optional |= {label_key(task): label_column(task) for task in tasks}
    columns: dict[str, list] = {name: [] for name in ("dialogue_id", "turn", "text", *optional.values())}
    for index, record in enumerate(records):
        name = str(record.get("id") or index)
        place = f"dialogue {name}"
        texts = _utterances(record, place)
        found = {column: _turn_values(record, key, place) for key, column in optional.items()}
        found |= {"dialogue_id": [name] * len(texts), "text": texts, "speaker": _speakers(found["speaker"], place)}
        for column, values in (found | {"turn": range(len(texts))}).items():
            columns[column] += values
    rows = len(columns["text"])
    schema = pa.schema([*SCHEMA, *(pa.field(label_column(task), pa.string()) for task in tasks)])
    return pa.table(columns | {"time": pa.nulls(rows, SCHEMA.field("time").type), "row": range(rows)}, schema)


def to_records(table: pa.Table, tasks: Sequence[str]) -> pa.Table:
    """A row a dialogue: `id`, `utterances`, `speakers` and each task's labels, null where the table has none."""
    edges = bounds(table)
    columns = {"utterances": "text", "speakers": "speaker"} | {label_key(task): label_column(task) for task in tasks}

    def lists(column: str) -> pa.Array:
        values = table[column].combine_chunks() if column in table.column_names else pa.nulls(len(table), pa.string())
        return pa.ListArray.from_arrays(edges, values)

    return pa.table({"id": table["dialogue_id"].take(edges[:-1])} | {key: lists(name) for key, name in columns.items()})


def per_conversation(table: pa.Table, values: Sequence[Any]) -> list[Any]:
    """Share out a value a turn among the table's conversations."""
    return [values[start:end] for start, end in pairwise(bounds(table).tolist())]


def check_text(text: object, place: str) -> None:
    if not isinstance(text, str):
        raise InputError(f"{place}: expected text, found {type(text).__name__}")
    if len(text) > MAX_TURN_CHARACTERS:
        raise InputError(f"{place}: {len(text):,} characters; the limit is {MAX_TURN_CHARACTERS:,}")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"{place}: character {error.start} is half of a surrogate pair") from None


def _utterances(record: Record, place: str) -> Sequence[str]:
    texts = record.get("utterances")
    if not isinstance(texts, list | tuple):
        raise InputError(f"{place}: 'utterances' must be a list of texts, not {type(texts).__name__}")
    if not texts:
        raise InputError(f"{place}: the dialogue has no turns")
    if len(texts) > MAX_TURNS:
        raise InputError(f"{place}: the dialogue has {len(texts):,} turns; the limit is {MAX_TURNS:,}")
    for turn, text in enumerate(texts):
        check_text(text, f"{place}, turn {turn}")
    return texts


def _speakers(named: list[Any], place: str) -> list[Any]:
    if all(speaker is None for speaker in named):
        return ["AB"[turn % 2] for turn in range(len(named))]
    if None in named:
        raise InputError(f"{place}, turn {named.index(None)}: no speaker, though other turns name theirs")
    return named


def _turn_values(record: Record, key: str, place: str) -> Any:
    values, turns = record.get(key), len(record["utterances"])
    if values is None:
        return [None] * turns
    if not isinstance(values, list | tuple):
        raise InputError(f"{place}: '{key}' must be a list, not {type(values).__name__}")
    if len(values) != turns:
        raise InputError(f"{place}: {turns} utterances but {len(values)} {key}")
    return [None if value is None else str(value) for value in values]

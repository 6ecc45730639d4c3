"""Dialogues as programs hand them over, in lists, dicts and datasets. They stay as given: in order, and as typed."""

from collections.abc import Iterable, Iterator, Mapping, Sized
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa

from ..core.errors import InputError
from ..core.records import Record, check_text, from_records
from ..core.turns import with_columns
from .blocks import Block
from .layout import Layout
from .names import candidates, has_text
from .options import USUAL_TASKS, ReadOptions
from .roles import role_of_mark, role_of_name
from .source import Source
from .tables.frames import is_frame
from .tables.unrolling import is_dialogue, turn_lists, unroll
from .turns import open_turns

DIALOGUES_AT_ONCE = 256
UNLABELLED = ReadOptions(**{f"{task}_column": "" for task in USUAL_TASKS})
AS_GIVEN = replace(UNLABELLED, turn_column="", time_column="", conversation_column="")


def stream_dialogues(inputs: Any) -> tuple[Iterator[pa.Table], bool]:
    """The turn tables of `inputs`, and whether it was a single dialogue. An iterator is read on demand."""
    if isinstance(inputs, Mapping):
        return from_mapping(with_lists(inputs))
    is_indexed = hasattr(inputs, "__getitem__") and isinstance(inputs, Sized)  # A KeyDataset has no __iter__.
    if isinstance(inputs, str | bytes) or not (isinstance(inputs, Iterable) or is_indexed):
        raise InputError(f"expected a dialogue (a list of turns) or several, not a {type(inputs).__name__}")
    if is_frame(inputs) and not hasattr(inputs, "features"):
        return grouped(inputs), False
    items = iter(inputs)
    if not (first := list(islice(items, 1))):
        return (one([]), True) if isinstance(inputs, list | tuple) else (iter(()), False)
    if not is_turn(first[0]):
        return many(chain(first, items), DIALOGUES_AT_ONCE if isinstance(inputs, Sized) else 1), False
    if isinstance(first[0], Mapping) and hasattr(inputs, "features"):
        return grouped(inputs), False
    whole: Any = getattr(
        inputs, "dataset", getattr(inputs, "source", None)
    )  # Of a KeyDataset, or of a Dataset's column.
    if any(len(whole.unique(name)) > 1 for name in conversation_keys(getattr(whole, "column_names", None) or ())):
        raise InputError("got one column of the turns of several conversations: pass the whole Dataset")
    turns = [*first, *items]
    names = conversation_keys(first[0]) if isinstance(first[0], Mapping) else []
    if any(isinstance(turn, Mapping) and turn.get(name) != first[0][name] for name in names for turn in turns):
        return grouped(turns), False
    return one(turns), True


def from_mapping(record: dict[str, Any]) -> tuple[Iterator[pa.Table], bool]:
    """One record, or a batch of them with a list a column, as `Dataset.map` gives."""
    key = next(iter(turn_lists(record, AS_GIVEN)), None)
    columns = {name: values for name, values in record.items() if isinstance(values, list)}
    is_batch = key and record[key] and all(isinstance(turns, list | tuple | np.ndarray) for turns in record[key])
    is_table = any(len(set(map(str, columns[name]))) > 1 for name in conversation_keys(columns) if name != key)
    if not is_batch and not is_table:
        return one(record), True
    if len(sizes := {len(values) for values in columns.values()}) > 1:
        raise InputError(f"the columns of a batch must be equally long, not {' and '.join(map(str, sorted(sizes)))}")
    rows = [cells for _, cells in Block(range(sizes.pop()), dict(columns)).rows()]
    return many(rows, DIALOGUES_AT_ONCE) if is_batch else grouped(rows), False


def is_turn(item: Any) -> bool:
    return isinstance(item, str) or (isinstance(item, Mapping) and not is_dialogue(with_lists(item), AS_GIVEN))


def conversation_keys(names: Iterable[Any]) -> list[str]:
    return candidates(tuple(map(str, names)), UNLABELLED)["conversation"]


def grouped(frame: Any) -> Iterator[pa.Table]:
    """Rows go through the reader of files, which finds their conversations."""
    with open_turns(frame, UNLABELLED) as turns:
        if not turns.names_conversations:
            raise InputError(
                f"got a {turns.name} with a row a turn and no conversation column: pass one conversation's rows as a "
                "list of dicts, or name the conversation_column to read_dialogues"
            )
        yield from turns


def one(dialogue: Any) -> Iterator[pa.Table]:
    return iter([from_records([as_record(dialogue, 0)])])


def many(dialogues: Iterable[Any], at_once: int) -> Iterator[pa.Table]:
    records, rows = (as_record(dialogue, index) for index, dialogue in enumerate(dialogues)), 0
    while batch := list(islice(records, at_once)):
        table = from_records(batch)
        yield with_columns(table, {"row": np.arange(len(table)) + rows})
        rows += len(table)


def as_record(dialogue: Any, index: int) -> Record:
    if not isinstance(dialogue, Mapping | list | tuple | np.ndarray):
        raise InputError(f"dialogue {index}: expected a list of turns, not a {type(dialogue).__name__}")
    record = with_lists(dialogue if isinstance(dialogue, Mapping) else {"utterances": dialogue})
    name = str(index if record.get("id") in (None, "") else record["id"])
    check_text(name, f"dialogue {index}, its id")
    turns = as_turns(record, name)
    made: dict[str, Any] = {"id": name, "utterances": turns.columns["text"]}
    for field in ("speaker", "addressee"):
        names = made[f"{field}s"] = [None if value is None else str(value) for value in turns.column(field)]
        for who in set(names) - {None}:
            check_text(who, f"dialogue {name}, {field} {who!r:.40}")
    pairs = zip(turns.column("role"), made["speakers"], strict=True)
    return made | {"roles": [role_of_mark(str(mark)) or role_of_name(speaker or "") for mark, speaker in pairs]}


def as_turns(record: dict[str, Any], name: str) -> Block:
    source = Source("", AS_GIVEN, unit="dialogue")
    block, _, options = unroll(record, source, name)
    if not block.places:
        raise source.error(name, "the dialogue has no turns")
    # A program has no options to choose between two keys with, so the documented one wins.
    found, columns = candidates(tuple(block.columns), options), block.columns
    for field in ("text", "speaker"):
        if len(found[field]) > 1:
            first, *others = found[field]
            columns[first] = list(map(first_given, columns[first], *map(columns.pop, others)))
    is_readable = has_text(tuple(columns), options)
    turns = Layout(block, options, source.at(name)).apply(block) if is_readable else block._replace(columns={})
    if None in (texts := turns.column("text")):
        raise source.error(turns.places[texts.index(None)], "expected a string, a speaker/text or a role/content dict")
    return turns


def with_lists(record: Mapping[Any, Any]) -> dict[str, Any]:
    return {str(key): list(value) if isinstance(value, tuple | np.ndarray) else value for key, value in record.items()}


def first_given(*values: Any) -> Any:
    return next((value for value in values if value is not None), None)

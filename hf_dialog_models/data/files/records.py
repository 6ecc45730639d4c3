"""JSON and Parquet records, each a turn or a whole dialogue, to turns."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from ...errors import InputError
from .cells import as_name
from .chat import spoken_messages
from .columns import candidates, find_column, name_key, require_named_columns
from .options import ReadOptions
from .rows import Layout, Row, column_names, read_rows
from .source import Source
from .turn import Turn

Record = tuple[str, Any]  # Its place, and its value.
TURN_LISTS = {"utterance", "message", "turn", "conversation", "dialogue", "dialog", "chat", "transcript", "text"}
WRAPPERS = ("data", "conversations", "dialogues", "dialogs", "chats", "records", "items")


def read_records(records: Iterable[Record], source: Source) -> Iterator[Turn]:
    records = unwrap(records, source.options)
    if (first := next(records, None)) is None:
        return
    records = chain([first], records)
    if is_dialogue(first[1], source.options):
        yield from read_dialogue_records(records, source)
    else:
        yield from read_rows(spoken_messages(turn_rows(records, source.options), source), source.options, first[0])


def unwrap(records: Iterable[Record], options: ReadOptions) -> Iterator[Record]:
    """Look inside records such as `{"conversations": [dialogue, ...]}`."""
    for place, record in records:
        lists = [record[key] for key in WRAPPERS if key in record] if isinstance(record, dict) else []
        if len(lists) == 1 and isinstance(lists[0], list) and lists[0] and is_dialogue(lists[0][0], options):
            yield from ((f"{place}, dialogue {number}", item) for number, item in enumerate(lists[0], 1))
        else:
            yield place, record


def turn_lists(record: dict[str, Any], options: ReadOptions) -> list[str]:
    """The keys that could hold a dialogue's turns."""
    lists = [key for key, value in record.items() if isinstance(value, list)]
    if options.text_column in lists and options.text_column != "content":
        return [options.text_column]
    return [key for key in lists if name_key(key) in TURN_LISTS]


def is_dialogue(record: Any, options: ReadOptions) -> bool:
    if isinstance(record, dict):
        return "utterances" in record or "messages" in record or bool(turn_lists(record, options))
    return isinstance(record, list)


def turn_rows(records: Iterable[Record], options: ReadOptions) -> Iterator[Row]:
    for place, record in records:
        if not isinstance(record, dict | str) or is_dialogue(record, options):
            raise InputError(f"{place}: expected one turn, as an object or a string; found {str(record)[:60]}")
        yield place, record if isinstance(record, dict) else {"text": record}


def read_dialogue_records(records: Iterable[Record], source: Source) -> Iterator[Turn]:
    seen: dict[str, None] = {}
    for index, (place, record) in enumerate(records):
        if isinstance(record, list):
            record = {source.options.text_column or "utterances": record}
        rows, shared, options = split_dialogue(record, source.options, place)
        rows = list(spoken_messages(rows, source))
        if not rows:
            raise InputError(f"{place}: the dialogue has no turns")
        names = column_names(rows)
        seen |= names | dict.fromkeys(record)
        dialogue_id = pop_id(shared, options, place)
        layout = Layout(names, rows, replace(options, conversation_column="") if dialogue_id else options, place)
        for number, row in enumerate(rows):
            turn = layout.turn(*row)
            turn.extras |= {key: value for key, value in shared.items() if key not in turn.extras}
            if turn.conversation is None:
                turn.conversation, turn.opens_record = dialogue_id or str(index), number == 0
            yield turn
    require_named_columns(seen, source.options, source.name)


def split_dialogue(record: Any, options: ReadOptions, place: str) -> tuple[list[Row], dict[str, Any], ReadOptions]:
    """A row a turn, what the record says of all its turns, and the options that read those rows."""
    keys = turn_lists(record, options) if isinstance(record, dict) else []
    if not keys:
        raise InputError(f"{place}: expected a list under 'utterances' or 'messages'; found {str(record)[:60]}")
    if len(keys) > 1:
        raise InputError(f"{place}: the turns could be {' or '.join(map(repr, keys))}; choose with --text-column")
    shared = dict(record)
    turns = shared.pop(keys[0])
    if any(isinstance(turn, dict) for turn in turns):
        if options.text_column == keys[0]:
            options = replace(options, text_column=None)
        rows = list(turn_rows(((f"{place}, turn {n}", turn) for n, turn in enumerate(turns)), options))
    else:
        options = replace(options, text_column=keys[0])
        rows = [(f"{place}, turn {n}", {keys[0]: text}) for n, text in enumerate(turns)]
    for key in per_turn_keys(shared, keys[0], turns, options, place):
        for (_, cells), value in zip(rows, shared.pop(key) or [], strict=False):
            cells.setdefault(key, value)
    return rows, shared, options


def per_turn_keys(shared: dict[str, Any], turns_key: str, turns: list[Any], options: ReadOptions, place: str) -> list:
    """The lists that run beside the turns. Speakers and labels must have an entry for each."""
    keys = [key for key, value in shared.items() if isinstance(value, list) and len(value) == len(turns)]
    lists = [key for key, value in shared.items() if isinstance(value, list) or key in ("speakers", "acts", "emotions")]
    required = [key for role in ("act", "emotion") for key in candidates(role, lists, options)]
    required += [key for key in lists if name_key(key) == "addressee"]
    if turns and isinstance(turns[0], dict):  # Such turns name their speakers, so a list of speakers is a roster.
        keys = [key for key in keys if key not in candidates("speaker", lists, options)]
    elif speakers := [key for key in candidates("speaker", lists, options) if name_key(key) != "participant"]:
        required += speakers
        keys = [key for key in keys if key in speakers or name_key(key) != "participant"]
    for key in required:
        if shared[key] is None:
            keys.append(key)
        elif key not in keys:
            found = f"{len(shared[key])} {key}" if isinstance(shared[key], list) else f"{key!r} is not a list"
            raise InputError(f"{place}: {len(turns)} {turns_key} but {found}")
    return keys


def pop_id(shared: dict[str, Any], options: ReadOptions, place: str) -> str | None:
    key = find_column("conversation", shared, options, place)
    if key is None and options.conversation_column is None:
        key = next((key for key in shared if name_key(key) == "id"), None)
    return None if key is None else as_name(shared.pop(key), place)

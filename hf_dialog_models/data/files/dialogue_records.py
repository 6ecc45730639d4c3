"""Records that each hold a whole dialogue, unrolled into a row a turn."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from ...core.errors import InputError
from .cells import as_name
from .chat import spoken_messages
from .columns import FALLBACK_NAMES, ROLES, USUAL_NAMES, candidates, find_column, name_key, require_named_columns
from .options import ReadOptions
from .rows import Layout, Row, column_names
from .source import Source
from .turn import Turn

Record = tuple[str, Any]  # Its place, and its value.
TURN_LISTS = {"utterance", "message", "turn", "conversation", "dialogue", "dialog", "chat", "transcript", "text"}
PER_TURN_LISTS = ("speakers", "acts", "emotions", "sentiments", "addressees")
TIMES = {"timestamp", "time", "date", "datetime", "sentat", "createdat", "start", "end", "starttime", "endtime"}
ROSTERS = {"participant", "name", "user", "username"}  # Who took part, in no particular order.
PER_TURN_KEYS = {"addressee"}.union(TIMES, *USUAL_NAMES.values(), *FALLBACK_NAMES.values()) - ROSTERS - {"comment"}


def is_dialogue(record: Any, options: ReadOptions) -> bool:
    if isinstance(record, dict):
        return "utterances" in record or "messages" in record or bool(turn_lists(record, options))
    return isinstance(record, list)


def turn_lists(record: dict[str, Any], options: ReadOptions) -> list[str]:
    """The keys that could hold a dialogue's turns. A list under "content" is one message's parts."""
    lists = [key for key, value in record.items() if isinstance(value, list) and key != "content"]
    named = [key for key in lists if key == options.text_column]
    return named or [key for key in lists if name_key(key) in TURN_LISTS]


def turn_rows(records: Iterable[Record], options: ReadOptions) -> Iterator[Row]:
    for place, record in records:
        if not isinstance(record, dict | str) or is_dialogue(record, options):
            raise InputError(f"{place}: expected one turn, as an object or a string; found {record!r:.60}")
        yield place, record if isinstance(record, dict) else {"text": record}


def read_dialogue_records(records: Iterable[Record], source: Source) -> Iterator[Turn]:
    seen: dict[str, None] = {}
    for index, (place, record) in enumerate(records):
        rows, shared, options = unroll({"utterances": record} if isinstance(record, list) else record, source, place)
        names = column_names(rows)
        seen |= names | dict.fromkeys(record if isinstance(record, dict) else ())
        id_key = find_id_key(shared, options, place)
        if dialogue_id := id_key and as_name(shared.pop(id_key), place):
            options = replace(options, conversation_column="")
        layout = Layout(names, rows, options, place)
        source.columns.add({"conversation": id_key or "each record"} | layout.columns, [*names, *shared])
        for number, row in enumerate(rows):
            turn = layout.turn(*row)
            turn.extras |= {key: value for key, value in shared.items() if key not in turn.extras}
            if turn.conversation is None:
                turn.conversation, turn.opens_record = dialogue_id or str(index), number == 0
            yield turn
    require_named_columns(seen, source.options, source.name)


def unroll(record: Any, source: Source, place: str) -> tuple[list[Row], dict[str, Any], ReadOptions]:
    """A row a turn, what the record says of all its turns, and the options that read those rows."""
    options = source.options
    key = find_turn_list(record, options, place)
    shared = dict(record)
    turns = [(f"{place}, turn {number}", turn) for number, turn in enumerate(shared.pop(key))]
    if any(isinstance(turn, dict) for _, turn in turns):
        options = replace(options, text_column=None) if options.text_column == key else options
        rows = list(turn_rows(turns, options))
    else:
        options = replace(options, text_column=key)
        rows = [(turn_place, {key: text}) for turn_place, text in turns]
    share_out_lists(shared, rows, options, place)
    if not (rows := list(spoken_messages(rows, source))):
        raise InputError(f"{place}: the dialogue has no turns")
    return rows, shared, options


def find_turn_list(record: Any, options: ReadOptions, place: str) -> str:
    keys = turn_lists(record, options) if isinstance(record, dict) else []
    if not keys:
        raise InputError(f"{place}: expected a list under 'utterances' or 'messages'; found {record!r:.60}")
    if len(keys) > 1:
        raise InputError(f"{place}: the turns could be {' or '.join(map(repr, keys))}; choose with --text-column")
    return keys[0]


def share_out_lists(shared: dict[str, Any], rows: list[Row], options: ReadOptions, place: str) -> None:
    """Move the per-turn lists from the record to its rows. Others, such as tags, match in length only by chance."""
    lists = [key for key, value in shared.items() if isinstance(value, list)]
    speakers = candidates("speaker", lists, options)
    rosters = speakers if speakers and candidates("speaker", column_names(rows), options) else []
    required = [*PER_TURN_LISTS, *candidates("act", lists, options), *candidates("emotion", lists, options)]
    named = [key for role in ROLES if options.column(role) for key in candidates(role, lists, options)]
    per_turn = [key for key in lists if key in named or name_key(key) in PER_TURN_KEYS]
    for key, values in list(shared.items()):
        if key in rosters or values is None:
            continue
        if key in per_turn and len(values) == len(rows):
            for (_, cells), value in zip(rows, shared.pop(key), strict=True):
                cells.setdefault(key, value)
        elif key in required:
            found = f"{len(values)} {key}" if key in lists else f"{key!r} is not a list"
            raise InputError(f"{place}: {len(rows)} turns but {found}")


def find_id_key(shared: dict[str, Any], options: ReadOptions, place: str) -> str | None:
    key = find_column("conversation", shared, options, place)
    if key is None and options.conversation_column is None:
        key = next((key for key in shared if name_key(key) == "id"), None)
    return key

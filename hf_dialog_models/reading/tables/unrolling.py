"""A record that holds a whole dialogue, unrolled into a row a turn."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from ...core.errors import InputError
from ..blocks import Block, Place
from ..cells import as_name
from ..messages import spoken
from ..names import KNOWN, candidates, has_text, name_key, title
from ..options import ReadOptions
from ..source import Source
from .responses import take_response

TURN_LISTS = {"utterance", "message", "turn", "conversation", "dialogue", "dialog", "chat", "transcript", "text"}
# Also the names of other things, so they count only if they hold objects.
OBJECT_LISTS = {
    "input",
    "prompt",
    "items",
    "data",
    "history",
    "chat_history",
    "comments",
    "segments",
    "log",
}
ANSWERS = {"input": "output", "prompt": "completion"}  # A log keeps the last messages apart.
LISTS_OR_NOTHING = ("utterances", "messages")  # With no other text, anything else under these keys is a fault.
ROSTERS = {"participant", "name", "user", "username", "character"}  # Who took part, in no particular order.
PER_TURN = KNOWN - ROSTERS - {"comment", "id", "t"} | {"end", "endtime"}
MUST_FIT = ("speakers", "addressees")
NAME = re.compile(r"[\w@][\w.'’-]*(?: [\w.'’-]+){0,3}(?<![.])")


def text_keys(record: Mapping[Any, Any]) -> dict[str, Any]:
    return {str(key): value for key, value in record.items()}


def is_dialogue(record: Any, options: ReadOptions) -> bool:
    if isinstance(record, Mapping):
        if turn_lists(record, options):
            return True
        others = [str(key) for key in record if key not in LISTS_OR_NOTHING]
        return len(others) < len(record) and not has_text(tuple(others), options)
    return isinstance(record, list)


def turn_lists(record: Mapping[str, Any], options: ReadOptions) -> list[str]:
    """The keys that could hold a dialogue's turns. A list under "content" is one message's parts."""
    lists = [key for key, value in record.items() if isinstance(value, (list, tuple)) and key != "content"]
    named = [key for key in lists if key == options.text_column]
    found = named or [key for key in lists if key == "contents" or name_key(str(key)) in TURN_LISTS]
    if found or not lists or candidates(tuple(map(str, record)), options)["text"]:
        return found
    return [key for key in lists if key in OBJECT_LISTS and record[key] and isinstance(record[key][0], Mapping)]


def are_named_pairs(turns: Sequence[Any]) -> bool:
    """Whether these are `[speaker, text]`, and not a question with its answer. Names are short, and come back."""
    if not all(isinstance(turn, list | tuple) and len(turn) == 2 and isinstance(turn[0], str) for turn in turns):
        return False
    names = {as_name(name) or "" for name, _ in turns}
    are_names = len(names) < len(turns) or (len(names) > 1 and all(name.istitle() or name.isupper() for name in names))
    return are_names and all(NAME.fullmatch(name) for name in names)


def unroll(record: Any, source: Source, place: Place) -> tuple[Block, dict[str, Any], ReadOptions]:
    """A row a turn, what the record says of all its turns, and the options that read those rows."""
    keys = turn_lists(record, source.options) if isinstance(record, Mapping) else []
    if not keys:
        raise source.error(place, f"expected a list under 'utterances' or 'messages'; found {record!r:.60}")
    if len(keys) > 1:
        raise source.error(place, f"the turns could be {' or '.join(map(repr, keys))}; choose with --text-column")
    key, shared = keys[0], dict(record)
    turns = shared.pop(key)
    if key in ANSWERS and isinstance(shared.get(ANSWERS[key]), list):
        turns = [*turns, *shared.pop(ANSWERS[key])]
    turns = [*turns, *take_response(shared, turns, source.options)]
    if turns and all(isinstance(turn, list | tuple) and len(turn) == 2 for turn in turns):
        sides = ("speaker", "text") if are_named_pairs(turns) else ("user", "assistant")
        turns = [dict(zip(sides, turn, strict=True)) for turn in turns]
    has_objects = any(isinstance(turn, Mapping) for turn in turns)
    options = with_text_column(source.options, key, has_objects)
    rows = []
    for number, turn in enumerate(turns):
        cells = text_keys(turn) if isinstance(turn, Mapping) else {"text" if has_objects else key: turn}
        rows.append((f"{place}, turn {number}", source.bounded(cells)))
    for name in per_turn_lists(shared, rows, options, source.at(place)):
        for (_, cells), value in zip(rows, shared.pop(name), strict=True):
            cells.setdefault(name, value)
        source.keys[name] = None
    return Block.of(spoken(rows, source) if has_objects else rows), source.bounded(shared), options


@lru_cache(maxsize=64)
def with_text_column(options: ReadOptions, key: str, has_objects: bool) -> ReadOptions:
    """`--text-column` may name the list, or the key within its objects."""
    if has_objects and options.text_column != key:
        return options
    return replace(options, text_column=None if has_objects else key)


def per_turn_lists(shared: dict[str, Any], rows: list[Any], options: ReadOptions, place: str) -> list[str]:
    """The record's lists with an entry a turn. Others, such as tags, match in length only by chance."""
    if not shared:
        return []
    lists = tuple(key for key, value in shared.items() if isinstance(value, list))
    found = candidates(lists, options)
    named = [key for field, wanted in options.columns.items() if wanted for key in found[field]]
    labels = [
        key for field, keys in candidates(tuple(shared), options).items() if field != title(field) for key in keys
    ]
    required = [*MUST_FIT, *(key for key in labels if key in lists or key.endswith("s") or options.label)]
    own = candidates(tuple(dict.fromkeys(key for _, cells in rows for key in cells)), options)
    rosters = found["speaker"] if own["speaker"] or own["role"] else []
    fitting = [key for key in lists if (key in named or name_key(key) in PER_TURN) and len(shared[key]) == len(rows)]
    for key in required:
        if shared.get(key) is not None and key not in (*fitting, *rosters):
            fault = f"{len(shared[key])} {key}" if key in lists else f"{key!r} is not a list"
            raise InputError(f"{place}: {len(rows)} turns but {fault}")
    return [key for key in fitting if key not in rosters]

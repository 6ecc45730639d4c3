"""The shapes in which callers hand over dialogues, turned into records."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

from ..core.errors import InputError
from ..data.dialogue import make_dialogue, turn_values
from ..data.files.chat import is_silent, parts_text


def as_dialogues(inputs: Any) -> tuple[Iterator[Any], bool]:
    """The dialogues in `inputs`, and whether it was a single one."""
    if isinstance(inputs, Mapping):
        return iter([inputs]), True
    if hasattr(inputs, "columns"):  # Iterating over a data frame gives its column names, which would pass for turns.
        raise InputError(f"got a {type(inputs).__name__}: pass one conversation's rows as dicts, or use read_dialogues")
    if isinstance(inputs, str) or not isinstance(inputs, Iterable):
        raise InputError(f"expected a dialogue (a list of turns) or several, not a {type(inputs).__name__}")
    items = iter(inputs)
    try:
        first = next(items)
    except StopIteration:
        return (iter([[]]), True) if isinstance(inputs, list | tuple) else (items, False)
    if isinstance(first, str) or (isinstance(first, Mapping) and "utterances" not in first):
        return iter([[first, *items]]), True
    return chain([first], items), False


def as_record(dialogue: Any, index: int) -> dict[str, Any]:
    """A checked record with no labels, from a row with `utterances` or from a list of turns."""
    if isinstance(dialogue, list | tuple):
        turns = [as_turn(turn, f"dialogue {index}, turn {number}") for number, turn in enumerate(dialogue)]
        said = [turn for turn in turns if turn is not None]
        dialogue = {
            column: [turn[i] for turn in said] for i, column in enumerate(("speakers", "utterances", "addressees"))
        }
    elif not isinstance(dialogue, Mapping):
        raise InputError(f"dialogue {index}: expected a list of turns, not a {type(dialogue).__name__}")
    name = str(dialogue.get("id") or index)
    checked = make_dialogue({key: dialogue.get(key) for key in ("utterances", "speakers")}, f"dialogue {name}")
    addressees = turn_values(dialogue, "addressees", f"dialogue {name}")
    return {"id": name, "utterances": checked["utterances"], "speakers": checked["speakers"], "addressees": addressees}


def as_turn(turn: Any, place: str) -> tuple[Any, Any, Any] | None:
    """(speaker, text, addressee), or `None` for a chat message that is not a turn."""
    if isinstance(turn, str):
        return None, turn, None
    if isinstance(turn, Mapping) and "text" in turn:
        return turn.get("speaker", turn.get("role")), turn["text"], turn.get("addressee")
    if isinstance(turn, Mapping) and "role" in turn:
        content = turn.get("content")
        text = parts_text(content) if isinstance(content, list) else content
        return None if is_silent(dict(turn)) else (turn["role"], text, turn.get("addressee"))
    raise InputError(f"{place}: expected a string, a speaker/text dict or a role/content dict")

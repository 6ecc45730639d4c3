"""A log's `response`, kept beside the messages that it answers."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...core.turns import AGENT
from ..exports.export import get
from ..messages import content_text, shape, with_role
from ..names import candidates
from ..options import ReadOptions
from ..roles import role_of_mark

RESPONSES = ("response", "completion", "output", "reply", "answer", "choices")
# Where each API's response holds its words.
CONTENT = (
    "choices.0.message.content|choices.0.message.refusal|0.message.content|message.content|candidates.0.content.parts|"
    "content|output_text|text"
)


def take_response(record: dict[str, Any], turns: Sequence[Any], options: ReadOptions) -> list[dict[str, Any]]:
    """Move it out of the record, as a message with the keys of the others. Messages that end answered need none."""
    key = next((key for key in RESPONSES if record.get(key) and key not in options.columns.values()), None)
    if not key or not turns or not all(isinstance(turn, dict) for turn in turns):
        return []
    messages = [with_role(turn) if "type" in turn else turn for turn in turns]
    names = tuple(map(str, messages[-1]))
    keys, found = shape(names), candidates(names, options)
    who = keys.get("role") or next(iter(found["role"] + found["speaker"]), None)
    what = keys.get("content") or next(iter(found["text"]), None)
    marks = [message.get(who or "") for message in messages]
    agents = [mark for mark in marks if role_of_mark(str(mark)) == AGENT]
    text = words(record[key])
    if not (who and what and text) or messages[-1][who] in agents:
        return []
    del record[key]
    place = {name: messages[-1][name] for name in found["conversation"] + found["turn"]}
    return [place | {who: agents[-1] if agents else "assistant", what: text}]


def words(response: Any) -> str | None:
    if isinstance(response, Mapping) and isinstance(output := response.get("output"), list):
        response = [part for item in output if get(item, "type") == "message" for part in item.get("content") or ()]
    is_one = not isinstance(response, list) or all(isinstance(part, Mapping) for part in response)
    text = content_text(get(response, CONTENT) or response) if is_one else None  # Several texts are candidates.
    return text if isinstance(text, str) else None

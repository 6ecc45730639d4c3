"""Intercom's conversations. The first message is the `source`, and the rest are parts."""

from typing import Any

from .export import Chats, get, without_html


def messages(chat: dict[str, Any]) -> list[Any]:
    """Each with its author's name, which older versions give in some places only."""
    first = {"created_at": chat.get("created_at")} | (get(chat, "source|conversation_message") or {})
    parts = [first, *(get(chat, "conversation_parts.conversation_parts") or ())]
    people = [chat.get("user"), chat.get("assignee"), *(part.get("author") for part in parts)]
    names = {get(person, "id"): name for person in people if get(person, "id") and (name := get(person, "name"))}
    return [part | {"name": names.get(get(part, "author.id"))} for part in parts]


def text(part: dict[str, Any]) -> str:
    said = without_html(part.get("body"))
    return "" if part.get("redacted") or said == "This message was deleted" else said


def is_said(part: dict[str, Any]) -> bool:
    """A reply may come with an assignment or a closing. A note is for colleagues only."""
    return bool(part.get("body") or part.get("attachments")) and not str(part.get("part_type")).startswith("note")


EXPORT = Chats(
    "Intercom",
    marks=[
        lambda record: record.get("type") == "conversation",
        "source.author|conversation_message|conversation_parts",
    ],
    messages=messages,
    conversation="id",
    speaker="author.name|name|author.email|author.id",
    role="author.type",
    text=text,
    time="created_at",
    is_said=is_said,
    of_chat={"state": "state", "rating": "conversation_rating.rating"},
)

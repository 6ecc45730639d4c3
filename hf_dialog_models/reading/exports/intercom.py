"""Intercom's conversations. The first message is the `source`, and the rest are parts."""

from typing import Any

from .export import Chats, get, without_html


def messages(chat: dict[str, Any]) -> list[Any]:
    first = {"created_at": chat.get("created_at")} | (get(chat, "source|conversation_message") or {})
    return [first, *(get(chat, "conversation_parts.conversation_parts") or ())]


def is_said(part: dict[str, Any]) -> bool:
    """A reply may come with an assignment or a closing. A note is for colleagues only."""
    return bool(part.get("body") or part.get("attachments")) and not str(part.get("part_type")).startswith("note")


EXPORT = Chats(
    "Intercom",
    marks=[lambda record: record.get("type") == "conversation", "source.author|conversation_parts.type"],
    messages=messages,
    conversation="id",
    speaker="author.name|author.email|author.id",
    role="author.type",
    text=lambda part: without_html(part.get("body")),
    time="created_at",
    is_said=is_said,
    of_chat={"state": "state", "rating": "conversation_rating.rating"},
)

"""Telegram Desktop's result.json, of one chat or of a whole account."""

from typing import Any

from .export import Chats, get

OWN_KEYS = ("from_id", "actor_id", "text_entities", "date_unixtime")


def chats(record: dict[str, Any]) -> list[Any]:
    return [record] if "messages" in record else [*get(record, "chats.list"), *(get(record, "left_chats.list") or ())]


def text(message: dict[str, Any]) -> str:
    """Text with a link or a style is a list of pieces."""
    return "".join(piece if isinstance(piece, str) else piece["text"] for piece in message.get("text") or "")


EXPORT = Chats(
    "Telegram",
    marks=[
        "chats.list|type",
        "|".join(["chats.list", *(f"messages.0.{key}" for key in OWN_KEYS)]),
    ],
    chats=chats,
    messages="messages",
    conversation="id|name",
    speaker="from|from_id",
    text=text,
    time="date_unixtime|date",
    is_said=lambda message: message.get("type") == "message",
    carried={"id": "id"},
    of_chat={"chat": "name"},
)

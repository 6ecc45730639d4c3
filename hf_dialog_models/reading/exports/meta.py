"""Messenger and Instagram, from "Download your information". Long chats go on in message_2.json."""

import re
from typing import Any

from .export import Bundle, Chats, get

EVENT_TYPES = ("Call", "Subscribe", "Unsubscribe")
# Written as if somebody had said it.
NOTICE = re.compile(
    r"Liked a message|(.{1,60} r|R)eacted \S{1,12} to your message ?"
    r"|.{1,60} poll has multiple updates\.|This poll is no longer available\."
)
ATTACHMENT = re.compile(r".{1,60} sent an attachment\.")


def mended(text: str | None) -> str | None:
    """Meta writes each byte of UTF-8 as a letter of its own. Its newer exports do not, and stay as they are."""
    try:
        return text and text.encode("latin-1").decode()
    except UnicodeError:
        return text


def text(message: dict[str, Any]) -> str | None:
    content = mended(get(message, "content|text"))
    return (
        None if message.get("is_unsent") or message.get("isUnsent") or ATTACHMENT.fullmatch(content or "") else content
    )


def is_said(message: dict[str, Any]) -> bool:
    is_event = message.get("type") in EVENT_TYPES or "call_duration" in message or message.get("users")
    return not is_event and not NOTICE.fullmatch(text(message) or "")


EXPORT = Chats(
    "Messenger or Instagram",
    marks=["participants|messages.0.sender_name", "thread_path|threadName|messages.0.timestamp_ms", "messages"],
    messages="messages",
    conversation=lambda chat: mended(get(chat, "thread_path|threadName|title")),
    speaker=lambda message: mended(get(message, "sender_name|senderName")),
    text=text,
    time="timestamp_ms|timestamp",
    is_said=is_said,
    spans_files=True,
    of_chat={"title": lambda chat: mended(chat.get("title"))},
)
BUNDLE = Bundle(marks=["message_1.json"], holds=["message_[0-9]*.json"], depth=4)

"""A Teams chat or channel, as Microsoft Graph lists its messages."""

from typing import Any

from .export import Chats, get, without_html


def text(message: dict[str, Any]) -> str | None:
    content = get(message, "body.content")
    return without_html(content) if get(message, "body.contentType") == "html" else content


EXPORT = Chats(
    "Microsoft Teams",
    marks=["value.0.messageType", "value.0.createdDateTime"],
    chats=lambda page: [{"messages": [message, *(message.get("replies") or ())]} for message in page["value"]],
    messages="messages",
    conversation="messages.0.chatId|messages.0.replyToId|messages.0.id",
    speaker="from.user.displayName|from.application.displayName|from.user.id",
    text=text,
    time="createdDateTime",
    is_said=lambda message: message.get("messageType") == "message",
    spans_files=True,
    carried={"id": "id"},
)

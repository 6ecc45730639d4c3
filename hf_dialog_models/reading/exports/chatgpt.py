"""ChatGPT's data export. A conversation is a tree of edits and retries, of which the user sees one branch."""

from typing import Any

from ..messages import content_text
from .export import Bundle, Chats, get


def shown_branch(chat: dict[str, Any]) -> list[Any]:
    nodes, messages = dict(chat["mapping"]), []
    key = chat.get("current_node") or max(
        nodes, key=lambda key: get(nodes[key], "message.create_time") or 0, default=None
    )
    while node := nodes.pop(key, None):
        messages.append(node.get("message"))
        key = node.get("parent")
    return [message for message in reversed(messages) if message]


def is_said(message: dict[str, Any]) -> bool:
    return (
        get(message, "author.role") in ("user", "assistant")
        and get(message, "recipient") in ("all", None)
        and get(message, "content.content_type") in ("text", "multimodal_text")
        and not get(message, "metadata.is_visually_hidden_from_conversation")
    )


EXPORT = Chats(
    "ChatGPT",
    marks=["mapping", "current_node|create_time|conversation_id"],
    messages=shown_branch,
    conversation="conversation_id|id|title",
    speaker="author.role",
    text=lambda message: content_text(get(message, "content.parts")),
    time="create_time",
    is_said=is_said,
    of_chat={"title": "title"},
    in_order=True,
)
BUNDLE = Bundle(marks=["user.json", "conversations*.json"], holds=["conversations*.json"])

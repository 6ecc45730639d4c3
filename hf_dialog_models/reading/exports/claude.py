"""Claude's data export."""

from ..messages import content_text
from .export import Bundle, Chats

EXPORT = Chats(
    "Claude",
    marks=["uuid", "chat_messages"],
    messages="chat_messages",
    conversation="uuid",
    speaker="sender",
    # `text` also holds the thinking, and a placeholder for each tool call.
    text=lambda message: content_text(message.get("content")) or message.get("text"),
    time="created_at",
    of_chat={"title": "name"},
    in_order=True,
)
BUNDLE = Bundle(marks=["users.json", "conversations.json"], holds=["conversations.json"])

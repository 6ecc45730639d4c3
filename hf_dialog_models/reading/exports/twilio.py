"""A page of messages from Twilio's API. Each pair of numbers is a conversation."""

from ..cells import as_pair
from .export import Chats

EXPORT = Chats(
    "Twilio",
    marks=["messages.0.account_sid", "messages.0.direction", "messages.0.to"],
    chats="messages",
    messages=lambda message: [message],
    conversation=lambda message: as_pair(message["from"], message["to"]),
    speaker="from",
    role="direction",
    text="body",
    time="date_sent|date_created",
    carried={"to": "to", "status": "status", "sid": "sid"},
    spans_files=True,
)

"""Zendesk: the account's JSON export, which has a ticket a line, or the API's comments, tickets or chats."""

from dataclasses import replace
from typing import Any

from ...core.turns import AGENT, CUSTOMER
from .export import Chats, get


def comments(ticket: dict[str, Any]) -> list[Any]:
    """Each with its author, where the file says who they are. A ticket's `description` is its first comment."""
    people = [*(ticket.get("users") or ()), *map(ticket.get, ("requester", "submitter", "assignee"))]
    known = {person["id"]: person for person in people if person}
    requester = get(ticket, "requester_id|requester.id")

    def author(number: int) -> dict[str, Any]:
        role = None if requester is None else CUSTOMER if number == requester else AGENT
        return {"role": role} | known.get(number, {})

    said = ticket.get("comments") or []
    if not said and (body := ticket.get("description")):
        writer = get(ticket, "submitter_id|submitter.id") or requester
        said = [{"author_id": writer, "body": body, "created_at": ticket.get("created_at")}]
    return [comment | {"author": author(comment["author_id"])} for comment in said]


def events(chat: dict[str, Any]) -> list[Any]:
    """A message left while nobody was online has no history."""
    left = {"type": "chat.msg", "name": get(chat, "visitor.name"), "sender_type": CUSTOMER, "msg": chat.get("message")}
    return chat.get("history") or [left | {"timestamp": chat.get("timestamp")}]


OWN_KEYS = ("html_body", "plain_body", "audit_id", "via", "attachments")
TICKET = Chats(
    "Zendesk",
    marks=["comments.0.author_id", "|".join(f"comments.0.{key}" for key in OWN_KEYS)],
    messages=comments,
    conversation="id|ticket_id",
    speaker="author.name|author_id",
    role="author.role",
    text="body|plain_body",
    time="created_at",
    is_said=lambda comment: comment.get("public", True),  # The others are notes among agents.
    of_chat={"subject": "subject", "status": "status"},
)
EXPORTS = [
    TICKET,
    replace(TICKET, marks=["requester_id|requester.id", "description", "via.channel"]),
    replace(
        TICKET,
        marks=["author_id", "html_body", "audit_id"],
        messages=lambda comment: [comment],
        conversation=lambda comment: comment.get("ticket_id", 0),
    ),
    Chats(
        "Zendesk Chat",
        marks=[
            lambda chat: str(get(chat, "history.0.type|type")).startswith(("chat.", "offline_msg")),
            "visitor|history",
        ],
        messages=events,
        conversation="id",
        speaker="name|nick",
        role=lambda event: AGENT if event.get("sender_type") == "Trigger" else event.get("sender_type"),
        text="msg",
        time="timestamp",
        is_said=lambda event: event.get("type") in ("chat.msg", "chat.file"),
        of_chat={name: name for name in ("department_name", "rating", "tags")},
    ),
]

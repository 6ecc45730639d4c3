"""Zendesk: a ticket's comments from the API, or the account's JSON export, which has a ticket a line."""

from typing import Any

from ...core.turns import AGENT, CUSTOMER
from .export import Chats, get


def comments(ticket: dict[str, Any]) -> list[Any]:
    """Each with its author, where the file says who they are."""
    people = [*(ticket.get("users") or ()), *map(ticket.get, ("requester", "submitter", "assignee"))]
    known = {person["id"]: person for person in people if person}
    requester = get(ticket, "requester_id|requester.id")

    def author(number: int) -> dict[str, Any]:
        role = None if requester is None else CUSTOMER if number == requester else AGENT
        return {"role": role} | known.get(number, {})

    return [comment | {"author": author(comment["author_id"])} for comment in ticket.get("comments") or ()]


EXPORT = Chats(
    "Zendesk",
    marks=["comments.0.author_id", "comments.0.html_body|comments.0.plain_body|comments.0.audit_id|comments.0.via"],
    messages=comments,
    conversation="id|ticket_id",
    speaker="author.name|author_id",
    role="author.role",
    text="body|plain_body",
    time="created_at",
    is_said=lambda comment: comment.get("public", True),  # The others are notes among agents.
    of_chat={"subject": "subject", "status": "status"},
)

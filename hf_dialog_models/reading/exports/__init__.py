"""JSON as particular programs write it. To add one, describe it in a module and list it here."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any

from . import (
    chatgpt,
    claude,
    connect,
    convokit,
    discord,
    intercom,
    meta,
    recognisers,
    slack,
    teams,
    telegram,
    twilio,
    whatsapp,
    zendesk,
)
from .export import Export

EXPORTS: list[Export] = [
    chatgpt.EXPORT,
    claude.EXPORT,
    connect.EXPORT,
    discord.EXPORT,
    intercom.EXPORT,
    meta.EXPORT,
    teams.EXPORT,
    telegram.EXPORT,
    twilio.EXPORT,
    *slack.EXPORTS,
    *zendesk.EXPORTS,
    *recognisers.EXPORTS,
]
BUNDLES = [*(module.BUNDLE for module in (chatgpt, claude, convokit, meta, slack)), *whatsapp.BUNDLES]


def recognise(record: Any) -> Export | None:
    return next((export for export in EXPORTS if export.recognises(record)), None) if isinstance(record, dict) else None


def bundled(paths: Sequence[PurePosixPath]) -> tuple[set[PurePosixPath], set[PurePosixPath]]:
    """Of the files that belong to known exports: those that hold conversations, and all."""
    chats: set[PurePosixPath] = set()
    covered: set[PurePosixPath] = set()
    for bundle in BUNDLES:
        members = bundle.members(paths)
        chats |= {path for path in members if any(map(path.match, bundle.holds))}
        covered |= members
    return chats, covered

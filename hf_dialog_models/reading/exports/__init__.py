"""JSON as particular programs write it. To add one, describe it in a module and list it here."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any

from . import chatgpt, claude, convokit, discord, intercom, meta, recognisers, slack, telegram, zendesk
from .export import Export

EXPORTS: list[Export] = [
    chatgpt.EXPORT,
    claude.EXPORT,
    discord.EXPORT,
    intercom.EXPORT,
    meta.EXPORT,
    slack.EXPORT,
    telegram.EXPORT,
    zendesk.EXPORT,
    *recognisers.EXPORTS,
]
BUNDLES = [chatgpt.BUNDLE, claude.BUNDLE, convokit.BUNDLE, meta.BUNDLE, slack.BUNDLE, telegram.BUNDLE]


def recognise(record: Any) -> Export | None:
    return next((export for export in EXPORTS if export.recognises(record)), None) if isinstance(record, dict) else None


def chats_among(paths: Sequence[PurePosixPath]) -> list[PurePosixPath]:
    """The files that hold conversations, if these are the files of a known export."""
    return next(filter(None, (bundle.chats(paths) for bundle in BUNDLES)), [])

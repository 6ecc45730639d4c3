"""Slack's export: a folder a channel, a file a day, and the people in users.json. A thread is a conversation."""

import html
import json
import re
from collections.abc import Iterator
from typing import Any

from ..blocks import Place, Row, turn
from ..source import Source
from ..speech import UNKNOWN_SPEAKER
from .export import Bundle, Export, get

SAID = (None, "bot_message", "file_share", "me_message", "thread_broadcast", "reply_broadcast", "file_comment")
REFERENCE = re.compile(r"<([@#!]?)([^<>|]*)(?:\|([^<>]*))?>")


class Slack(Export):
    def turns(self, record: Any, place: Place, source: Source) -> Iterator[Row]:
        """A record is a message, or a page of them from the API."""
        source.id_prefix = ""  # A channel goes on in the next day's file.
        for message in record.get("messages", [record]):
            yield from self.said(message, place, source)

    def said(self, message: Any, place: Place, source: Source) -> Iterator[Row]:
        if message.get("subtype") not in SAID:
            source.counts["skipped notices"] += 1
            return
        people, channel = users(source), source.path.parent.name or source.id

        def spelt_out(match: re.Match[str]) -> str:
            mark, target, label = match.groups()
            return mark.replace("!", "@") + (people.get(target) or label or target).removeprefix("@")

        speaker = people.get(message.get("user")) or get(message, "user_profile.real_name|username|user|bot_id")
        text = html.unescape(REFERENCE.sub(spelt_out, message.get("text") or ""))
        thread = message.get("thread_ts")
        fields = {"conversation": f"{channel}/{thread}" if thread else channel, "time": message["ts"]}
        yield turn(place, speaker or UNKNOWN_SPEAKER, text, fields, channel=channel, ts=message["ts"])


def users(source: Source) -> dict[str, str]:
    path = source.path.parent.parent / "users.json"
    if str(path) not in source.lookups:
        source.lookups[str(path)] = {}
        if path in source.neighbours:
            with source.neighbours[path]() as file:
                names = {user["id"]: get(user, "real_name|profile.real_name|name") for user in json.load(file.bytes())}
            source.lookups[str(path)] = names
    return source.lookups[str(path)]


EXPORTS = [
    Slack("Slack", marks=[lambda record: record.get("type") == "message", "ts", "user|bot_id|subtype"]),
    Slack("Slack", marks=["ok", "messages.0.ts"]),
]
BUNDLE = Bundle(marks=["users.json", "channels.json"], holds=["*/????-??-??.json"])

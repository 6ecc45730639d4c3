"""Zoom's saved chat: `10:02:11 From Ana to Everyone: text`, where since 2021 the text is on the lines below."""

import re
from collections.abc import Iterator

from ..blocks import Row
from ..source import Source
from .lines import STAMP, Lines, Other, Said, join_lines

FROM_TO = {"From": "to", "De": "à|a|para", "Von": "an", "Da": "a", "Van": "naar|aan", "От": "кому", "開始": "に"}
# The chat of a cloud recording has just the name, between tabs.
HEADING = re.compile(
    rf"(?P<stamp>{STAMP})(?:\s{{1,4}}(?P<from>{'|'.join(FROM_TO)})\s{{1,4}}|\t(?=[^:\t]{{1,200}}:\t))"
    r"(?P<names>[^:]{1,200}):(?P<text>.*)"
)
REACTION = re.compile(
    r"(Reacted to|Removed a .{1,12} reaction from|Se ha reaccionado a|Reagiu a|A réagi à|Hat auf) [\"“«„].*", re.DOTALL
)
QUOTATION = re.compile(
    r"(Replying to|Respondiendo a|Respondendo a|Répondre à|Antwort auf) [\"“«„].{0,60}?[\"”»“]:?\n+", re.DOTALL
)


def recognises(lines: list[str]) -> bool:
    """A transcript's "De Niro: text" also follows a time, but not on each line that has one."""
    stamped = [line for line in lines if re.match(STAMP, line)]
    return bool(HEADING.match(lines[0])) and 10 * sum(bool(HEADING.match(line)) for line in stamped) > 9 * len(stamped)


def read(lines: Lines, source: Source) -> Iterator[Row]:
    for said in join_lines(lines, parse, source):
        if REACTION.fullmatch(said.text):
            source.counts["skipped reactions"] += 1
        else:
            said.text = said.text[quotation.end() :] if (quotation := QUOTATION.match(said.text)) else said.text
            yield said.row()


def parse(line: str) -> Said | Other:
    if not (heading := HEADING.match(line)):
        return Other.CONTINUATION
    to = FROM_TO.get(heading["from"])
    sender = re.split(rf"(?i)\s(?:{to})\s", heading["names"])[0] if to else heading["names"]
    return Said(sender, heading["text"].strip(), heading["stamp"])

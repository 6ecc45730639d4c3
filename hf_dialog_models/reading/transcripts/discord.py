"""DiscordChatExporter's plain text: `[1/15/2024 10:30 AM] Ana`, with the message on the lines below."""

import re
from collections.abc import Iterator

from ..blocks import Row
from ..source import Source
from .lines import CLOCK, Lines, Other, Said, join_lines

RULE = "=" * 62
HEADING = re.compile(rf"\[(?P<stamp>\d[^\[\]]{{5,20}}\s{CLOCK})\] (?P<name>.{{1,80}}?)(?: \(pinned\))?")
EXTRAS = {RULE, "{Attachments}", "{Embed}", "{Stickers}", "{Reactions}"}  # Each ends a message's own words.
NOTICE = re.compile(r"(Joined the server|Pinned a message|Started a thread|Started a call that lasted .{1,30})\.")


def recognises(lines: list[str]) -> bool:
    return lines[0] == RULE and any(line.startswith("Guild: ") for line in lines[1:2])


def read(lines: Lines, source: Source) -> Iterator[Row]:
    for said in join_lines(lines, parse, source):
        if NOTICE.fullmatch(said.text):
            source.counts["skipped notices"] += 1
        else:
            yield said.row()


def parse(line: str) -> Said | Other:
    if heading := HEADING.fullmatch(line):
        return Said(heading["name"], "", heading["stamp"])
    return Other.SYSTEM if line in EXTRAS else Other.CONTINUATION

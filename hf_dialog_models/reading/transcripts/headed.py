"""Transcripts in which a line with a name and a time heads each turn: Otter's, Teams', Rev's and Zoom's captions."""

import re
from collections.abc import Iterator
from itertools import islice

from ..blocks import Row
from ..source import Source
from .lines import CLOCK, Lines, Other, Said, join_lines
from .named import is_prose

NAME = r"[^\W\d][^:!?\t]{0,79}?"
HEADINGS = [
    re.compile(pattern)
    for pattern in (
        rf"\[(?P<name>[^\t]{{1,80}})\] (?P<stamp>{CLOCK})",
        rf"(?P<name>{NAME})(?:\s\s|\t)\s{{0,8}}(?P<stamp>{CLOCK})",
        rf"(?P<name>{NAME}):? [\[(](?P<stamp>{CLOCK})[\])]:?",
        rf"\[?(?P<stamp>{CLOCK})\]?\s{{1,4}}(?:- )?(?P<name>{NAME})(?<![.,])",
        rf"(?P<name>{NAME}) (?P<stamp>{CLOCK})",
    )
]
NOTICE = re.compile(r"Transcribed by https://otter\.ai|.{1,80} (started|stopped) transcription")


def recognises(lines: list[str]) -> bool:
    return heading_of(lines) is not None


def heading_of(lines: list[str]) -> re.Pattern[str] | None:
    """A heading comes near the top, has text below it, and is more common than `Name: text`."""
    named = sum(bool(re.match(r"[^:]{1,40}(?<!\d): ", line)) for line in lines)
    for pattern in HEADINGS:
        found = [
            at for at, line in enumerate(lines) if (match := pattern.fullmatch(line)) and not is_prose(match["name"])
        ]
        if len(found) > max(named, bool(found and found[0])) and found[0] < 20 and 2 * len(found) <= len(lines) + 1:
            return pattern
    return None


def read(lines: Lines, source: Source) -> Iterator[Row]:
    pattern = heading_of([line for _, line in islice(lines(), 400) if line]) or HEADINGS[1]

    def parse(line: str) -> Said | Other:
        if (heading := pattern.fullmatch(line)) and not is_prose(heading["name"]):
            return Said(heading["name"], "", heading["stamp"])
        return Other.SYSTEM if NOTICE.fullmatch(line) else Other.CONTINUATION

    return (said.row() for said in join_lines(lines, parse, source))

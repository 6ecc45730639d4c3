"""Transcripts in which a line with a name and a time heads each turn: Otter's, Teams', Rev's and Zoom's captions."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from ..blocks import Row
from ..source import Source
from .lines import CLOCK, Lines, Other, Said, join_lines
from .named import is_prose

NAME = r"[^\W\d][^:!?\t]{0,79}?"
TITLE_LINES = 20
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
CREDIT = re.compile(r"Transcribed by https://otter\.ai")
# After a name, in many languages: "Ana stopped transcription".
NOTICE = re.compile(r"(?i)(?: \S{1,15}){1,4} tra?n?s[ck]ri\w{3,9}(?: \w{3,15})?")


def recognises(lines: list[str]) -> bool:
    return heading_of(lines) is not None


def heading_of(lines: list[str]) -> re.Pattern[str] | None:
    """A heading comes near the top, has text below it, and is more common than `Name: text`."""
    named = sum(bool(re.match(r"[^:]{1,40}(?<!\d): ", line)) for line in lines)
    for pattern in HEADINGS:
        heads = [bool((match := pattern.fullmatch(line)) and not is_prose(match["name"])) for line in lines]
        found = [at for at, (this, below) in enumerate(pairwise(heads)) if this and not below]
        if found and found[0] < TITLE_LINES and len(found) > max(named, found[0] > 0, sum(heads) / 2):
            return pattern
    return None


def read(lines: Lines, source: Source) -> Iterator[Row]:
    pattern = heading_of([line for _, line in islice(lines(), 400) if line]) or HEADINGS[1]
    names: set[str] = set()

    def parse(line: str) -> Said | Other:
        if (heading := pattern.fullmatch(line)) and not is_prose(heading["name"]):
            names.add(heading["name"].strip())
            return Said(heading["name"], "", heading["stamp"])
        may_be_notice = len(line) < 200 and NOTICE.search(line)
        is_notice = may_be_notice and any(line.startswith(name) and NOTICE.fullmatch(line, len(name)) for name in names)
        return Other.SYSTEM if is_notice or CREDIT.fullmatch(line) else Other.CONTINUATION

    return (said.row() for said in join_lines(lines, parse, source))

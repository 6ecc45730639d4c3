"""Transcripts with a `Name: text` line a turn."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from ...core.errors import InputError
from ...core.turns import MAX_TURNS
from ..blocks import Row
from ..cells import as_name
from ..source import Source
from .lines import ABOVE, JOINED, STAMP, Lines, Other, Said, join_lines

PHONE = r"\+?\(?\d[\d ().*-]{4,24}\d"  # Zoom hides a caller's middle digits with asterisks.
TAG = r"[\[(][^\[\]():]{1,30}[\])]"
NICKNAME = r"""["“][^:"“”]{1,30}["”](?=\ \w)"""
NAME = rf"""{PHONE}|(?:[\w@]|{TAG})(?:[^:：!?"“”<>=*\n]|{NICKNAME}){{0,59}}?"""
# The colon must not be that of a link, a time or a smiley.
SPEAKER_LINE = re.compile(
    rf"""\ ?(?:[\[(]?(?P<before>{STAMP})[\])]?\s*(?:-\s)?)?
    (?P<bold>\*\*)?(?P<name>{NAME})
    (?:\s*[\[(](?P<after>{STAMP})[\])])?
    (?(bold)(?:\*\*:|:\*\*)|[:：](?!//|(?<=\d:)\d|\)|\((?!\w)))\s*(?P<text>.*)""",
    re.VERBOSE | re.DOTALL,
)
EVENT = re.compile(rf"[\[(]?{STAMP}[\])]?\s\*\*\* .* \*\*\*")  # A live chat's "(9:15) *** Ana left ***".
FUNCTION_WORD = re.compile(r"(?i)\b(an?|the|this|that|here|is|are|was|i|you|we|it|my|your|to|of|for|and|one|two)\b")
HEADINGS = {"title", "date", "time", "subject", "topic", "meeting", "participants", "attendees", "duration", "location"}
# How the lines of a form end, as in "Order number: 7", and what they hold.
FIELD = re.compile(
    r"(?i)(\b(id|no\.?|nr\.?|ref|reference|name|code|e-?mail|phone|tel|mobile|address|postcode|zip|order|account|item|"
    r"product|size|colou?r|price|total|amount|date|time|status|reason|subject|error|note|link|url|ps|p\.s\.|step \d+|"
    r"pedido|commande|adresse|dirección|endereço|correo|teléfono|téléphone|telefon|nombre|nom)|n[uú]m+b?[eé]ro?|#)$"
)
LONGEST_VALUE = 60
VALUE = re.compile(r"\S*[\d@]\S*(?: \S*\d\S*)*|https?://\S+")


def read(lines: Lines, source: Source) -> Iterator[Row]:
    names = Counter[str | None]()
    for said in spoken_lines(lines, source):
        if names or str(said.speaker).lower() not in HEADINGS:
            names[said.speaker] += 1
            yield said.row()
        else:
            source.counts[ABOVE] += 1
    count = names.total() + source.counts[ABOVE] + source.counts[JOINED]
    if count and not names:
        raise InputError(
            f"{source.name}: seems to be prose or notes, as no line reads like 'Name: text'; "
            "start each turn that way, or if it is no transcript, name its --format"
        )
    if names and not source.options.format and not are_speakers(names, count, opens=not source.counts[ABOVE]):
        raise InputError(
            f"{source.name}: only {names.total()} of {count} lines read like 'Name: text', the first as "
            f"{next(iter(names))!r}; start each turn that way, or if each does, pass --format transcript"
        )


def spoken_lines(lines: Lines, source: Source) -> Iterator[Said]:
    fields = form_fields(lines)

    def parse(line: str) -> Said | Other:
        if line.endswith("***") and EVENT.fullmatch(line):
            return Other.SYSTEM
        said = parse_speaker_line(line)
        return said if said and (said.stamp or said.speaker not in fields) else Other.CONTINUATION

    return join_lines(lines, parse, source)


def form_fields(lines: Lines) -> set[str | None]:
    """Names such as "Order number" that belong to a speaker's text. A conversation needs two speakers without them."""
    stamped, plain, talkers = Counter[str | None](), Counter[str | None](), set()
    for said in islice(filter(None, (parse_speaker_line(line) for _, line in lines())), MAX_TURNS):
        (stamped if said.stamp else plain)[said.speaker] += 1
        if not VALUE.fullmatch(said.text[:LONGEST_VALUE]):
            talkers.add(said.speaker)
    if len(stamped) > 1 and stamped.total() > plain.total():
        return plain.keys() - stamped.keys()
    speakers = {name for name in talkers if not FIELD.search(str(name))} | stamped.keys()
    # Somebody who only ever says a number is still a speaker, if they come back as often as others do.
    regulars = {name for name in plain if plain[name] > 1 and 4 * plain[name] > plain.total()}
    return plain.keys() - speakers - regulars if len(speakers) > 1 else set()


def are_speakers(names: Counter[str | None], lines: int, opens: bool) -> bool:
    """Tell speakers from a stray "Agenda:". Few lines have a name when turns are long, so look for an exchange too."""
    returning = sum(count > 1 for count in names.values())
    is_exchange = len(names) > 1 and (opens or returning > 1 or 3 * names.total() >= lines)
    return is_exchange or (2 * names.total() >= lines if opens else 2 * names.total() > lines)


def parse_speaker_line(line: str) -> Said | None:
    match = SPEAKER_LINE.match(line)
    if not match or is_prose(match["name"]):
        return None
    return Said(as_name(match["name"]), match["text"], match["before"] or match["after"])


@lru_cache(maxsize=1024)
def is_prose(name: str) -> bool:
    """Tell "Here is the thing" from "Customer service agent" and "Head of Sales"."""
    words = re.sub(rf"\(.*\)|{TAG}|{PHONE}", "", name).split()
    return len(words) > 6 or (len(words) > 2 and words[-1].islower() and bool(FUNCTION_WORD.search(name)))

"""Transcripts with a `Name: text` line a turn."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from enum import Enum, auto

from ...core.errors import InputError
from ..dialogue import MAX_TURN_CHARACTERS
from .cells import as_name
from .source import Source
from .turn import Turn

CLOCK = r"\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d+)?(?:\s?[AaPp][Mm]\b)?"
STAMP = rf"(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}(?:T|,?\s+))?{CLOCK}(?:Z|[+-]\d\d:?\d\d)?"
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
FUNCTION_WORD = re.compile(r"(?i)\b(an?|the|this|that|here|is|are|was|i|you|we|it|my|your|to|of|for|and|one|two)\b")
COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
HEADINGS = {"title", "date", "time", "subject", "topic", "meeting", "participants", "attendees", "duration", "location"}
ABOVE = "lines above the first turn"
JOINED = "lines with no name, joined to the turn above"


class Other(Enum):
    """What a line is when it does not start a turn."""

    CONTINUATION = auto()
    SYSTEM = auto()


def read_transcript(source: Source) -> Iterator[Turn]:
    names = Counter[str | None]()
    for turn in join_lines(source, parse_speaker_line):
        if names or str(turn.speaker).lower() not in HEADINGS:
            names[turn.speaker] += 1
            yield turn
        else:
            source.skipped[ABOVE] += 1
    lines = names.total() + source.skipped[ABOVE] + source.guessed[JOINED]
    if names and not source.options.format and not are_speakers(names, lines, opens=not source.skipped[ABOVE]):
        raise InputError(
            f"{source.name}: only {names.total()} of {lines} lines read like 'Name: text', the first as "
            f"{next(iter(names))!r}; start each turn that way, or if each does, pass --format transcript"
        )


def are_speakers(names: Counter[str | None], lines: int, opens: bool) -> bool:
    """Tell speakers from a stray "Agenda:". Few lines have a name when turns are long, so look for an exchange too."""
    returning = sum(count > 1 for count in names.values())
    is_exchange = len(names) > 1 and (opens or returning > 1 or 3 * names.total() >= lines)
    return is_exchange or (2 * names.total() >= lines if opens else 2 * names.total() > lines)


def parse_speaker_line(line: str, place: str) -> Turn | Other:
    match = SPEAKER_LINE.match(line)
    if not match or is_prose(match["name"]):
        return Other.CONTINUATION
    clock = match["before"] or match["after"]
    return Turn(place, as_name(match["name"], place), match["text"], {"timestamp": clock} if clock else {})


def is_prose(name: str) -> bool:
    """Tell "Here is the thing" from "Customer service agent" and "Head of Sales"."""
    words = re.sub(rf"\(.*\)|{TAG}|{PHONE}", "", name).split()
    return len(words) > 6 or (len(words) > 2 and words[-1].islower() and bool(FUNCTION_WORD.search(name)))


def numbered_lines(source: Source) -> Iterator[tuple[int, str]]:
    """Lines without the colour codes of a terminal's log, which would hide the names."""
    return ((number, COLOUR_CODE.sub("", line).rstrip()) for number, line in enumerate(source.lines(), 1))


def join_lines(source: Source, parse: Callable[[str, str], Turn | Other]) -> Iterator[Turn]:
    """Turns, each with the lines that continue it."""
    turn, gap, started = None, "", False
    for number, line in numbered_lines(source):
        if not line:
            gap += "\n"
            continue
        parsed = parse(line, source.line(number))
        if parsed is not Other.CONTINUATION:
            if turn:
                yield turn
            turn, started = parsed if isinstance(parsed, Turn) else None, True
        elif turn:
            source.guessed[JOINED] += 1
            turn.text = f"{turn.text}\n{gap}{line.lstrip()}" if turn.text else line.lstrip()
            if len(turn.text) > MAX_TURN_CHARACTERS:
                break  # The spool refuses it.
        if turn is None:
            source.skipped["system lines" if started else ABOVE] += 1
        gap = ""
    if turn:
        yield turn
    elif source.skipped and not started:
        raise InputError(f"{source.name}: no line reads like 'Name: text'; if it is no transcript, name its --format")

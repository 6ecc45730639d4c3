"""Transcripts with a `Name: text` line a turn."""

import re
from collections.abc import Callable, Iterator
from enum import Enum, auto

from ...errors import InputError
from ..dialogue import MAX_TURN_CHARACTERS
from .cells import as_name
from .source import Source
from .turn import Turn

CLOCK = r"\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d+)?(?:\s?[AaPp][Mm]\b)?"
SPEAKER_LINE = re.compile(
    rf"""\ ?(?:[\[(]?(?P<before>{CLOCK})[\])]?\s*(?:-\s)?)?
    (?P<bold>\*\*)?(?P<name>[\w@][^:：!?"“”<>=*\n]{{0,59}}?)
    (?:\s*[\[(](?P<after>{CLOCK})[\])])?
    (?(bold)(?:\*\*:|:\*\*)|[:：](?!//|(?<=\d:)\d|[()]))\s*(?P<text>.*)""",
    re.VERBOSE | re.DOTALL,
)
FUNCTION_WORD = re.compile(r"(?i)\b(an?|the|this|that|here|is|are|was|i|you|we|it|my|your|to|of|for|and|one|two)\b")
COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
HEADINGS = {"title", "date", "time", "subject", "topic", "meeting", "participants", "attendees", "duration", "location"}


class Other(Enum):
    """What a line is when it does not start a turn."""

    CONTINUATION = auto()
    SYSTEM = auto()


def read_transcript(source: Source) -> Iterator[Turn]:
    started = False
    for turn in join_lines(source, parse_speaker_line):
        started = started or str(turn.speaker).lower() not in HEADINGS
        if started:
            yield turn
        else:
            source.skipped["lines above the first turn"] += 1


def parse_speaker_line(line: str, place: str) -> Turn | Other:
    match = SPEAKER_LINE.match(line)
    if not match or is_prose(match["name"]):
        return Other.CONTINUATION
    clock = match["before"] or match["after"]
    return Turn(place, as_name(match["name"], place), match["text"], {"timestamp": clock} if clock else {})


def is_prose(name: str) -> bool:
    """Tell "Here is the thing" from "Customer service agent" and "Head of Sales"."""
    words = re.sub(r"\(.*\)", "", name).split()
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
            turn.text = f"{turn.text}\n{gap}{line.lstrip()}" if turn.text else line.lstrip()
            if len(turn.text) > MAX_TURN_CHARACTERS:
                break  # The spool refuses it.
        if turn is None:
            source.skipped["system lines" if started else "lines above the first turn"] += 1
        gap = ""
    if turn:
        yield turn
    elif source.skipped and not started:
        raise InputError(f"{source.name}: no line reads like 'Name: text'; if it is no transcript, name its --format")

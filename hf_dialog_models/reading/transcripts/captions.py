"""WebVTT and SubRip. Teams names a speaker as `<v Name>text` or on a line of its own, and Zoom as `Name: text`."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, groupby, islice, pairwise
from typing import Any

from ..blocks import Row
from ..source import Source
from ..speech import Cue, sentences
from .lines import Lines
from .named import FIELD, are_speakers, parse_speaker_line

TIME = r"(?:\d{1,3}:)?\d\d?:\d\d?(?:[.,]\d{1,3})?"
TIMING = re.compile(rf"\s*({TIME})\s*-->\s*({TIME})(?:\s.*)?")
UNPADDED = re.compile(r"\d:\d:")  # As Teams' old Word files write the first times. They give the name a line.
VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")
# Zoom does not escape "<", so only what looks like a tag is one.
MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>|<[\d:.]+>|\{\\[^{}]*\}")
BRACKETED_NAME = re.compile(r"\[((?i:speaker)[ _]?\w{1,3})\]:?\s*(.*)")
SAMPLE_CUES = 1_000


def recognises(lines: list[str]) -> bool:
    return lines[0].lstrip().startswith("WEBVTT") or any(TIMING.fullmatch(line) for line in lines[:5])


def read(lines: Lines, source: Source) -> Iterator[Row]:
    return sentences(with_written_names(read_cues(lines, source), source), source)


def with_written_names(cues: Iterator[Cue], source: Source) -> Iterator[Cue]:
    """Take `Name:` for a cue's speaker, if the file names its speakers that way."""
    sample = list(islice(cues, SAMPLE_CUES))
    written = [split_name(cue) for cue in sample]
    names = Counter[str | None](named[0] for named in written if named)
    trusted = bool(names) and are_speakers(names, len(sample), opens=written[0] is not None)
    fields = {name for name, count in names.items() if count == 1 and FIELD.fullmatch(str(name))}  # As "Note:" is.
    for cue in chain(sample, cues):
        if (named := split_name(cue)) and trusted and named[0] not in fields:
            cue.speaker, cue.text = named
        elif named:
            source.counts["cues like 'Name: text' kept as text, since few cues have a name"] += 1
        yield cue


def split_name(cue: Cue) -> tuple[str | None, str] | None:
    if cue.speaker:
        return None
    if match := BRACKETED_NAME.fullmatch(cue.text):
        return match[1], match[2]
    said = parse_speaker_line(cue.text.removeprefix(">>").lstrip())
    return (said.speaker, said.text) if said else None


def read_cues(lines: Lines, source: Source) -> Iterator[Cue]:
    names_have_lines = None
    above: list[str] = []
    for number, timing, body in timed_blocks(lines, source):
        if names_have_lines is None:
            names_have_lines = bool(UNPADDED.match(timing[1])) and len(body) > 1 and "<v" not in body[0]
        if names_have_lines and len(body) > 1:
            body = [f"<v {html.escape(body[0])}>", *body[1:]]
        # YouTube's automatic captions roll: each cue starts with the last line of the one before.
        plain = [MARKUP.sub("", line).strip() for line in body]
        rolls = bool(above) and plain[:1] == above[-1:] and "align:start position:0%" in timing[0]
        above = plain or above
        if rolls and not (body := body[1:]):
            continue
        text, *voices = VOICE.split(" ".join(line.strip() for line in body))
        said = [(None, text)] if text.strip() or not voices else []
        for speaker, text in [*said, *zip(voices[::2], voices[1::2], strict=True)]:
            clean = html.unescape(MARKUP.sub("", text)).strip()
            yield Cue(number, speaker and html.unescape(speaker), clean, seconds(timing[1]), seconds(timing[2]))


def timed_blocks(lines: Lines, source: Source) -> Iterator[tuple[int, re.Match[str], list[str]]]:
    """Each cue's line, times and lines of text. Untidy files lack the blank line between cues, or have one within."""
    cue: Any = None
    for blank, block in groupby(lines(), key=lambda line: not line[1]):
        numbers, texts = zip(*block, strict=True)
        is_header = texts[0].lstrip().startswith(("WEBVTT", "NOTE", "STYLE", "REGION", "Style:", "##"))
        starts = [at for at, text in enumerate(texts) if "-->" in text and TIMING.fullmatch(text)]
        if blank or (is_header and not starts):
            continue
        above = texts[: starts[0]] if starts else texts
        is_id = bool(starts) and " " not in "".join(above)
        if cue and not cue[2] and not is_id and "-->" not in "".join(above):
            cue[2].extend(above)
        elif not starts or (len(above) > 1 and not is_header):
            cause = "expected a cue: '00:00:01.000 --> 00:00:02.000', its text, then a blank line"
            raise source.error(numbers[0], cause)
        for start, end in pairwise([*starts, len(texts)]):
            if cue:
                yield cue
            has_next_number = start + 2 < end < len(texts) and texts[end - 1].isdigit()
            cue = numbers[start], TIMING.fullmatch(texts[start]), list(texts[start + 1 : end - has_next_number])
    if cue:
        yield cue


def seconds(time: str) -> float:
    return sum(float(part) * 60**power for power, part in enumerate(reversed(time.replace(",", ".").split(":"))))

"""WebVTT captions, as Teams (`<v Name>text`) and Zoom (`Name: text`) write them."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, groupby, islice

from ...core.errors import InputError
from .cells import as_name
from .rows import SAMPLE_ROWS
from .source import Source
from .transcript import JOINED, are_speakers, numbered_lines, parse_speaker_line
from .turn import Turn

SENTENCE_END = re.compile(r"[.!?…。！？][\"'”’)\]]*$")
BARE_LESS_THAN = re.compile(r"<(?![/a-z][^<>]*>|[\d:.]+>)")  # Zoom does not escape it, so it would open a tag.
# Automatic captions may have no full stops at all, so a pause or sheer length also ends a turn.
MAX_PAUSE_MILLISECONDS = 5_000
MAX_JOINED_CHARACTERS = 1_000
UNKNOWN_SPEAKER = "Unknown"

Cue = tuple[Turn, int, int]  # With its start and end in milliseconds.


def read_captions(source: Source) -> Iterator[Turn]:
    turns = join_sentences(with_written_names(read_cues(source), source), source)
    sample = list(islice(turns, SAMPLE_ROWS))
    has_speakers = any(turn.speaker for turn in sample)
    for turn in chain(sample, turns):
        if has_speakers and not turn.speaker:
            turn.speaker = UNKNOWN_SPEAKER
            source.guessed[f"turns with no name, given to {UNKNOWN_SPEAKER}"] += 1
        yield turn


def with_written_names(cues: Iterator[Cue], source: Source) -> Iterator[Cue]:
    """Take `Name:` for a cue's speaker, if the file names its speakers that way."""
    sample = list(islice(cues, SAMPLE_ROWS))
    written = [split_name(turn) for turn, _, _ in sample]
    names = Counter(turn.speaker for turn in written if turn)
    trusted = bool(names) and are_speakers(names, len(sample), opens=written[0] is not None)
    for turn, start, end in chain(sample, cues):
        if named := split_name(turn):
            if trusted:
                turn.speaker, turn.text = named.speaker, named.text
            else:
                source.guessed["cues like 'Name: text' kept as text, since few cues have a name"] += 1
        yield turn, start, end


def split_name(turn: Turn) -> Turn | None:
    named = None if turn.speaker else parse_speaker_line(turn.text, turn.place)
    return named if isinstance(named, Turn) else None


def join_sentences(cues: Iterator[Cue], source: Source) -> Iterator[Turn]:
    turn, last_end = None, 0
    for cue, start, end in cues:
        if turn and cue.speaker in (turn.speaker, None) and is_unfinished(turn.text, pause=start - last_end):
            source.guessed[JOINED] += cue.speaker != turn.speaker
            turn.text = f"{turn.text} {cue.text}".strip()
            turn.extras["end"] = cue.extras["end"]
        else:
            if turn:
                yield turn
            turn = cue
        last_end = end
    if turn:
        yield turn


def is_unfinished(text: str, pause: int) -> bool:
    return (
        0 < len(text) < MAX_JOINED_CHARACTERS and pause <= MAX_PAUSE_MILLISECONDS and not SENTENCE_END.search(text[-5:])
    )


def read_cues(source: Source) -> Iterator[Cue]:
    """The library gets a block at a time: given a file, it holds it all and drops stray text without a word."""
    import webvtt

    for blank, block in groupby(numbered_lines(source), key=lambda line: not line[1]):
        numbers, lines = zip(*block, strict=True)
        is_header = lines[0].lstrip().startswith(("WEBVTT", "NOTE", "STYLE", "REGION"))
        if blank or (is_header and not any("-->" in line for line in lines)):
            continue
        place = source.line(numbers[0])
        try:
            captions = webvtt.from_buffer(["WEBVTT", "", *lines], strict=True).captions
        except webvtt.errors.MalformedCaptionError:
            captions = []
        if len(captions) != 1:
            raise InputError(f"{place}: expected a cue: '00:00:01.000 --> 00:00:02.000', its text, then a blank line")
        caption = captions[0]
        start, end = caption.start_time.in_milliseconds(), caption.end_time.in_milliseconds()
        for voice in re.split(r"(?<=\S)\s*(?=<v[ .])", " ".join(line.strip() for line in caption.lines)):
            caption.lines = [BARE_LESS_THAN.sub("&lt;", voice)]
            speaker = as_name(html.unescape(caption.voice or ""), place)
            times = {"start": caption.start, "end": caption.end}
            yield Turn(place, speaker, html.unescape(caption.text), times), start, end

"""Timed pieces of speech, from captions or a recogniser, joined into turns."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from .blocks import Place, Row, turn
from .source import Source

SENTENCE_END = re.compile(r"[.!?…。！？؟।][\"'”’)\]]*$")
# Automatic captions may have no full stops at all, so a pause or sheer length also ends a turn.
MAX_PAUSE_SECONDS = 5
MAX_JOINED_CHARACTERS = 1_000
UNKNOWN_SPEAKER = "Unknown"
SAMPLE_TURNS = 1_000


@dataclass(slots=True)
class Cue:
    place: Place
    speaker: Any
    text: str
    start: float  # In seconds.
    end: float


def sentences(cues: Iterable[Cue], source: Source, are_words: bool = False) -> Iterator[Row]:
    """A turn is a speaker's cues up to the end of a sentence, or all their words until somebody else speaks."""
    turns = joined(cues, source, are_words)
    sample = list(islice(turns, SAMPLE_TURNS))
    has_speakers = any(cue.speaker is not None for cue in sample)
    for cue in chain(sample, turns):
        if has_speakers and cue.speaker is None:
            cue.speaker = UNKNOWN_SPEAKER
            source.counts[f"turns with no name, given to {UNKNOWN_SPEAKER}"] += 1
        yield turn(cue.place, cue.speaker, cue.text, start=clock(cue.start), end=clock(cue.end))


def joined(cues: Iterable[Cue], source: Source, are_words: bool) -> Iterator[Cue]:
    def is_unfinished(last: Cue, pause: float) -> bool:
        runs_on = (are_words and last.speaker is not None) or not SENTENCE_END.search(last.text[-5:])
        return runs_on and 0 < len(last.text) < MAX_JOINED_CHARACTERS and pause <= MAX_PAUSE_SECONDS

    last = None
    for cue in cues:
        if last and cue.speaker in (last.speaker, None) and is_unfinished(last, pause=cue.start - last.end):
            source.counts["cues with no name, joined to the turn above"] += cue.speaker != last.speaker
            last.text, last.end = f"{last.text} {cue.text}".strip(), cue.end
        else:
            if last:
                yield last
            last = cue
    if last:
        yield last


def clock(seconds: float) -> str:
    minutes, thousandths = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{thousandths / 1000:06.3f}"

"""Text in which each file is one conversation. A layout is a way to tell it, and a function from lines to turns."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..blocks import Block, Row, blocks_of
from ..source import Source
from . import captions, discord, headed, named, whatsapp, word, zoom
from .lines import Lines, numbered


class Transcript(NamedTuple):
    recognises: Callable[[list[str]], bool]  # By the first lines that are not blank.
    read: Callable[[Lines, Source], Iterator[Row]]


TRANSCRIPTS = {
    "vtt": Transcript(captions.recognises, captions.read),
    "srt": Transcript(captions.recognises, captions.read),
    "discord": Transcript(discord.recognises, discord.read),
    "zoom": Transcript(zoom.recognises, zoom.read),
    "whatsapp": Transcript(whatsapp.recognises, whatsapp.read),
    "otter": Transcript(headed.recognises, headed.read),
    "transcript": Transcript(lambda lines: False, named.read),
}
TELLING_LINES = 200


def recognised(head: str) -> str | None:
    lines = [line for _, line in numbered(head.split("\n")) if line][:TELLING_LINES]
    return next((name for name, layout in TRANSCRIPTS.items() if lines and layout.recognises(lines)), None)


def read_text(source: Source) -> Iterator[Block]:
    suffix = source.path.suffix.lower().removeprefix(".")
    name = source.options.format or (suffix if suffix in TRANSCRIPTS else recognised(source.head))
    return read_lines(lambda: numbered(source.lines()), name, source)


def read_word(source: Source) -> Iterator[Block]:
    lines = word.lines_of(source)
    return read_lines(lambda: numbered(lines), recognised("\n".join(lines[: 10 * TELLING_LINES])), source)


def read_lines(lines: Lines, name: str | None, source: Source) -> Iterator[Block]:
    source.in_order = True
    return blocks_of(TRANSCRIPTS[(name or "transcript").lower()].read(lines, source))

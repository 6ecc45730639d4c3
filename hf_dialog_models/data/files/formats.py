"""Which reader a file gets."""

import re
from collections.abc import Callable, Iterator

from ...core.errors import InputError
from .captions import read_captions
from .delimited import find_separator, read_delimited
from .json_stream import read_json
from .parquet import read_parquet
from .source import Source
from .transcript import SPEAKER_LINE, read_transcript
from .turn import Turn
from .whatsapp import STAMPED_LINE, read_whatsapp
from .workbook import read_workbook

READERS: dict[str, Callable[[Source], Iterator[Turn]]] = {
    "csv": read_delimited,
    "tsv": read_delimited,
    "xlsx": read_workbook,
    "parquet": read_parquet,
    "json": read_json,
    "jsonl": read_json,
    "vtt": read_captions,
    "whatsapp": read_whatsapp,
    "transcript": read_transcript,
}
FORMATS = tuple(READERS)
SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet", ".json", ".jsonl", ".ndjson", ".vtt", ".txt")
SIGNATURES = {b"PAR1": "parquet", b"PK\x03\x04": "xlsx", b"\xd0\xcf\x11\xe0": "xlsx"}


def read_turns(source: Source) -> Iterator[Turn]:
    name = (source.options.format or detect_format(source)).lower()
    if name not in READERS:
        raise InputError(f"--format {name}: choose one of {', '.join(FORMATS)}")
    if name not in SIGNATURES.values() and source.head().lstrip().startswith("```"):
        raise InputError(f"{source.name}: starts with a Markdown code fence; delete the ``` lines")
    return READERS[name](source)


def detect_format(source: Source) -> str:
    with source.path.open("rb") as file:
        if binary := SIGNATURES.get(file.read(4)):
            return binary
    if (suffix := source.path.suffix.lower().removeprefix(".")) in READERS:
        return suffix
    head = source.head().lstrip()
    if head.startswith("WEBVTT") or re.search(r"^[\d:.,]+ --> \d", head[:200], re.MULTILINE):
        return "vtt"
    if re.match(r'\{|\[\s*[\[{"\]]', head):
        return "json"
    lines = [line for line in head.split("\n") if line.strip()]
    if any(STAMPED_LINE.match(line) for line in lines[:3]):
        return "whatsapp"
    return "csv" if is_table(source, lines) else "transcript"


def is_table(source: Source, lines: list[str]) -> bool:
    """Speech can list "name, comment" too, so a header further down needs few `Name: text` lines around it."""
    separator, header = find_separator(source)
    if not header.roles or SPEAKER_LINE.match(separator.join(header.cells)):
        return False
    spoken = sum(bool(SPEAKER_LINE.match(line)) for line in lines)
    return header.row == 0 or (header.roles > 1 and 2 * spoken < len(lines))

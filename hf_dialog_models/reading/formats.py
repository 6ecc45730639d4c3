"""Which reader a file gets."""

import re
from collections.abc import Callable, Iterator
from zipfile import ZipFile

from ..core.errors import InputError
from .archives import ZIP
from .blocks import Block
from .source import Source
from .tables.delimited import is_table, read_delimited
from .tables.frames import read_parquet
from .tables.records import read_json
from .tables.workbook import read_workbook
from .transcripts import TRANSCRIPTS, read_text, read_word, recognised

READERS: dict[str, Callable[[Source], Iterator[Block]]] = {
    "csv": read_delimited,
    "tsv": read_delimited,
    "xlsx": read_workbook,
    "parquet": read_parquet,
    "json": read_json,
    "jsonl": read_json,
    "docx": read_word,
    **dict.fromkeys(TRANSCRIPTS, read_text),
}
FORMATS = tuple(READERS)
BINARY = ("xlsx", "docx", "parquet")
SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet", ".json", ".jsonl", ".ndjson", ".vtt", ".srt", ".txt", ".docx", ".zip")
OFFICE_PARTS = {"xl/": "xlsx", "word/": "docx", "ppt/": "pptx", "META-INF/manifest.xml": "odf"}
# How other files start, what they are, and what to do.
UNREAD = {
    rb"%PDF": "a PDF; copy its text into a .txt file",
    rb"\xd0\xcf\x11\xe0": "an old Office file, or one with a password; save it as .xlsx or .docx with no password",
    rb"\{\\rtf": "rich text; save it as .txt or .docx",
    rb"(?is)\W{0,9}<(!doctype html|html|\?xml|head|body|table)\b": "HTML or XML; export the chat as JSON, CSV or text",
    rb"SQLite format": "a SQLite database; export its table of messages as CSV",
    rb"(?s)ID3[\2-\4]|RIFF....WAVE|OggS\0|fLaC\0|\0...ftyp|\x1aE\xdf\xa3": "a recording; transcribe it first",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture; export the chat as text",
    rb"(?s)7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar *\0": "an archive other than zip or gzip; unpack it",
    rb"ARROW1|\xff\xff\xff\xff": "an Arrow file; open it with datasets or pyarrow, and pass that or save it as Parquet",
}


def read_file(source: Source) -> Iterator[Block]:
    name = (source.options.format or detect_format(source)).lower()
    if name not in READERS:
        raise InputError(f"--format {name}: choose one of {', '.join(FORMATS)}")
    if name not in BINARY and source.head.lstrip().startswith("```"):
        raise InputError(f"{source.name}: starts with a Markdown code fence; delete the ``` lines")
    return READERS[name](source)


def office_format(archive: ZipFile) -> str | None:
    """What a zip is, if it is one document."""
    names = archive.namelist()
    kinds = (kind for part, kind in OFFICE_PARTS.items() if any(name.startswith(part) for name in names))
    return next(kinds, None) if {"[Content_Types].xml", "mimetype"} & set(names) else None


def detect_format(source: Source) -> str:
    start = source.bytes().read(512)
    if start.startswith(b"PAR1"):
        return "parquet"
    if start.startswith(ZIP):
        with ZipFile(source.bytes()) as archive:
            if (kind := office_format(archive)) in READERS:
                return str(kind)
        raise InputError(
            f"{source.name}: seems to be a presentation or an OpenDocument file; save it as .xlsx or .docx"
        )
    for signature, remedy in UNREAD.items():
        if re.match(signature, start):
            raise InputError(f"{source.name}: seems to be {remedy}")
    if (suffix := source.path.suffix.lower().removeprefix(".")) in READERS:
        return suffix
    if re.match(r'\s*(\{|\[\s*[\[{"\]])', source.head):
        return "json"
    return recognised(source.head) or ("csv" if is_table(source) else "transcript")

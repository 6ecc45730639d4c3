"""JSON and JSON Lines, a record at a time. Either may carry the other's extension."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ...core.errors import InputError
from ..blocks import Place
from ..source import MAX_RECORD_CHARACTERS, Source

CHUNK_CHARACTERS = 262_144
ARRAY_START = re.compile(r"(?!\s*\[.*\][ \t]*\n\s*[\[{])\s*\[")  # Not JSON Lines whose first record is a list.
GAP = re.compile(r"[\s,\ufeff]*")
# Not ijson: it refuses the NaN that Python writes for a gap, and its errors name no line.
DECODER = json.JSONDecoder(parse_constant=lambda _: None)

Record = tuple[Place, Any]


def json_records(source: Source) -> Iterator[Record]:
    """The items of an outer array, or else the top-level values."""
    with source.open() as stream:
        text = stream.read(CHUNK_CHARACTERS)
        array = ARRAY_START.match(text)
        at = array.end() if array else 0
        line, counted, count = 1, 0, 0
        while True:
            at = GAP.match(text, at).end()  # type: ignore[union-attr]
            line, counted = line + text.count("\n", counted, at), at
            if array and text.startswith("]", at):
                array, at = None, at + 1
                continue
            try:
                record, at = DECODER.raw_decode(text, at)
            except json.JSONDecodeError as error:
                pending = len(text) - at
                if (room := MAX_RECORD_CHARACTERS - pending) <= 0:
                    limit = f"{MAX_RECORD_CHARACTERS:,} characters"
                    raise InputError(f"{source.at(line)}: a record is over the limit of {limit}") from None
                # No JSON token spans lines, so more text cannot mend a fault on a finished line.
                if text.find("\n", error.pos) < 0 and (more := stream.read(min(CHUNK_CHARACTERS + pending, room))):
                    text, at, counted = text[at:] + more, 0, 0
                    continue
                if not pending and not array:
                    return
                raise syntax_error(error, at, line, source) from None
            except (RecursionError, ValueError):
                raise InputError(f"{source.at(line)}: JSON nested too deeply, or with too long a number") from None
            count += 1
            yield f"{line}, record {count}" if array else str(line), record


def syntax_error(error: json.JSONDecodeError, start: int, line: int, source: Source) -> InputError:
    near = error.doc[error.pos : error.pos + 20].partition("\n")[0]
    lines_in = error.doc.count("\n", start, error.pos)
    where = f"{near!r}{f' on line {line + lines_in}' if lines_in else ''}" if near else "the end of the text"
    return InputError(f"{source.at(line)}: not valid JSON: {error.msg.removesuffix(' at')} at {where}")

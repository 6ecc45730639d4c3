"""Tables with a whole dialogue in each text cell: as a list that was saved as text, or as `Name: text` lines."""

import ast
import json
import re
from contextlib import suppress
from typing import Any

from ..blocks import Block
from ..names import candidates
from ..roles import role_of_name
from ..source import Source
from ..transcripts import named
from ..transcripts.lines import numbered

SAMPLE_CELLS = 20
LIST_START = re.compile(r"""\s*\[\s*[{"']""")


def embedding_column(block: Block, source: Source) -> str | None:
    found = candidates(tuple(block.columns), source.options)
    if len(found["text"]) != 1 or found["speaker"] or found["role"]:
        return None
    cells = [cell for cell in block.columns[found["text"][0]][:SAMPLE_CELLS] if isinstance(cell, str) and cell]
    holding = sum(as_list(cell) is not None or is_exchange(cell) for cell in cells)
    return found["text"][0] if 2 * holding > len(cells) else None


def is_exchange(cell: str) -> bool:
    """A form's or an email's lines start with names too, but nobody there speaks twice or is called the customer."""
    lines = [named.parse_speaker_line(line) for line in cell.strip().split("\n")]
    names = [said.speaker for said in lines if said]
    are_people = len(set(names)) < len(names) or len({role_of_name(str(name)) for name in names} - {None}) > 1
    return bool(lines[0]) and len(set(names)) > 1 and are_people


def as_list(cell: str) -> list[Any] | None:
    for parse in (json.loads, ast.literal_eval) if LIST_START.match(cell) else ():  # pandas writes Python's spelling.
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            if isinstance(turns := parse(cell), list):
                return turns
    return None


def turns_in(cell: Any, place: str, source: Source) -> list[Any]:
    text = "" if cell is None else str(cell)
    if (turns := as_list(text)) is not None:
        return turns
    inner = Source(place, source.options, unit="line of the cell")
    said = list(named.spoken_lines(lambda: numbered(text.splitlines()), inner))
    if not said:
        return [text]
    source.counts.update(inner.counts)
    return [
        {"speaker": one.speaker, "text": one.text} | ({"timestamp": one.stamp} if one.stamp else {}) for one in said
    ]

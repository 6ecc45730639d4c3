"""Lines to turns, for the layouts in which some lines start a turn and the others continue it."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto

from ...core.turns import MAX_TURN_CHARACTERS
from ..blocks import Row, turn
from ..drafts import TOO_LONG
from ..source import Source

CLOCK = r"\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d+)?(?:\s?[AaPp][Mm]\b)?"
STAMP = rf"(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}(?:T|,?\s+))?{CLOCK}(?:Z|[+-]\d\d:?\d\d)?"
COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
ABOVE = "skipped lines above the first turn"
SYSTEM = "skipped system lines"
JOINED = "lines with no name, joined to the turn above"

Lines = Callable[[], Iterator[tuple[int, str]]]  # Each call starts again from the top.


@dataclass(slots=True)
class Said:
    speaker: str | None
    text: str
    stamp: str | None = None
    line: int = 0

    def row(self) -> Row:
        return turn(self.line, self.speaker, self.text, {"time": self.stamp}, timestamp=self.stamp)


class Other(Enum):
    """What a line is when it does not start a turn."""

    CONTINUATION = auto()
    SYSTEM = auto()


def numbered(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Lines without the colour codes of a terminal's log, which would hide the names."""
    return ((number, COLOUR_CODE.sub("", line).rstrip()) for number, line in enumerate(lines, 1))


def join_lines(lines: Lines, parse: Callable[[str], Said | Other], source: Source) -> Iterator[Said]:
    """Turns, each with the lines that continue it."""
    said, gap, started = None, 0, False
    for number, line in lines():
        if not line:
            gap += 1
            continue
        parsed = parse(line)
        if parsed is not Other.CONTINUATION:
            if said:
                yield said
            said, started = parsed if isinstance(parsed, Said) else None, True
            if said:
                said.line = number
        elif said:
            source.counts[JOINED] += bool(said.text)
            said.text = said.text + "\n" * (gap + 1) + line.lstrip() if said.text else line.lstrip()
            if len(said.text) > MAX_TURN_CHARACTERS:
                raise source.error(said.line, TOO_LONG)
        if said is None:
            source.counts[SYSTEM if started else ABOVE] += 1
        gap = 0
    if said:
        yield said

"""One input file: its text, and how messages name it."""

import codecs
import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TextIO

from ...core.errors import InputError
from .chosen_columns import ChosenColumns
from .options import ReadOptions

MAX_RECORD_CHARACTERS = 50_000_000
HEAD_CHARACTERS = 65_536

logger = logging.getLogger(__name__)


@dataclass
class Source:
    path: Path
    name: str
    options: ReadOptions
    skipped: Counter[str] = field(default_factory=Counter)
    guessed: Counter[str] = field(default_factory=Counter)
    columns: ChosenColumns = field(default_factory=ChosenColumns)

    def line(self, number: int) -> str:
        return f"{self.name}, line {number}"

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        encoding = self.options.encoding or "utf-8"
        try:
            codec = codecs.lookup(encoding).name
            stream = self.path.open(encoding="utf-8-sig" if codec == "utf-8" else codec)
        except LookupError:
            raise InputError(f"--encoding {encoding}: no such encoding; try cp1252 or utf-16") from None
        with stream:
            try:
                yield stream
            except UnicodeError as error:
                at = f" at {error.object[: error.end][-20:]!r}" if isinstance(error, UnicodeDecodeError) else ""
                raise InputError(
                    f"{self.name}: not {encoding} text{at}; name its --encoding, such as cp1252 or utf-16"
                ) from None

    def head(self) -> str:
        """Enough of the start to tell the format by."""
        with self.open() as stream:
            return stream.read(HEAD_CHARACTERS)

    def lines(self) -> Iterator[str]:
        with self.open() as stream:
            for number, line in enumerate(iter(lambda: stream.readline(MAX_RECORD_CHARACTERS + 1), ""), 1):
                if len(line) > MAX_RECORD_CHARACTERS:
                    raise InputError(f"{self.line(number)}: over the limit of {MAX_RECORD_CHARACTERS:,} characters")
                yield line

    def report(self, layouts_seen: set[str]) -> None:
        """Say how the file was read. Files that share a layout get one line about it."""
        if (layout := self.columns.describe()) and layout not in layouts_seen:
            layouts_seen.add(layout)
            logger.warning("%s: %s", self.name, layout)
        counts = [f"skipped {what}: {count}" for what, count in (+self.skipped).items()]
        if counts := counts + [f"{what}: {count}" for what, count in (+self.guessed).items()]:
            logger.warning("%s: %s", self.name, "; ".join(counts))

"""One input file: its text, and how messages name it."""

import codecs
import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TextIO

from ...errors import InputError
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

    def report_skipped(self) -> None:
        for what, count in (+self.skipped).items():
            logger.warning("%s: skipped %s: %d", self.name, what, count)

"""One file or frame: its text, how messages name it, and what there is to say about reading it."""

import codecs
import io
import logging
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath
from typing import IO, Any

from ..core.errors import InputError, printable
from .archives import Allowance
from .blocks import Place
from .names import is_known
from .options import ReadOptions

MAX_RECORD_CHARACTERS = 50_000_000
HEAD_CHARACTERS = 65_536
MAX_KEYS, OTHER_KEYS = 200, "other_keys"
# What Excel and Notepad write, in any country.
ENCODINGS = ["utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp874", "cp932", "gb18030", "cp949", "big5"]
ENCODINGS += [f"cp125{digit}" for digit in range(9)]

logger = logging.getLogger(__package__)


def notify(place: object, notice: str) -> None:
    logger.warning("%s", printable(f"{place}: {notice}"))


@dataclass
class Source:
    name: str
    options: ReadOptions
    file: IO[bytes] = field(default_factory=io.BytesIO)
    path: PurePosixPath = field(default_factory=PurePosixPath)  # Within its folder or archive, if it has one.
    allowance: Allowance = field(default_factory=lambda: Allowance("", 0))
    is_member: bool = False  # Of an archive.
    lookups: dict[str, Any] = field(default_factory=dict)  # What a folder's files share, such as its list of users.
    neighbours: Mapping[PurePosixPath, Callable[[], AbstractContextManager["Source"]]] = field(default_factory=dict)
    id: str = "0"  # Of the conversation, if the source is just one.
    id_prefix: str = ""
    unit: str = "line"
    in_order: bool = False  # The format's order holds, whatever the times say.
    places_are_rows: bool = False  # A frame with a row a turn, whose turns keep their rows' numbers.
    may_be_empty: bool = False
    date_orders: set[str] = field(default_factory=set)  # Those in which alone some date could be read.
    doubtful_date: str | None = None  # The first that can be read in both.
    counts: Counter[str] = field(default_factory=Counter)
    chosen: dict[str, dict[str, None]] = field(default_factory=dict)  # The columns taken for each field.
    keys: dict[str, None] = field(default_factory=dict)

    def at(self, place: Place) -> str:
        return f"{self.name}, {self.unit} {place}".removeprefix(", ")

    def error(self, place: Place, cause: object) -> InputError:
        return InputError(f"{self.at(place)}: {cause}")

    def bytes(self) -> IO[bytes]:
        self.file.seek(0)
        return self.file

    @cached_property
    def encoding(self) -> str:
        try:
            name = codecs.lookup(self.options.encoding or self._found_encoding()).name
            "".encode(name)  # Python also counts base64 and the like as codecs.
        except LookupError:
            raise InputError(f"--encoding {self.options.encoding}: no such encoding; try cp1252 or utf-16") from None
        if name != "utf-8" and not self.options.encoding:
            notify(self.name, f"read as {name}; if its letters look wrong, name its --encoding")
        return name

    def _found_encoding(self) -> str:
        """Judged by the first part that is not ASCII. UTF-8 with a damaged letter is still UTF-8."""
        file = self.bytes()
        parts = iter(lambda: file.read(HEAD_CHARACTERS) + file.readline(HEAD_CHARACTERS), b"")
        sample = next((part for part in parts if not part.isascii() or part.count(0) > len(part) // 4), b"")
        text = sample.decode(errors="surrogateescape")
        damaged, ascii_letters = len(text) - len(sample.decode(errors="ignore")), len(text.encode("ascii", "ignore"))
        if not sample or len(text) - ascii_letters > 2 * damaged:
            return "utf-8"
        import chardet

        if 0 not in sample:  # Lines of plain ASCII would drown the few that tell.
            sample = b"\n".join(line for line in sample.splitlines() if not line.isascii())
        return chardet.detect(sample, include_encodings=ENCODINGS)["encoding"] or "utf-8"

    @contextmanager
    def open(self) -> Iterator[IO[str]]:
        encoding = self.encoding
        stream = io.TextIOWrapper(self.bytes(), "utf-8-sig" if encoding == "utf-8" else encoding)
        try:
            yield stream
        except UnicodeError as error:
            at = f" at {error.object[: error.end][-20:]!r}" if isinstance(error, UnicodeDecodeError) else ""
            raise InputError(f"{self.name}: not {encoding} text{at}; mend it, or name its --encoding") from None
        finally:
            if not stream.closed:
                stream.detach()

    @property
    def head(self) -> str:
        """Enough of the start to tell the format by."""
        with self.open() as stream:
            return stream.read(HEAD_CHARACTERS)

    def lines(self) -> Iterator[str]:
        with self.open() as stream:
            while whole_lines := stream.read(HEAD_CHARACTERS) + stream.readline(MAX_RECORD_CHARACTERS):
                if len(whole_lines) > MAX_RECORD_CHARACTERS:
                    raise InputError(f"{self.name}: a line is over the limit of {MAX_RECORD_CHARACTERS:,} characters")
                yield from io.StringIO(whole_lines)

    def bounded(self, cells: dict[str, Any]) -> dict[str, Any]:
        """Note an object's keys. Past `MAX_KEYS` they share one column, since each would be empty in most rows."""
        if cells.keys() <= self.keys.keys():
            return cells
        for key in cells:
            if len(self.keys) < MAX_KEYS or is_known(key, self.options):
                self.keys[key] = None
        if not (others := {key: value for key, value in cells.items() if key not in self.keys}):
            return cells
        self.counts[f"values of keys after the first {MAX_KEYS}, kept in the column {OTHER_KEYS}"] += len(others)
        return {key: value for key, value in cells.items() if key in self.keys} | {OTHER_KEYS: others}

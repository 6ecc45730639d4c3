"""How an export is described: by where its fields are."""

import html
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatch
from functools import partial
from itertools import chain, islice
from pathlib import PurePosixPath
from typing import Any

from ...core.errors import InputError
from ..blocks import Place, Row, turn
from ..source import Source
from ..speech import UNKNOWN_SPEAKER

# Keys and list positions such as "messages.0.author", with "|" between paths to try in turn; or a function.
Path = str | Callable[[Any], Any]
LINE_END = re.compile(r"(?i)<br\s*/?>|</(p|div|li|h\d|tr)>")


def get(value: Any, path: Path) -> Any:
    """`None` where the path leads nowhere."""
    if callable(path):
        return path(value)
    for way in path.split("|"):
        found = value
        for key in way.split("."):
            if isinstance(found, list) and key.isdigit():
                found = found[int(key)] if int(key) < len(found) else None
            else:
                found = found.get(key) if isinstance(found, dict) else None
        if found is not None and found != "":
            return found
    return None


@dataclass(frozen=True)
class Export:
    """A record is this program's if it has all the `marks`."""

    name: str
    marks: Sequence[Path]

    def recognises(self, record: dict[str, Any]) -> bool:
        return all(found is not None and found is not False for found in map(partial(get, record), self.marks))

    def read(self, records: Iterable[tuple[Place, Any]], source: Source) -> Iterator[Row]:
        """A record whose turns name no conversation is one: the file's, or if there are several, its number's."""
        records = iter(records)
        top = list(islice(records, 2))
        for index, (place, record) in enumerate(chain(top, records)):
            own = {"conversation": index} if len(top) > 1 else {}
            try:
                yield from ((at, own | cells) for at, cells in self.turns(record, place, source))
            except (AttributeError, LookupError, TypeError, ArithmeticError, ValueError) as error:
                if isinstance(error, InputError):
                    raise
                cause = f"seems to be from {self.name}, but is not laid out as we know it ({error!r:.80})"
                raise source.error(place, f"{cause}; convert it to a row a turn") from None

    def turns(self, record: Any, place: Place, source: Source) -> Iterator[Row]:
        raise NotImplementedError


@dataclass(frozen=True)
class Chats(Export):
    """`chats` is a path in the record, `messages` and `conversation` are paths in a chat, and the rest in a message."""

    messages: Path
    conversation: Path
    speaker: Path
    text: Path
    time: Path
    role: Path = ""
    is_said: Path = lambda message: True  # False for notices, such as that somebody joined.
    chats: Path = lambda record: [record]
    carried: Mapping[str, Path] = field(default_factory=dict)
    of_chat: Mapping[str, Path] = field(default_factory=dict)  # Carried too.
    in_order: bool = False
    spans_files: bool = False  # A long chat goes on in another file, under the same id.

    def turns(self, record: Any, place: Place, source: Source) -> Iterator[Row]:
        source.in_order, source.may_be_empty = self.in_order, bool(source.neighbours)
        for chat in get(record, self.chats):
            if (name := get(chat, self.conversation)) is not None and self.spans_files:
                source.id_prefix = ""
            key = {} if name is None else {"conversation": name}
            shared = {column: get(chat, path) for column, path in self.of_chat.items()}
            for number, message in enumerate(get(chat, self.messages) or ()):
                if not get(message, self.is_said):
                    source.counts["skipped notices and tool messages"] += 1
                    continue
                time, speaker = get(message, self.time), get(message, self.speaker)
                fields = {"time": time, "role": get(message, self.role), **key}
                carried = {"timestamp": time} | {column: get(message, path) for column, path in self.carried.items()}
                speaker = UNKNOWN_SPEAKER if speaker is None else speaker
                yield turn(f"{place}, message {number}", speaker, get(message, self.text), fields, **carried, **shared)


@dataclass(frozen=True)
class Bundle:
    """An export of many files, told by a folder that has all the `marks`. `holds` are its conversations."""

    marks: Sequence[str]  # Patterns of names.
    holds: Sequence[str]
    depth: int = 0  # How far that folder lies below the export's top.

    def members(self, paths: Sequence[PurePosixPath]) -> set[PurePosixPath]:
        folders = set.intersection(
            *({path.parent for path in paths if fnmatch(path.name, mark)} for mark in self.marks)
        )
        tops = {PurePosixPath(*folder.parts[: max(len(folder.parts) - self.depth, 0)]) for folder in folders}
        return {path for path in paths if tops and not tops.isdisjoint(path.parents)}


def without_html(markup: str | None) -> str:
    text = html.unescape(re.sub(r"<[^<>]*>", "", LINE_END.sub("\n", markup or "")))
    return "\n".join(filter(None, map(str.strip, text.split("\n"))))

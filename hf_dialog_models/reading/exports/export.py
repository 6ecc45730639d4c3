"""How an export is described: by where its fields are."""

import html
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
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

    def turns(self, record: Any, place: Place, source: Source) -> Iterator[Row]:
        source.in_order, source.may_be_empty = self.in_order, bool(source.neighbours)
        for chat in get(record, self.chats):
            if (name := get(chat, self.conversation)) is not None:
                source.id_prefix = ""  # The export's ids hold across its files.
            shared = {column: get(chat, path) for column, path in self.of_chat.items()}
            for number, message in enumerate(get(chat, self.messages) or ()):
                if not get(message, self.is_said):
                    source.counts["skipped notices and tool messages"] += 1
                    continue
                time, speaker = get(message, self.time), get(message, self.speaker)
                fields = {"time": time, "role": get(message, self.role)} | (
                    {} if name is None else {"conversation": name}
                )
                carried = {"timestamp": time} | {column: get(message, path) for column, path in self.carried.items()}
                speaker = UNKNOWN_SPEAKER if speaker is None else speaker
                yield turn(f"{place}, message {number}", speaker, get(message, self.text), fields, **carried, **shared)


@dataclass(frozen=True)
class Bundle:
    """A folder or archive in which `holds` are the conversations, and `marks` tell whose it is. Both are patterns."""

    marks: Sequence[str]
    holds: Sequence[str]

    def chats(self, paths: Sequence[PurePosixPath]) -> list[PurePosixPath]:
        if not all(any(path.match(mark) for path in paths) for mark in self.marks):
            return []
        return [path for path in paths if any(path.match(pattern) for pattern in self.holds)]


def without_html(markup: str | None) -> str:
    return html.unescape(re.sub(r"<[^<>]*>", "", LINE_END.sub("\n", markup or ""))).strip()

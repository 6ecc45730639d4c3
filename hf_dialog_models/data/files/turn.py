"""What every format is read into."""

from dataclasses import dataclass
from typing import Any


@dataclass(slots=True)
class Turn:
    """`place` starts error messages, as in "chats.csv, line 3". With no `conversation`, the file is one."""

    place: str
    speaker: str | None
    text: str
    extras: dict[str, Any]
    conversation: str | None = None
    number: float | None = None
    act: str | None = None
    emotion: str | None = None
    opens_record: bool = False  # Rows with one id share a conversation; dialogue records must not.

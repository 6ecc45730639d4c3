"""What a user can say about a file."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    """`None` leaves the choice to the reader. A column named `""` means that the file has no such column."""

    format: str | None = None
    encoding: str | None = None
    conversation_column: str | None = None
    speaker_column: str | None = None
    text_column: str | None = None
    act_column: str | None = None
    emotion_column: str | None = None
    turn_column: str | None = None
    sheet: str | None = None

    def column(self, role: str) -> str | None:
        return getattr(self, f"{role}_column")

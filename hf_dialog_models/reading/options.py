"""What a user can say about an input."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ..core.errors import InputError
from ..core.turns import label_column

# The starters' tasks, which need no `label`: each one's usual column names, and those that count if none is present.
USUAL_TASKS = {
    "act": ("act dialogueact dialogact speechact actlabel acttag da", "intent"),
    "emotion": ("emotion emotionlabel", "sentiment sentimentlabel polarity"),
}
DATE_ORDERS = ("dmy", "mdy", "ymd")


@dataclass(frozen=True)
class ReadOptions:
    """`None` leaves the choice to the reader. A column named `""` means that the input has no such column."""

    format: str | None = None
    encoding: str | None = None
    conversation_column: str | None = None
    speaker_column: str | None = None
    text_column: str | None = None
    act_column: str | None = None
    emotion_column: str | None = None
    turn_column: str | None = None
    sheet: str | None = None
    time_column: str | None = None
    role_column: str | None = None
    date_order: str | None = None
    label: Sequence[str] = ()
    agents: Sequence[str] = ()
    needs_labels = True  # No field, since it is not the user's to say.

    def __post_init__(self) -> None:
        for name in ("label", "agents"):
            given = getattr(self, name) or ()
            values = [given] if isinstance(given, str | int) else given
            object.__setattr__(self, name, tuple(dict.fromkeys(map(str, values))))
        if self.date_order not in (None, *DATE_ORDERS):
            raise InputError(f"--date-order {self.date_order}: choose one of {', '.join(DATE_ORDERS)}")
        if "" in self.label:
            raise InputError("--label needs the name of a column")

    @property
    def tasks(self) -> Sequence[str]:
        return self.label or tuple(USUAL_TASKS)

    @cached_property
    def columns(self) -> dict[str, str | None]:
        """For each field of a turn, the column that the user named."""
        fields = ("text", "speaker", "conversation", "turn", "role", "time")
        named = {field: getattr(self, f"{field}_column") for field in fields}
        for task in self.tasks:
            column = getattr(self, f"{task}_column") if task in USUAL_TASKS else None
            named[label_column(task)] = (column or task) if self.label else column
        return named


class OptionalLabels(ReadOptions):
    """For an input that is yet to be labelled, and so may lack a column that `label` names."""

    needs_labels = False

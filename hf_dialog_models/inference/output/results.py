"""What every writer is given."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ...data.conversation import Conversation


@dataclass(frozen=True)
class Labelled:
    """A conversation and the pipelines' answers, one dict a turn."""

    conversation: Conversation
    turns: list[dict[str, Any]]

    @property
    def id(self) -> str:
        return self.conversation.dialogue["id"]


@dataclass(frozen=True)
class Results:
    """`conversations` come in order of first appearance and can be read once."""

    source_name: str
    output_keys: list[str]
    extra_columns: list[str]
    conversations: Iterable[Labelled]

    @property
    def tasks(self) -> list[str]:
        """The keys that hold a label, such as `act` and `emotion`."""
        return [key for key in self.output_keys if f"{key}_score" in self.output_keys]

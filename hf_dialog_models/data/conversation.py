"""A dialogue together with what its file said about each turn."""

from dataclasses import dataclass
from typing import Any

from .dialogue import Dialogue


@dataclass(frozen=True)
class Conversation:
    """`positions` numbers the turns of a whole input from 0, in input order; `extras` holds their other columns."""

    dialogue: Dialogue
    positions: list[int]
    extras: list[dict[str, Any]]

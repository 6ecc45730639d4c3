"""Which turns are forecast, and for whom."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, get_args

from ..core.errors import InputError

SampleRule = Literal["replies", "replies_after_two", "turns_after_two", "last_turn"]


def forecast_targets(dialogue: Mapping[str, Any], rule: SampleRule) -> dict[str, list[str | None]]:
    """A `datasets.map` step. After each turn: who speaks next and, where the rule makes it a sample, their emotion.

    A reply is a turn whose speaker differs from the one before; "after two" needs two or more turns before it.
    """
    if rule not in get_args(SampleRule):
        raise InputError(f"unknown rule {rule!r}; choose from {', '.join(get_args(SampleRule))}")
    speakers, emotions = dialogue["speakers"], dialogue["emotions"]

    def is_sample(turn: int) -> bool:
        reply = speakers[turn] != speakers[turn - 1]
        return {
            "replies": reply,
            "replies_after_two": reply and turn >= 2,
            "turns_after_two": turn >= 2,
            "last_turn": turn == len(speakers) - 1,
        }[rule]

    next_emotions = [emotions[turn] if is_sample(turn) else None for turn in range(1, len(speakers))]
    return {"addressees": [*speakers[1:], None], "next_emotions": [*next_emotions, None]}


def resolve_addressees(speakers: Sequence[str], named: Sequence[str | None]) -> list[str | None]:
    """Where nobody is named, the addressee is the most recent other speaker."""
    addressees: list[str | None] = []
    previous = other = None
    for speaker, name in zip(speakers, named, strict=True):
        if speaker != previous:
            previous, other = speaker, previous
        addressees.append(name or other)
    return addressees

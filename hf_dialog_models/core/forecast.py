"""Which turns are forecast, and for whom."""

from collections.abc import Sequence
from typing import Any, Literal, get_args

import numpy as np
import pyarrow as pa

from .errors import InputError
from .records import Record, from_records, label_key
from .tasks import NEXT
from .turns import label_column, labelled_tasks, with_columns

SampleRule = Literal["replies", "replies_after_two", "turns_after_two", "last_turn"]


def with_forecast_targets(table: pa.Table, rule: SampleRule) -> pa.Table:
    """After each turn: who speaks next and, where the rule makes that turn a sample, its labels.

    A reply is a turn whose speaker differs from the one before; "after two" needs two or more turns before it.
    """
    if rule not in get_args(SampleRule):
        raise InputError(f"unknown rule {rule!r}; choose from {', '.join(get_args(SampleRule))}")
    following = np.roll(np.arange(len(table)), -1)
    turns, speakers = table["turn"].to_numpy()[following], table["speaker"].to_numpy()
    reply = speakers[following] != speakers
    is_sample = {
        "replies": reply,
        "replies_after_two": reply & (turns >= 2),
        "turns_after_two": turns >= 2,
        "last_turn": turns[following] == 0,
    }[rule]
    samples = pa.array(following, mask=(turns == 0) | ~is_sample)
    targets = {label_column(NEXT + task): table[label_column(task)].take(samples) for task in labelled_tasks(table)}
    return with_columns(table, targets | {"addressee": table["speaker"].take(pa.array(following, mask=turns == 0))})


def forecast_targets(dialogue: Record, rule: SampleRule, task: str = "emotion") -> dict[str, Any]:
    """`with_forecast_targets` as a `datasets.map` step, for one task."""
    table = with_forecast_targets(from_records([dialogue], [task]), rule)
    columns = {"addressees": "addressee", label_key(NEXT + task): label_column(NEXT + task)}
    return {key: table[column].to_pylist() for key, column in columns.items()}


def resolve_addressees(speakers: Sequence[str], named: Sequence[str | None]) -> list[str | None]:
    """For one conversation. Where nobody is named, the addressee is the most recent other speaker."""
    addressees: list[str | None] = []
    previous = other = None
    for speaker, name in zip(speakers, named, strict=True):
        if speaker != previous:
            previous, other = speaker, previous
        addressees.append(name or other)
    return addressees

"""One entry of a recipe's data: where it comes from, what is known of its labels, and how much of it to take."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from huggingface_hub.dataclasses import strict
from huggingface_hub.errors import StrictDataclassError
from pyarrow import csv

from ..core.errors import InputError
from ..core.labels import normalize_label
from ..core.records import per_conversation
from ..core.turns import bounds, cut_at, label_column, labelled_tasks, take_conversations, with_columns

LABEL_FILE_KEYS = ("dialogue_id", "turn")


@strict
@dataclass(kw_only=True)
class Entry:
    """See docs/training.md. A bare name is short for `{data: name}`."""

    data: str
    validation: str | None = None
    labels: str | None = None
    trim: bool = False
    assume: dict[str, str] | None = None
    per_label: int | None = None
    turns: int | None = None
    copies: int = 1
    credit: str | None = None
    licence: str | None = None

    def __post_init__(self) -> None:
        for key in ("per_label", "turns", "copies"):
            if (count := getattr(self, key)) is not None and count < 1:
                raise InputError(f"{self.data}: {key} must be at least 1, not {count}")


def entries(setting: Any) -> list[Entry]:
    listed = setting if isinstance(setting, list) else [setting] if setting else []
    try:
        return [Entry(**entry) if isinstance(entry, dict) else Entry(data=entry) for entry in listed]
    except (StrictDataclassError, TypeError) as error:
        raise InputError.at("the recipe's data", error) from error


def with_stored_labels(table: pa.Table, path: str, trim: bool = False) -> pa.Table:
    """The conversations that a CSV of `dialogue_id`, `turn` and tasks labels. Its labels replace the table's.

    With `trim`, each runs only from the first turn that the CSV names to the last.
    """
    stored = _read_labels(path)
    if not len(stored):
        raise InputError(f"{path}: names no turn")
    places = {key: row for row, key in enumerate(_keys(table))}
    if unknown := [key for key in _keys(stored) if key not in places]:
        raise InputError(f"{path}: the data has no turn {unknown[0][1]} in a dialogue {unknown[0][0]!r}")
    rows = [places[key] for key in _keys(stored)]
    for task in (name for name in stored.column_names if name not in LABEL_FILE_KEYS):
        labels = labels_of(table, task)
        for row, label in zip(rows, stored[task].to_pylist(), strict=True):
            labels[row] = label if normalize_label(label) else labels[row]
        table = with_columns(table, {label_column(task): pa.array(labels, pa.string())})
    edges, named = bounds(table), np.sort(rows)
    numbers, firsts = np.unique(np.searchsorted(edges, named, side="right") - 1, return_index=True)
    if not trim:
        return take_conversations(table, numbers.tolist())
    kept = np.concatenate([np.arange(own[0], own[-1] + 1) for own in np.split(named, firsts[1:])])
    return cut_at(table.take(kept), np.isin(kept, named[firsts]))


def with_assumed_labels(table: pa.Table, assumed: dict[str, str]) -> pa.Table:
    """Fill each task's gaps with one label, which is usually partial."""
    filled = {label_column(task): [own or label for own in labels_of(table, task)] for task, label in assumed.items()}
    return with_columns(table, filled)


def sample(table: pa.Table, per_label: int | None, turns: int | None, random: np.random.Generator) -> pa.Table:
    """Conversations at random, up to `turns`. One is taken if at least half of its turns are wanted.

    A turn is wanted if its text is new, and fewer than `per_label` such turns with its labels were taken.
    """
    columns = [table["text"].to_pylist(), *(labels_of(table, task) for task in labelled_tasks(table))]
    conversations = per_conversation(table, [(turn[0].casefold(), turn[1:]) for turn in zip(*columns, strict=True)])
    seen: set[str] = set()
    counts: Counter = Counter()
    chosen, total = [], 0
    for number in random.permutation(len(conversations)).tolist():
        if turns is not None and total >= turns:
            break
        own = conversations[number]
        wanted = [labels for text, labels in own if text not in seen and counts[labels] < (per_label or np.inf)]
        if 2 * len(wanted) >= len(own):
            chosen.append(number)
            total += len(own)
            seen.update(text for text, _ in own)
            counts.update(wanted)
    return take_conversations(table, chosen)


def labels_of(table: pa.Table, task: str) -> list[str | None]:
    return table[label_column(task)].to_pylist() if task in labelled_tasks(table) else [None] * len(table)


def _read_labels(path: str) -> pa.Table:
    """Labels such as 0 and 1 stay text."""
    try:
        types = dict.fromkeys(csv.open_csv(path).schema.names, pa.string())
        if missing := [key for key in LABEL_FILE_KEYS if key not in types]:
            raise InputError(f"{path}: has no column {missing[0]!r}")
        return csv.read_csv(path, convert_options=csv.ConvertOptions(column_types=types | {"turn": pa.int64()}))
    except (OSError, pa.ArrowInvalid) as error:
        raise InputError.at(path, error) from error


def _keys(table: pa.Table) -> list[tuple[str, int]]:
    return list(zip(*(table[name].to_pylist() for name in LABEL_FILE_KEYS), strict=True))

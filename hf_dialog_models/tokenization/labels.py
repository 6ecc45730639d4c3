"""A column of labels to class ids and votes."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..core.errors import InputError
from ..core.labels import label_parts, normalize_label
from ..core.turns import label_column
from .collator import NO_LABEL

VOTERS = 1000  # Votes are scaled to this many, so that they stay whole numbers.


class Gold(NamedTuple):
    class_ids: list[int]  # the right answers: one, several for a partial label or a tied vote, or just `NO_LABEL`
    class_votes: list[int]  # for each class, or just 0


def encode_labels(table: pa.Table, task: str, labels: list[str], aliases: Mapping[str, str]) -> list[Gold]:
    if label_column(task) not in table.column_names:
        return [_gold([], len(labels))] * len(table)
    ids = {normalize_label(name): index for index, name in enumerate(labels)} | {None: NO_LABEL}
    ids |= {normalize_label(alias): labels.index(name) for alias, name in aliases.items() if name in labels}
    column = table[label_column(task)].fill_null("").to_pylist()
    encoded = {}
    for label in dict.fromkeys(column):
        parts = [(label, 0.0)] if normalize_label(label) in ids else label_parts(label)
        if unknown := [name for name, _ in parts if normalize_label(name) not in ids]:
            row = column.index(label)
            place = f"dialogue {table['dialogue_id'][row]}, turn {table['turn'][row]}"
            raise InputError(f"{place}: unknown label {unknown[0]!r}; the model knows {', '.join(labels)}")
        named = [(ids[normalize_label(name)], votes) for name, votes in parts if normalize_label(name)]
        encoded[label] = _gold(named, len(labels))
    return [encoded[label] for label in column]


def _gold(parts: list[tuple[int, float]], classes: int) -> Gold:
    if not any(votes for _, votes in parts):
        return Gold(sorted({index for index, _ in parts}) or [NO_LABEL], [0])
    tally = np.bincount([index for index, _ in parts], [votes for _, votes in parts], classes)
    return Gold(np.flatnonzero(tally == tally.max()).tolist(), [round(VOTERS * votes) for votes in tally / tally.sum()])

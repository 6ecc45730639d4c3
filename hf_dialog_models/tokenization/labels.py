"""A column of labels to class ids."""

from collections.abc import Mapping

import pyarrow as pa

from ..core.errors import InputError
from ..core.labels import EITHER, normalize_label
from ..core.turns import label_column
from .collator import NO_LABEL


def class_ids(table: pa.Table, task: str, labels: list[str], aliases: Mapping[str, str]) -> list[list[int]]:
    """The classes that each turn's label allows: one, several for a partial label, or just `NO_LABEL`."""
    if label_column(task) not in table.column_names:
        return [[NO_LABEL]] * len(table)
    ids = {normalize_label(name): index for index, name in enumerate(labels)} | {None: NO_LABEL}
    ids |= {normalize_label(alias): labels.index(name) for alias, name in aliases.items() if name in labels}
    column = table[label_column(task)].fill_null("").to_pylist()
    allowed = {}
    for label in dict.fromkeys(column):
        parts = [label] if normalize_label(label) in ids else label.split(EITHER)
        if unknown := [part for part in parts if normalize_label(part) not in ids]:
            row = column.index(label)
            place = f"dialogue {table['dialogue_id'][row]}, turn {table['turn'][row]}"
            raise InputError(f"{place}: unknown label {unknown[0]!r}; the model knows {', '.join(labels)}")
        allowed[label] = sorted({ids[normalize_label(part)] for part in parts} - {NO_LABEL}) or [NO_LABEL]
    return [allowed[label] for label in column]

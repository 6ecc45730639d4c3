"""A bounded random sample of the stretches that nobody has labelled, from an input of any size."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...core.labels import label_parts
from ...core.turns import SCHEMA, bounds, join, label_column, with_columns
from ...reporting.workbook import MAX_CELL_CHARACTERS
from .ranking import starts_of, stretch_numbers

POOL_TURNS = 4096
CHARACTERS_A_TURN = 200  # A longer turn counts as several, since it takes as long to encode.
STRETCHES_A_PICK = 3
LONGEST_TURN = MAX_CELL_CHARACTERS // 2  # Excel counts some characters twice.


class Progress:
    """What has been labelled so far, or handed out for labelling."""

    def __init__(self, tasks: Iterable[str]) -> None:
        self.counts: dict[str, Counter[str]] = {task: Counter() for task in tasks}
        self.texts: dict[str, None] = {}

    def add_sheet(self, table: pa.Table) -> None:
        self.with_labels(table)
        self.texts |= dict.fromkeys(_plain(table["text"]).to_pylist())

    def with_labels(self, table: pa.Table) -> pa.Table:
        """The turns with a column for each task. Their labels are counted."""
        gaps = {label_column(task): pa.nulls(len(table), pa.string()) for task in self.counts}
        table = with_columns(table, {name: gaps[name] for name in gaps.keys() - table.column_names})
        for task, counts in self.counts.items():
            for found in table[label_column(task)].drop_null().value_counts().to_pylist():
                counts.update({name.strip(): found["counts"] for name, _ in label_parts(found["values"])})
        return table.select([*SCHEMA.names, *gaps])


def sample(tables: Iterable[pa.Table], progress: Progress, picks: int) -> pa.Table:
    """Whole stretches in random order, numbered in `stretch`, and enough of them to choose `picks` from.

    The order is that of a hash of their texts, so copies meet and one is kept. It changes as more is labelled.
    """
    seen, pool = pa.array(["", *progress.texts], pa.string()), None
    for table in map(progress.with_labels, tables):
        stretches, text = stretch_numbers(np.diff(bounds(table))), _plain(table["text"])
        hashes = pd.util.hash_array(text.to_numpy(), hash_key=f"{len(seen):016}")
        keys = np.add.reduceat(hashes, starts_of(stretches))
        wanted = _any(pc.invert(pc.is_in(text, seen)), stretches)
        wanted &= ~_any(pc.greater(pc.utf8_length(table["text"]), LONGEST_TURN), stretches)
        wanted &= ~np.all([_any(table[label_column(task)].is_valid(), stretches) for task in progress.counts], axis=0)
        wanted &= ~np.isin(keys, [] if pool is None else pool["key"].to_numpy())
        wanted[wanted] = ~pd.Index(keys[wanted]).duplicated()
        fresh = with_columns(table, {"key": keys[stretches]}).filter(wanted[stretches])
        pool = _first(join([fresh] if pool is None else [pool, fresh]).sort_by("key"), STRETCHES_A_PICK * picks)
    return pool


def _first(table: pa.Table, least_stretches: int) -> pa.Table:
    stretches = pd.factorize(table["key"].to_numpy())[0]
    costs = 1 + pc.utf8_length(table["text"]).to_numpy() // CHARACTERS_A_TURN
    affordable = stretches[costs.cumsum() <= POOL_TURNS].max(initial=0) + 1
    return with_columns(table, {"stretch": stretches}).filter(stretches < max(affordable, least_stretches))


def _any(marks: pa.ChunkedArray, stretches: np.ndarray) -> np.ndarray:
    return np.logical_or.reduceat(marks.to_numpy(), starts_of(stretches))


def _plain(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Spreadsheets change line ends."""
    return pc.utf8_trim_whitespace(pc.replace_substring(text, "\r", ""))

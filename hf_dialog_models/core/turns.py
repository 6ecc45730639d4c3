"""The turn table, a conversation's one form inside the package: Arrow, with a row a turn.

A conversation's rows are adjacent and in order, so each starts where `turn` is 0. Beside the columns of `SCHEMA`, a
table has any number of gold labels (`label_column`) and of the user's own columns (`input_column`). Prefixes keep them
apart from each other and from the answers that a model adds, whatever people call them.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

MAX_TURNS = 100_000
MAX_TURN_CHARACTERS = 100_000

CUSTOMER, AGENT = "customer", "agent"
SCHEMA = pa.schema(
    {
        "dialogue_id": pa.string(),
        "turn": pa.int64(),  # from 0
        "speaker": pa.string(),
        "role": pa.string(),  # CUSTOMER, AGENT, or null if nothing tells
        "time": pa.timestamp("us"),  # or null
        "text": pa.string(),  # never null
        "addressee": pa.string(),  # who replies, or null if nobody is named
        "row": pa.int64(),  # the turn's place in the whole input
    }
)
PLACE = "place"  # A column on request: where a message would say the turn is, as in "chats.xlsx, row 12".
LABEL_PREFIX, INPUT_PREFIX = "label:", "input:"


def label_column(task: str) -> str:
    """The column of a task's gold labels: text, or null where there is none."""
    return LABEL_PREFIX + task


def input_column(name: str) -> str:
    return INPUT_PREFIX + name


def labelled_tasks(table: pa.Table) -> list[str]:
    return [name.removeprefix(LABEL_PREFIX) for name in table.column_names if name.startswith(LABEL_PREFIX)]


def bounds(table: pa.Table) -> np.ndarray:
    """(conversations + 1,): the row at which each conversation starts, and then the number of rows."""
    return np.append(np.flatnonzero(table["turn"].to_numpy() == 0), len(table))


def take_conversations(table: pa.Table, numbers: Iterable[int]) -> pa.Table:
    """The conversations at those places, in that order."""
    edges = bounds(table)
    rows = [row for number in numbers for row in range(edges[number], edges[number + 1])]
    return table.take(pa.array(rows, pa.int64()))


def cut_at(table: pa.Table, starts: np.ndarray) -> pa.Table:
    """Begin a conversation at each of these turns as well."""
    rows = np.arange(len(table))
    firsts = np.maximum.accumulate(rows * (starts | (table["turn"].to_numpy() == 0)))
    return with_columns(table, {"turn": rows - firsts})


def with_columns(table: pa.Table, columns: Mapping[str, Any]) -> pa.Table:
    """Add columns, or replace those of the same name."""
    return pa.table(dict(zip(table.column_names, table.columns, strict=True)) | dict(columns))


def join(tables: Iterable[pa.Table]) -> pa.Table:
    """One table after another. A column that only some have is null in the rest."""
    return pa.concat_tables(tables, promote_options="permissive")


def chunks(tables: Iterable[pa.Table], size: int) -> Iterator[pa.Table]:
    """Cut a stream of tables anew: each chunk ends with the conversation that brings it to `size` turns."""
    waiting: list[pa.Table] = []
    held = 0
    for table in tables:
        edges, start = bounds(table), 0
        while held + len(table) - start >= size:
            end = int(edges[np.searchsorted(edges, start + size - held)])
            yield join([*waiting, table[start:end]])
            waiting, held, start = [], 0, end
        if start < len(table):
            waiting.append(table[start:])
            held += len(table) - start
    if waiting:
        yield join(waiting)

"""Which columns of a labelled turn table go out, and under what names."""

from collections.abc import Collection, Iterable

import pandas as pd
import pyarrow as pa

from ..core.turns import INPUT_PREFIX, LABEL_PREFIX

LEADING = ["dialogue_id", "turn", "speaker", "text"]
TRAILING = ["knowledge", "negativity", "next_negativity", "truncated"]
# What reading makes of the input, and its name in an output where the input's own column has the plain one.
FACTS = {fact: f"parsed_{fact}" for fact in ("role", "time", "addressee")}


def to_frame(table: pa.Table) -> pd.DataFrame:
    """A labelled turn table with the command's columns. Rows are sorted by `row`, and indexed from 0."""
    return as_frame(table.sort_by("row"))


def as_frame(table: pa.Table) -> pd.DataFrame:
    return output_columns(without_unknowns(table)).to_pandas(integer_object_nulls=True, ignore_metadata=True)


def tasks_among(names: Collection[str]) -> list[str]:
    return [name for name in names if f"{name}_score" in names and not name.startswith((INPUT_PREFIX, LABEL_PREFIX))]


def without_unknowns(table: pa.Table) -> pa.Table:
    return table.drop_columns([fact for fact in FACTS if table[fact].null_count == len(table)])


def output_columns(table: pa.Table) -> pa.Table:
    names = output_names(table.column_names)
    return table.select(list(names)).rename_columns(list(names.values()))


def output_names(columns: list[str]) -> dict[str, str]:
    """The columns that go out, in order, each with its name there."""
    answers = [name for task in tasks_among(columns) for name in (task, f"{task}_score")]
    ours = {name: name for name in (*LEADING, *answers, *TRAILING) if name in columns}
    inputs = [name.removeprefix(INPUT_PREFIX) for name in columns if name.startswith(INPUT_PREFIX)]
    theirs = names_apart(inputs, [*ours, *FACTS.values()])
    taken = {name.casefold() for name in inputs}
    facts = {fact: other if fact in taken else fact for fact, other in FACTS.items() if fact in columns}
    return ours | facts | {INPUT_PREFIX + column: name for column, name in theirs.items()}


def names_apart(theirs: list[str], ours: Iterable[str]) -> dict[str, str]:
    """A name for each of the user's columns that is none of ours. Many readers ignore case, so clashes do too."""
    reserved = {name.casefold() for name in ours}
    taken = reserved | {name.casefold() for name in theirs}
    names = {name: name for name in theirs}
    for name in theirs:
        if name.casefold() in reserved:
            while names[name].casefold() in taken:
                names[name] = f"input_{names[name]}"
            taken.add(names[name].casefold())
    return names

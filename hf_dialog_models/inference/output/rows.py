"""One flat row a turn, in the order of the input."""

import json
import math
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from .results import Labelled, Results

Row = dict[str, Any]


def columns(results: Results) -> list[str]:
    return [*own_columns(results), *extra_names(results).values()]


def own_columns(results: Results) -> list[str]:
    return ["dialogue_id", "turn", "speaker", "text", *results.output_keys, "truncated"]


def extra_names(results: Results) -> dict[str, str]:
    """The output's name for each of the input's other columns. Many readers ignore case, so clashes do too."""
    ours = set(own_columns(results))
    taken = ours | {column.casefold() for column in results.extra_columns}
    names = {column: column for column in results.extra_columns}
    for column in names:
        if column.casefold() in ours:
            while names[column].casefold() in taken:
                names[column] = f"input_{names[column]}"
            taken.add(names[column].casefold())
    return names


def rows(results: Results) -> Iterator[Row]:
    """Rows leave as soon as all earlier ones have. Those of interleaved conversations wait on disk."""
    own, renamed = own_columns(results), extra_names(results)
    with closing(sqlite3.connect("")) as database:  # An empty name is a temporary file.
        database.execute("CREATE TABLE waiting (position INTEGER PRIMARY KEY, row TEXT)")
        for labelled in results.conversations:
            positions = labelled.conversation.positions
            yield from release(database, before=min(positions))
            texts = map(json.dumps, conversation_rows(labelled, own, renamed))
            database.executemany("INSERT INTO waiting VALUES (?, ?)", zip(positions, texts, strict=True))
        yield from release(database, before=math.inf)


def release(database: sqlite3.Connection, before: float) -> Iterator[Row]:
    for (text,) in database.execute("SELECT row FROM waiting WHERE position < ? ORDER BY position", [before]):
        yield json.loads(text)
    database.execute("DELETE FROM waiting WHERE position < ?", [before])


def conversation_rows(labelled: Labelled, own: list[str], renamed: dict[str, str]) -> Iterator[Row]:
    for number, (turn, extras) in enumerate(zip(labelled.turns, labelled.conversation.extras, strict=True)):
        yield (
            {"dialogue_id": labelled.id, "turn": number}
            | {key: turn[key] for key in own if key in turn}
            | {name: extras[column] for column, name in renamed.items() if column in extras}
        )


def text_or_json(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

"""A corpus or a user's file, seen the same way by training and evaluation."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa

from ..core.errors import InputError
from ..core.forecast import SampleRule
from ..core.records import from_records
from ..core.tasks import NEXT
from ..core.turns import PLACE, SCHEMA, label_column, labelled_tasks
from ..corpora import CORPORA, TASKS, load_corpus
from ..reading import ReadOptions, read_table


@dataclass(frozen=True)
class Split:
    """A turn table, and how it is scored."""

    source: str
    name: str
    table: pa.Table
    scoring: Mapping[str, str] = field(default_factory=dict)
    forecast_samples: SampleRule = "replies"

    def __str__(self) -> str:
        return f"{self.source} {self.name}".strip()

    def average(self, task: str) -> str:
        return self.scoring.get(task, "weighted" if task.startswith(NEXT) else "macro")


class Source:
    """`name` is a corpus, or else a file or folder, which `read_table` reads with the rest."""

    def __init__(self, name: str, read_options: Mapping[str, Any] | None = None, places: bool = False) -> None:
        self.corpus = CORPORA.get(name)
        if self.corpus:
            self.name, self._splits = name, load_corpus(name)
        elif name == "-" or Path(name).exists():
            self.name, self._table = Path(name).name, _labelled(read_table(name, places, **(read_options or {})))
        else:
            raise InputError(f"{name}: no such file, and no such corpus ({', '.join(CORPORA)})")

    @classmethod
    def for_tasks(cls, name: str, tasks: Collection[str], read_options: Mapping[str, Any]) -> "Source":
        """Read a column for each of a model's tasks, unless the options name some or the reader seeks them anyway."""
        if read_options.get("label") or set(tasks) <= set(ReadOptions().tasks):
            return cls(name, read_options)
        return cls(name, {**read_options, "label": list(tasks)})

    @property
    def provenance(self) -> dict[str, str | None]:
        if self.corpus:
            return {"credit": self.corpus.credit, "licence": self.corpus.licence}
        return {"credit": self.name, "licence": None}

    def has_split(self, name: str) -> bool:
        return self.corpus is not None and self.corpus.split_names.get(name, name) in self._splits

    def split(self, name: str) -> Split:
        """A corpus's split, or the whole of a file."""
        if self.corpus is None:
            return Split(self.name, "", self._table)
        if not self.has_split(name):
            raise InputError(f"{self.name} has no split {name!r} here, only {', '.join(self._splits)}")
        name = self.corpus.split_names.get(name, name)
        table = _labelled(from_records(self._splits[name].to_list(), TASKS))
        return Split(self.name, name, table, self.corpus.scoring, self.corpus.forecast_samples)


def _labelled(table: pa.Table) -> pa.Table:
    """The turns, and those tasks that have a label."""
    labels = [name for name in map(label_column, labelled_tasks(table)) if table[name].null_count < len(table)]
    return table.select(SCHEMA.names + labels + [PLACE] * (PLACE in table.column_names))

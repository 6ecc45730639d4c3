"""A corpus or a user's file, seen the same way by training and evaluation."""

import logging
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..core.errors import InputError
from ..corpora import CORPORA, load_corpus
from ..data.files import read_dialogues
from ..data.forecast import SampleRule, forecast_targets

Record = dict[str, Any]
VALIDATION_SHARE = 0.15
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Split:
    """Dialogues, and how they are scored."""

    source: str
    name: str
    records: list[Record]
    scoring: Mapping[str, str] = field(default_factory=dict)
    forecast_samples: SampleRule = "replies"

    def __str__(self) -> str:
        return f"{self.source} {self.name}".strip()

    def average(self, task: str) -> str:
        return self.scoring.get(task, "weighted" if task == "next_emotion" else "macro")

    def with_forecast_targets(self) -> list[Record]:
        return [record | forecast_targets(record, self.forecast_samples) for record in self.records]


class Source:
    """`name` is a corpus, or else a file or folder, which is read with `read_options`."""

    def __init__(self, name: str, read_options: Mapping[str, Any] | None = None) -> None:
        self.corpus = CORPORA.get(name)
        if self.corpus:
            self.name, self._splits = name, dict(load_corpus(name))
        elif name == "-" or Path(name).exists():
            self.name, self._splits = Path(name).name, {"": read_dialogues(name, **(read_options or {}))}
        else:
            raise InputError(f"{name}: no such file, and no such corpus ({', '.join(CORPORA)})")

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
            return Split(self.name, "", self._splits[""].to_list())
        if not self.has_split(name):
            raise InputError(f"{self.name} has no split {name!r} here, only {', '.join(self._splits)}")
        name = self.corpus.split_names.get(name, name)
        return Split(self.name, name, self._splits[name].to_list(), self.corpus.scoring, self.corpus.forecast_samples)

    def training_splits(self, train: str, validation: str) -> tuple[Split, Split]:
        if self.corpus:
            return self.split(train), self.split(validation)
        kept, held_out = hold_out(self.split("").records, self.name)
        return Split(self.name, "train", kept), Split(self.name, "validation", held_out)


def hold_out(records: list[Record], place: str) -> tuple[list[Record], list[Record]]:
    """Whole conversations to train and to validate on: the same for any seed, and with each task on both sides."""
    by_tasks = defaultdict(list)
    for record in records:
        by_tasks[any(record["acts"]), any(record["emotions"])].append(record)
    unlabelled = len(by_tasks.pop((False, False), []))
    kept, held_out = [], []
    for group in by_tasks.values():
        shuffled = [group[index] for index in np.random.RandomState(0).permutation(len(group))]
        count = min(max(1, round(VALIDATION_SHARE * len(group))), len(group) - 1)
        held_out += shuffled[:count]
        kept += shuffled[count:]
    if not held_out:
        raise InputError(
            f"{place}: found labels in {len(kept)} conversation(s), and training needs two or more a task; "
            "name the columns with --act-column, --emotion-column and --conversation-column"
        )
    if unlabelled:
        logger.warning(f"{place}: {unlabelled:,} conversation(s) have no labels and are left out")
    return kept, held_out

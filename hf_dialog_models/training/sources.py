"""A corpus or a user's file, seen the same way by training and evaluation."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..data.corpora import CORPORA, load_corpus
from ..data.files import read_dialogues
from ..data.forecast import SampleRule, forecast_targets
from ..errors import InputError

Record = dict[str, Any]
VALIDATION_SHARE = 0.15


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
        """A file has no validation split, so whole labelled conversations are held out: the same ones for any seed."""
        if self.corpus:
            return self.split(train), self.split(validation)
        records = [record for record in self.split("").records if any(record["acts"] + record["emotions"])]
        if len(records) < 2:
            raise InputError(
                f"{self.name}: found labels in {len(records)} conversation(s), and training needs two or more; "
                "name the columns with --act-column, --emotion-column and --conversation-column"
            )
        order = np.random.RandomState(0).permutation(len(records))
        held_out = max(1, round(VALIDATION_SHARE * len(records)))
        return (
            Split(self.name, "train", [records[index] for index in order[held_out:]]),
            Split(self.name, "validation", [records[index] for index in order[:held_out]]),
        )

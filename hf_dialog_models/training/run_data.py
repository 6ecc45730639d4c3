"""The dialogues that a recipe trains and validates on."""

import hashlib
import json
from collections import Counter
from dataclasses import replace

import torch

from ..core.errors import InputError
from ..corpora import CORPORA
from .distillation import label_gaps
from .folds import fold, without_threads_of
from .recipe import Recipe
from .sources import Record, Source, Split


class RunData:
    """`train` and `validation` start with one split for each of `sources`; `train` goes on with the extra data."""

    def __init__(self, recipe: Recipe, device: torch.device) -> None:
        run = recipe.run
        self.read_options = recipe.read_options
        self.sources = [Source(name, self.read_options) for name in _listed(run.dataset)]
        for name, count in Counter(source.name for source in self.sources).items():
            if count > 1:
                raise InputError(f"two datasets are called {name}, and scores are kept by name: rename one")
        pairs = [source.training_splits(run.train_split, run.validation_split) for source in self.sources]
        if run.folds is not None:
            pairs = [fold(*pair, run.folds, recipe.training.get("seed", 0)) for pair in pairs]
        self.train, self.validation = [train for train, _ in pairs], [validation for _, validation in pairs]
        self.provenance = [source.provenance for source in self.sources]

        extras = [self._extra(name) for name in _listed(run.extra_train)]
        extras += [
            _without_labels(self._extra(name, act_column="", emotion_column="")) for name in _listed(run.unlabelled)
        ]
        if run.folds is not None:
            extras = [without_threads_of(records(self.validation), extra) for extra in extras]
        self.train += [extra for extra in extras if extra.records]
        if run.teacher:
            self.train, teachers_data = label_gaps(self.train, run.teacher, device)
            self.provenance += teachers_data  # Its licences bind what is learnt from its labels.
        if run.train_on_every_prefix:
            self.train = [replace(split, forecast_samples="replies") for split in self.train]

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(json.dumps([records(self.train), records(self.validation)]).encode()).hexdigest()

    def _extra(self, name: str, **read_options: str) -> Split:
        """A file, or a corpus's split written as `corpus/split`."""
        corpus, _, split = name.partition("/")
        source = Source(corpus if corpus in CORPORA else name, self.read_options | read_options)
        self.provenance.append(source.provenance)
        return source.split(split or "train")


def records(splits: list[Split]) -> list[Record]:
    return [record for split in splits for record in split.records]


def _listed(names: str | list[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else names or []


def _without_labels(split: Split) -> Split:
    blank = [dict.fromkeys(("acts", "emotions"), [None] * len(record["utterances"])) for record in split.records]
    return replace(split, records=[record | gaps for record, gaps in zip(split.records, blank, strict=True)])

"""The dialogues that a recipe trains and validates on."""

import hashlib
import json
import zlib
from collections import Counter
from dataclasses import replace

import numpy as np
import pyarrow as pa
import torch

from ..core.errors import InputError
from ..core.turns import SCHEMA, join
from ..corpora import CORPORA
from .augmentation import excerpts, with_pasted_text, with_typing_errors, without_punctuation
from .distillation import label_gaps
from .mixture import Entry, entries, sample, with_assumed_labels, with_stored_labels
from .recipe import Recipe
from .sources import Source, Split
from .splitting import fold, hold_out, without_threads_of


class RunData:
    """`train` and `validation` start with one split for each of `sources`; `train` goes on with the extra data."""

    def __init__(self, recipe: Recipe, device: torch.device) -> None:
        run = self.run = recipe.run
        self.read_options = recipe.read_options
        self.provenance: list[dict[str, str | None]] = []
        self.pastes = Source(run.paste_from).split("").table["text"].to_pylist() if run.paste_from else []
        main = entries(run.dataset)
        self.sources = [self._source(entry, entry.data) for entry in main]
        for name, count in Counter(source.name for source in self.sources).items():
            if count > 1:
                raise InputError(f"two datasets are called {name}, and scores are kept by name: rename one")
        pairs = [self._training_splits(entry, source) for entry, source in zip(main, self.sources, strict=True)]
        if run.folds is not None:
            pairs = [fold(*pair, run.folds, recipe.training.get("seed", 0)) for pair in pairs]
        self.validation = [validation for _, validation in pairs]

        extras = [(entry, self._extra(entry)) for entry in entries(run.extra_train)]
        extras += [(entry, _without_labels(self._extra(entry))) for entry in entries(run.unlabelled)]
        extras = [(entry, _relabelled(entry, split)) for entry, split in extras]
        if run.folds is not None:
            extras = [(entry, without_threads_of(self.validation, split)) for entry, split in extras]
        self.train = [self._mixed(entry, train) for entry, (train, _) in zip(main, pairs, strict=True)]
        self.train += [self._mixed(entry, split) for entry, split in extras if len(split.table)]
        if run.teacher:
            self.train, teachers_data = label_gaps(self.train, run.teacher, device)
            self.provenance += teachers_data  # Its licences bind what is learnt from its labels.
        if run.train_on_every_prefix:
            self.train = [replace(split, forecast_samples="replies") for split in self.train]

    def _source(self, entry: Entry, name: str) -> Source:
        if name in CORPORA and not CORPORA[name].trainable:
            raise InputError(f"{name}: is for evaluation only, so nothing may be trained on it")
        source = Source(name, self.read_options)
        stated = {"credit": entry.credit, "licence": entry.licence}
        self.provenance.append(source.provenance | {key: value for key, value in stated.items() if value})
        return source

    def _training_splits(self, entry: Entry, source: Source) -> tuple[Split, Split]:
        train = _relabelled(entry, source.split(self.run.train_split))
        if entry.validation:
            return train, Source(entry.validation, self.read_options).split(self.run.validation_split)
        return (train, source.split(self.run.validation_split)) if source.corpus else hold_out(train)

    def _extra(self, entry: Entry) -> Split:
        """A file, or a corpus's split written as `corpus/split`."""
        if entry.validation:
            raise InputError(f"{entry.data}: only an entry of `dataset` can have a `validation`")
        corpus, _, split = entry.data.partition("/")
        return self._source(entry, corpus if corpus in CORPORA else entry.data).split(split or "train")

    def _mixed(self, entry: Entry, split: Split) -> Split:
        """Each entry draws by its own seed, so that adding one leaves the others as they were."""
        table = with_assumed_labels(split.table, entry.assume or {})
        random = np.random.default_rng(zlib.crc32(str(split).encode()))
        return replace(split, table=join(self._varied(entry, table, random) for _ in range(entry.copies)))

    def _varied(self, entry: Entry, table: pa.Table, random: np.random.Generator) -> pa.Table:
        if self.run.excerpt_turns:
            table = excerpts(table, self.run.excerpt_turns, random)
        if entry.per_label or entry.turns:
            table = sample(table, entry.per_label, entry.turns, random)
        if self.run.unpunctuated_share:
            table = without_punctuation(table, self.run.unpunctuated_share, random)
        if self.run.mistyped_share:
            table = with_typing_errors(table, self.run.mistyped_share, random)
        if self.pastes and self.run.pasted_share:
            table = with_pasted_text(table, self.pastes, self.run.pasted_share, random, self.run.most_pastes)
        return table


def fingerprint(splits: list[Split]) -> str:
    tables = [split.table.drop_columns("time").to_pydict() for split in splits]
    return hashlib.sha256(json.dumps(tables).encode()).hexdigest()


def _relabelled(entry: Entry, split: Split) -> Split:
    return replace(split, table=with_stored_labels(split.table, entry.labels, entry.trim)) if entry.labels else split


def _without_labels(split: Split) -> Split:
    return replace(split, table=split.table.select(SCHEMA.names))

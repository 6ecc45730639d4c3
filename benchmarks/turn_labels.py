"""A tagger's acts and emotions: on corpora that it never saw, and on the held-out model-labelled conversations."""

import re
from collections.abc import Callable, Sequence
from operator import contains
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sklearn.metrics import f1_score
from torch import Tensor

from hf_dialog_models.core.turns import input_column, labelled_tasks, with_columns
from hf_dialog_models.reading import read_table
from hf_dialog_models.tokenization.collator import NO_LABEL
from hf_dialog_models.tokenization.labels import encode_labels
from hf_dialog_models.training.augmentation import without_punctuation
from hf_dialog_models.training.sources import Source

from .views import Reader

HELD_OUT = "recipes/data/validation.csv"
SHORT_TURN_CHARACTERS = 8
FEWEST_EXAMPLES = 10


def macro_f1(table: pa.Table, logits: dict[str, Tensor], tagger: Reader, chosen: Any = None) -> dict[str, float]:
    """Over the turns with a single label, and the classes with at least `FEWEST_EXAMPLES` of them."""
    figures = {}
    for task in labelled_tasks(table):
        labels = np.array(tagger.model.config.tasks[task])
        gold = np.array([names[0] if len(names) == 1 else "" for names in right_answers(table, task, tagger)])
        scored = np.isin(gold, labels) & (True if chosen is None else chosen)
        classes = [label for label in labels if (gold[scored] == label).sum() >= FEWEST_EXAMPLES]
        if len(classes) > 1:
            answers = labels[logits[task].argmax(-1).numpy()]
            figures[task] = f1_score(gold[scored], answers[scored], labels=classes, average="macro")
    return figures | {"samples": int(scored.sum())}


def right_answers(table: pa.Table, task: str, tagger: Reader) -> list[list[str]]:
    labels = tagger.model.config.tasks[task]
    encoded = encode_labels(table, task, labels, {})
    return [[labels[index] for index in gold.class_ids if index != NO_LABEL] for gold in encoded]


def unseen_corpus_figures(tagger: Reader, splits: Sequence[str]) -> dict[str, Any]:
    figures = {}
    for name in splits:
        corpus, _, split = name.partition("/")
        table = Source(corpus).split(split).table
        figures[name] = {view: macro_f1(table, tagger.logits(table, view), tagger) for view in ("whole", "alone")}
    return figures


def held_out_figures(tagger: Reader) -> dict[str, Any]:
    table = read_table(HELD_OUT)
    logits = {view: tagger.logits(table, view) for view in ("whole", "live", "alone")}
    short = pc.utf8_length(table["text"]).to_numpy() <= SHORT_TURN_CHARACTERS
    languages = table[input_column("language")].to_numpy()
    return {
        "all turns": {view: macro_f1(table, each, tagger) for view, each in logits.items()},
        "short turns": {view: macro_f1(table, each, tagger, short) for view, each in logits.items()},
        "accuracy by language": {
            language: _accuracy(table, logits["whole"], tagger, languages == language)
            for language in sorted(set(languages))
        },
        "labels changed": {
            "lower case, no punctuation": _changed(table, logits["whole"], tagger, _plain),
            "other numbers": _changed(table, logits["whole"], tagger, _other_numbers),
        },
    }


def _accuracy(table: pa.Table, logits: dict[str, Tensor], tagger: Reader, chosen: np.ndarray) -> dict[str, float]:
    answers = {task: np.array(labels)[logits[task].argmax(-1)] for task, labels in tagger.model.config.tasks.items()}
    gold = {task: right_answers(table, task, tagger) for task in answers}
    right = {task: np.array(list(map(contains, gold[task], answers[task]))) for task in answers}
    return {task: each[chosen].mean() for task, each in right.items()} | {"samples": int(chosen.sum())}


def _changed(
    table: pa.Table, logits: dict[str, Tensor], tagger: Reader, edit: Callable[[pa.Table], pa.Table]
) -> dict[str, float]:
    """The share of the edited turns whose label changes."""
    edited = edit(table)
    touched, after = pc.not_equal(table["text"], edited["text"]).to_numpy(), tagger.logits(edited)
    differs = {task: (after[task].argmax(-1) != logits[task].argmax(-1)).numpy() for task in logits}
    return {task: each[touched].mean() for task, each in differs.items()} | {"samples": int(touched.sum())}


def _plain(table: pa.Table) -> pa.Table:
    return without_punctuation(with_columns(table, {"text": pc.utf8_lower(table["text"])}), 1, np.random.default_rng(0))


def _other_numbers(table: pa.Table) -> pa.Table:
    texts = [re.sub("[2-9]", lambda digit: str(11 - int(digit[0])), text) for text in table["text"].to_pylist()]
    return with_columns(table, {"text": texts})

"""Score a model on a split."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..core.errors import InputError
from ..modeling.base import DialoguePreTrainedModel
from ..modeling.predict import predict_logits
from ..tokenization.collator import NO_LABEL
from ..tokenization.processor import DialogueProcessor, label_column
from .metrics import f1_score, task_report
from .preparation import Row, prepare
from .sources import Record, Source, Split


def evaluate(
    model: DialoguePreTrainedModel,
    processor: DialogueProcessor,
    source: Source,
    split_name: str = "test",
    **knowledge_locations: Any,
) -> dict[str, Any]:
    """A report for each task that both the model and the data have."""
    split = source.split(split_name)
    rows = prepare(split, processor, model.load_knowledge(**knowledge_locations))
    seen = source.split("train").records if split.name != "train" and source.has_split("train") else []
    reports = score(predict_logits(model, rows, processor.collator.pad_token_id), rows, model.config.tasks, split, seen)
    if not reports:
        raise InputError(f"{split}: has no labels for {' or '.join(model.config.tasks)}")
    return reports


def score(
    logits: dict[str, Tensor],
    rows: Sequence[Row],
    tasks: dict[str, list[str]],
    split: Split,
    seen: Sequence[Record] = (),
) -> dict[str, Any]:
    """Where some dialogues are copies of `seen` ones, `unseen_f1` scores the rest."""
    copies = set(map(_letters, seen))
    unseen = np.repeat(
        [_letters(record) not in copies for record in split.records], [len(row["labels"]) for row in rows]
    )
    reports = {}
    for task, labels in tasks.items():
        gold = gold_labels(rows, task).numpy()
        if not (labelled := gold != NO_LABEL).any():
            continue
        gold, probabilities, new = gold[labelled], logits[task].softmax(-1).numpy()[labelled], unseen[labelled]
        reports[task] = task_report(gold, probabilities, labels, split.average(task))
        if new.any() and not new.all():
            reports[task]["unseen_samples"] = int(new.sum())
            reports[task]["unseen_f1"] = f1_score(gold[new], probabilities[new].argmax(1), split.average(task), labels)
    return reports


def gold_labels(rows: Sequence[Row], task: str) -> Tensor:
    """(turns,), in the order of `predict_logits`."""
    return torch.tensor([turn[label_column(task)] for row in rows for turn in row["labels"]])


def class_counts(rows: Sequence[Row], task: str, classes: int) -> Tensor:
    """(classes,): how many turns have each label."""
    gold = gold_labels(rows, task)
    return gold[gold != NO_LABEL].bincount(minlength=classes)


def _letters(record: Record) -> str:
    return re.sub(r"\W", "", "".join(record["utterances"]).casefold())

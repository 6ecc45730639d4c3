"""Score a model on a split."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from torch import Tensor

from ..core.errors import InputError
from ..core.records import per_conversation
from ..modeling.base import DialoguePreTrainedModel
from ..modeling.predict import predict_logits
from ..tokenization.processor import DialogueProcessor, Row
from .gold import gold_classes, is_labelled, likeliest_allowed
from .metrics import f1_score, task_report
from .preparation import prepare
from .sources import Source, Split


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
    seen = source.split("train").table if split.name != "train" and source.has_split("train") else None
    reports = score(
        predict_logits(model, rows, processor.collator.pad_token_id), rows, model.config.predicted, split, seen
    )
    if not reports:
        raise InputError(f"{split}: has no labels for {' or '.join(model.config.predicted)}")
    return reports


def score(
    logits: dict[str, Tensor],
    rows: Sequence[Row],
    tasks: dict[str, list[str]],
    split: Split,
    seen: pa.Table | None = None,
) -> dict[str, Any]:
    """Where some dialogues are copies of `seen` ones, `unseen_f1` scores the rest."""
    copies = set() if seen is None else set(_letters(seen))
    unseen = np.repeat([text not in copies for text in _letters(split.table)], [len(row["labels"]) for row in rows])
    reports = {}
    for task, class_ids in gold_classes(rows, tasks).items():
        if not (labelled := is_labelled(class_ids).numpy()).any():
            continue
        labels, gold = tasks[task], likeliest_allowed(class_ids, logits[task]).numpy()[labelled]
        probabilities, new = logits[task].softmax(-1).numpy()[labelled], unseen[labelled]
        reports[task] = task_report(gold, probabilities, labels, split.average(task))
        if new.any() and not new.all():
            reports[task]["unseen_samples"] = int(new.sum())
            reports[task]["unseen_f1"] = f1_score(gold[new], probabilities[new].argmax(1), split.average(task), labels)
    return reports


def _letters(table: pa.Table) -> list[str]:
    return [
        re.sub(r"\W", "", "".join(texts).casefold()) for texts in per_conversation(table, table["text"].to_pylist())
    ]

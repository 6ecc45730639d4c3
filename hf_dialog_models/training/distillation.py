"""Learn from a better model: it labels the turns that nobody has, and settles partial labels."""

from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa
import torch
from torch import Tensor

from ..core.errors import InputError
from ..core.labels import label_parts, normalize_label, voted_label
from ..core.records import per_conversation
from ..core.turns import SCHEMA, label_column, with_columns
from ..hub.loading import load_model
from ..modeling.base import DialoguePreTrainedModel
from ..modeling.predict import predict_logits
from ..tokenization.processor import DialogueProcessor
from .mixture import labels_of
from .preparation import with_frozen_features
from .sources import Split

VOTERS = 100


def label_gaps(splits: Sequence[Split], teacher: str, device: torch.device) -> tuple[list[Split], list[dict]]:
    """The splits with `teacher`'s votes for each missing or partial label, and the data that it learnt from."""
    model, processor = load_model(teacher)
    if model.config.forecasts:
        raise InputError(f"{teacher}: a teacher labels turns, so it must be a MIRER model")
    filled = [replace(split, table=_filled(split.table, model.to(device), processor)) for split in splits]
    return filled, (model.config.provenance or {}).get("data", [])


def _filled(table: pa.Table, teacher: DialoguePreTrainedModel, processor: DialogueProcessor) -> pa.Table:
    """The teacher reads only the conversations that have a gap."""
    tasks, padding = teacher.config.tasks, processor.collator.pad_token_id
    labels = {task: labels_of(table, task) for task in tasks}
    conversations = per_conversation(table, list(range(len(table))))
    gaps = {row for column in labels.values() for row, label in enumerate(column) if _is_open(label)}
    if not (read := [row for own in conversations if not gaps.isdisjoint(own) for row in own]):
        return table
    rows = with_frozen_features(processor.encode(table.select(SCHEMA.names).take(read)), teacher, padding)
    for task, logits in predict_logits(teacher, rows, padding).items():
        for row, own in zip(read, logits, strict=True):
            if _is_open(labels[task][row]):
                labels[task][row] = _voted(labels[task][row], tasks[task], own)
    return with_columns(table, {label_column(task): pa.array(labels[task], pa.string()) for task in tasks})


def _is_open(label: str | None) -> bool:
    parts = label_parts(label or "")
    return label is None or (len(parts) > 1 and not any(votes for _, votes in parts))


def _voted(label: str | None, classes: list[str], logits: Tensor) -> str | None:
    """The teacher's probabilities, among the classes that `label` allows."""
    named = {normalize_label(name) for name, _ in label_parts(label or "")}
    allowed = [index for index, name in enumerate(classes) if label is None or normalize_label(name) in named]
    if not allowed:
        return label
    votes = (VOTERS * logits[allowed].softmax(-1)).round().long().tolist()
    return voted_label({classes[index]: count for index, count in zip(allowed, votes, strict=True)})

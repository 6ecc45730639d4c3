"""Learn from a better model: it labels the turns that nobody has, and settles partial labels."""

from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa
import torch
from torch import Tensor

from ..core.errors import InputError
from ..core.labels import label_parts, normalize_label, voted_label
from ..core.turns import SCHEMA, label_column, with_columns
from ..hub.loading import load_model
from ..modeling.predict import predict_logits
from .mixture import labels_of
from .preparation import with_frozen_features
from .sources import Split

VOTERS = 100


def label_gaps(splits: Sequence[Split], teacher: str, device: torch.device) -> tuple[list[Split], list[dict]]:
    """The splits with `teacher`'s votes for each missing or partial label, and the data that it learnt from."""
    model, processor = load_model(teacher)
    if model.config.forecasts:
        raise InputError(f"{teacher}: a teacher labels turns, so it must be a MIRER model")
    tasks, padding, filled = model.config.tasks, processor.collator.pad_token_id, []
    for split in splits:
        table = split.table
        if any(_is_open(label) for task in tasks for label in labels_of(table, task)):
            rows = with_frozen_features(processor.encode(table.select(SCHEMA.names)), model.to(device), padding)
            for task, logits in predict_logits(model, rows, padding).items():
                pairs = zip(labels_of(table, task), logits, strict=True)
                settled = [_voted(label, tasks[task], own) if _is_open(label) else label for label, own in pairs]
                table = with_columns(table, {label_column(task): pa.array(settled, pa.string())})
        filled.append(replace(split, table=table))
    return filled, (model.config.provenance or {}).get("data", [])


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

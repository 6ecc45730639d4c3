"""Learn from a better model: it labels the turns that nobody has, and settles partial labels."""

from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa
import torch

from ..core.errors import InputError
from ..core.labels import EITHER, normalize_label
from ..core.turns import SCHEMA, label_column, with_columns
from ..hub.loading import load_model
from ..modeling.predict import predict_logits
from .mixture import labels_of
from .preparation import with_frozen_features
from .sources import Split


def label_gaps(splits: Sequence[Split], teacher: str, device: torch.device) -> tuple[list[Split], list[dict]]:
    """The splits with one label a turn for each of `teacher`'s tasks, and the data that it learnt from."""
    model, processor = load_model(teacher)
    if model.config.forecasts:
        raise InputError(f"{teacher}: a teacher labels turns, so it must be a MIRER model")
    tasks, padding, filled = model.config.tasks, processor.collator.pad_token_id, []
    for split in splits:
        table = split.table
        if any(label is None or EITHER in label for task in tasks for label in labels_of(table, task)):
            rows = with_frozen_features(processor.encode(table.select(SCHEMA.names)), model.to(device), padding)
            for task, logits in predict_logits(model, rows, padding).items():
                rankings = logits.argsort(-1, descending=True).tolist()
                pairs = zip(labels_of(table, task), rankings, strict=True)
                settled = [_likeliest(label, [tasks[task][index] for index in ranking]) for label, ranking in pairs]
                table = with_columns(table, {label_column(task): pa.array(settled, pa.string())})
        filled.append(replace(split, table=table))
    return filled, (model.config.provenance or {}).get("data", [])


def _likeliest(label: str | None, ranked: list[str]) -> str:
    if label is None:
        return ranked[0]
    allowed = set(map(normalize_label, label.split(EITHER)))
    return next((name for name in ranked if normalize_label(name) in allowed), label)

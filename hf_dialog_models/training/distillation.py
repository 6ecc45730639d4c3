"""Learn from a better model: it labels the turns that nobody has."""

from collections.abc import Sequence
from dataclasses import replace

import torch

from ..core.errors import InputError
from ..modeling.predict import predict_logits
from ..starters import load_model
from .sources import Split


def label_gaps(splits: Sequence[Split], teacher: str, device: torch.device) -> tuple[list[Split], list[dict]]:
    """The splits with each missing act and emotion filled in by `teacher`, and the data that it learnt from."""
    model, processor = load_model(teacher)
    if processor.forecast:
        raise InputError(f"{teacher}: a teacher labels turns, so it must be a MIRER model")
    filled = []
    for split in splits:
        records = [dict(record) for record in split.records]
        if gappy := [record for record in records if None in record["acts"] + record["emotions"]]:
            rows = processor.process([{key: record[key] for key in ("utterances", "speakers")} for record in gappy])
            for task, logits in predict_logits(model.to(device), rows, processor.collator.pad_token_id).items():
                answers = (model.config.tasks[task][index] for index in logits.argmax(-1).tolist())
                for record in gappy:
                    pairs = zip(record[f"{task}s"], answers, strict=False)
                    record[f"{task}s"] = [label or answer for label, answer in pairs]
        filled.append(replace(split, records=records))
    return filled, (model.config.provenance or {}).get("data", [])

"""A split to the rows that a model reads."""

import hashlib
import json
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from huggingface_hub import cached_assets_path
from safetensors.torch import load_file, save_file
from tqdm.auto import tqdm

from ..core.errors import InputError
from ..knowledge import Knowledge
from ..modeling.base import DialoguePreTrainedModel
from ..modeling.predict import TURNS_AT_ONCE, encode_turns, with_turn_vectors
from ..tokenization.processor import DialogueProcessor
from .sources import Split

Row = dict[str, Any]
logger = logging.getLogger(__name__)


def prepare(split: Split, processor: DialogueProcessor, knowledge: Knowledge | None) -> list[Row]:
    records = split.with_forecast_targets() if processor.forecast else split.records
    if knowledge is not None:
        records = knowledge.add_to(Dataset.from_list(records)).to_list()
    try:
        rows = processor.process(records)
    except InputError as error:
        raise InputError.at(split, error) from error
    if too_long := sum(sum(row["truncated"]) for row in rows):
        logger.warning(f"{split}: only the first {processor.max_length} tokens of {too_long} long turn(s) are read")
    return rows


def with_frozen_features(
    rows: Sequence[Row], model: DialoguePreTrainedModel, pad_token_id: int, bf16: bool
) -> list[Row]:
    """Put a frozen encoder's vectors in place of the tokens. They are computed once for these weights and tokens."""
    turns = [turn for row in rows for turn in row["input_ids"]]
    encoder = hashlib.sha256(f"{bf16} {model.config.encoder_config.to_json_string()}".encode())
    for weight in model.turn_encoder.state_dict().values():
        encoder.update(weight.cpu().float().numpy())
    folder = cached_assets_path("hf-dialog-models", "features", encoder.hexdigest())

    parts = []
    for start in tqdm(range(0, len(turns), TURNS_AT_ONCE), "Encoding turns", leave=False):
        some = turns[start : start + TURNS_AT_ONCE]
        path = Path(folder, f"{hashlib.sha256(json.dumps(some).encode()).hexdigest()}.safetensors")
        if not path.exists():
            with torch.autocast(model.device.type, torch.bfloat16, enabled=bf16):
                save_file({"vectors": encode_turns(model, some, pad_token_id).float()}, path)
        parts.append(load_file(path)["vectors"])
    return with_turn_vectors(rows, torch.cat(parts))

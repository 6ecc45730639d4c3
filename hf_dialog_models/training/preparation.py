"""A split to the rows that a model reads."""

import hashlib
import json
import logging
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import torch
from huggingface_hub import cached_assets_path
from safetensors.torch import load_file, save_file
from tqdm.auto import tqdm

from ..core.drafts import draft_of
from ..core.errors import InputError
from ..core.forecast import with_forecast_targets
from ..core.turns import label_column, labelled_tasks, with_columns
from ..knowledge import Knowledge
from ..modeling.base import DialoguePreTrainedModel
from ..modeling.predict import TURNS_AT_ONCE, encode_turns, with_turn_vectors
from ..tokenization.processor import DialogueProcessor, Row
from .sources import Split

logger = logging.getLogger(__name__)


def prepare(split: Split, processor: DialogueProcessor, knowledge: Knowledge | None) -> list[Row]:
    table = split.table
    gaps = {
        label_column(task): pa.nulls(len(table), pa.string()) for task in processor.tasks.keys() - labelled_tasks(table)
    }
    table = with_columns(table, gaps)  # So that the rows of every split have the same keys.
    if processor.forecast:
        table = with_forecast_targets(table, split.forecast_samples)
    if knowledge is not None:
        table = with_columns(table, {"knowledge": knowledge.lookup(table["text"].to_pylist(), progress=True)})
    try:
        rows = processor.encode(table)
    except InputError as error:
        raise InputError.at(split, error) from error
    if too_long := sum(sum(row["truncated"]) for row in rows):
        logger.warning(f"{split}: only the first {processor.max_length} tokens of {too_long} long turn(s) are read")
    return rows


def with_frozen_features(
    rows: Sequence[Row], model: DialoguePreTrainedModel, pad_token_id: int, bf16: bool = False
) -> list[Row]:
    """Put a frozen encoder's vectors in place of the tokens. They are computed once for these weights and tokens."""
    turns = [turn for row in rows for turn in row["input_ids"]]
    encoder = hashlib.sha256(
        f"{bf16} {model.config.token_window} {model.config.encoder_config.to_json_string()}".encode()
    )
    for weight in model.turn_encoder.state_dict().values():
        encoder.update(weight.cpu().float().numpy())
    folder = cached_assets_path("hf-dialog-models", "features", encoder.hexdigest())

    parts = []
    for start in tqdm(range(0, len(turns), TURNS_AT_ONCE), "Encoding turns", leave=False, disable=None):
        some = turns[start : start + TURNS_AT_ONCE]
        path = Path(folder, f"{hashlib.sha256(json.dumps(some).encode()).hexdigest()}.safetensors")
        if not path.exists():
            with torch.autocast(model.device.type, torch.bfloat16, enabled=bf16), draft_of(path) as draft:
                save_file({"vectors": encode_turns(model.eval(), some, pad_token_id).float()}, draft)
        parts.append(load_file(path)["vectors"])
    return with_turn_vectors(rows, torch.cat(parts))

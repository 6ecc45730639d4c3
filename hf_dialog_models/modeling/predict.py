"""Run a model over processed dialogues. Pipelines, evaluation and calibration all come through here."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor

from ..kernels.backends import onednn_linear_layers
from ..tokenization.batching import length_groups
from ..tokenization.collator import LABEL_KEYS, DialogueCollator, pad_tokens
from .base import DialoguePreTrainedModel

TURNS_AT_ONCE = 4096
TOKENS_AT_ONCE = 2**20


@torch.no_grad()
def encode_turns(model: DialoguePreTrainedModel, turns: Sequence[Sequence[int]], pad_token_id: int) -> Tensor:
    """Each turn's token ids -> (turns, encoder size), on the CPU."""
    vectors, order = [], []
    for rows in _similar_lengths(turns):
        input_ids, attention_mask = pad_tokens([turns[row] for row in rows], pad_token_id)
        with onednn_linear_layers(model.device):
            vectors.append(model.turn_encoder(input_ids.to(model.device), attention_mask.to(model.device)).cpu())
        order += rows
    return torch.cat(vectors)[torch.tensor(order).argsort()]


def _similar_lengths(turns: Sequence[Sequence[int]]) -> list[list[int]]:
    """So that one very long turn does not widen thousands of short ones."""
    return [rows.tolist() for rows, _ in length_groups([len(turn) for turn in turns], TOKENS_AT_ONCE)]


def with_turn_vectors(dialogues: Sequence[Mapping[str, Any]], vectors: Tensor) -> list[dict[str, Any]]:
    """The dialogues with their share of `vectors` in place of their tokens."""
    shares = vectors.split([len(dialogue["speaker_ids"]) for dialogue in dialogues])
    return [
        {key: value for key, value in dialogue.items() if key != "input_ids"} | {"turn_vectors": share}
        for dialogue, share in zip(dialogues, shares, strict=True)
    ]


@torch.no_grad()
def predict_logits(
    model: DialoguePreTrainedModel, dialogues: Sequence[Mapping[str, Any]], pad_token_id: int
) -> dict[str, Tensor]:
    """Each task's logits for all the turns in order: (turns, classes), on the CPU.

    Turns are encoded across dialogues, grouped by length; then dialogues are grouped by their number of turns.
    """
    if "turn_vectors" not in dialogues[0]:
        turns = [turn for dialogue in dialogues for turn in dialogue["input_ids"]]
        dialogues = with_turn_vectors(dialogues, encode_turns(model, turns, pad_token_id))
    collate = DialogueCollator(pad_token_id)
    lengths = torch.tensor([len(dialogue["speaker_ids"]) for dialogue in dialogues])
    starts = lengths.cumsum(0) - lengths
    logits = {task: torch.empty(int(lengths.sum()), len(labels)) for task, labels in model.config.predicted.items()}
    for group, width in length_groups(lengths, TURNS_AT_ONCE // 2):
        chosen = (dialogues[index] for index in group.tolist())
        batch = collate([{key: row[key] for key in row.keys() - LABEL_KEYS} for row in chosen])
        outputs = model(**{key: value.to(model.device) for key, value in batch.items()})
        real = batch["speaker_ids"] >= 0
        places = (starts[group].unsqueeze(1) + torch.arange(width))[real]
        in_order = outputs.values() if isinstance(outputs, Mapping) else outputs  # A config may ask for tuples.
        for whole, part in zip(logits.values(), in_order, strict=False):
            whole[places] = part.float().cpu()[real]
    return logits

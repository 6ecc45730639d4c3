"""Start a new model at its data's averages.

Otherwise the quickest way to fit the class shares is to map every turn to one vector, and a tuned encoder does.
"""

from collections.abc import Sequence
from typing import Any

import torch

from ..modeling.predict import encode_turns
from ..tokenization.processor import Row
from .gold import class_counts, gold_classes

SAMPLE_DIALOGUES = 32


@torch.no_grad()
def start_at_averages(model: Any, rows: Sequence[Row], pad_token_id: int) -> None:
    """Centre the turn vectors, and set each decoder's bias to its classes' log shares."""
    sample = rows[:: max(1, len(rows) // SAMPLE_DIALOGUES)]
    if "turn_vectors" in sample[0]:
        vectors = torch.cat([row["turn_vectors"] for row in sample])
    else:
        vectors = encode_turns(model.eval(), [turn for row in sample for turn in row["input_ids"]], pad_token_id)
    model.base_model.norm.centre.copy_(vectors.mean(0))
    gold = gold_classes(rows, model.config.predicted)
    if "own_class_ids" in rows[0]:
        gold |= gold_classes(rows, model.config.tasks, "own_class_ids")
    for task, decoder in model.decoders.items():
        log_counts = (class_counts(gold[task], decoder.out_features) + 1).log()
        decoder.bias.copy_(log_counts - log_counts.mean())

"""Spares the peers their padding, which is most of a batch of turns. Their outputs stay the same."""

from typing import Any

import torch
from transformers import BertModel
from transformers.modeling_outputs import BaseModelOutputWithPoolingAndCrossAttentions as Output


def pack_batches(encoder: BertModel) -> None:
    """From now on, a batch's short texts share a row, in which each attends only to itself."""
    padded_forward = encoder.forward

    def forward(input_ids: torch.Tensor, attention_mask: torch.Tensor, **_: Any) -> Output:
        count, width = input_ids.shape
        real, positions = attention_mask.bool(), torch.arange(width).expand(count, width)
        starts = _starts(real.sum(1).tolist(), width)
        slots, rows = (starts[:, None] + positions)[real], int(starts.max()) // width + 1

        def packed(values: torch.Tensor) -> torch.Tensor:
            return values.new_zeros(rows * width).index_copy(0, slots, values[real]).view(rows, width)

        owners = packed(torch.arange(1, count + 1)[:, None].expand(count, width))
        together = owners[:, None, :, None] == owners[:, None, None, :]
        states = padded_forward(packed(input_ids), together, position_ids=packed(positions)).last_hidden_state
        unpacked = states.new_zeros(count, width, states.shape[-1]).index_put((real,), states.flatten(0, 1)[slots])
        return Output(last_hidden_state=unpacked, pooler_output=encoder.pooler(unpacked))

    encoder.forward = forward


def _starts(lengths: list[int], width: int) -> torch.Tensor:
    """Where each text begins in the flattened rows: the longest first, each in the first row that has room."""
    filled, starts = [0] * len(lengths), [0] * len(lengths)
    for text in sorted(range(len(lengths)), key=lambda text: -lengths[text]):
        row = next(row for row, used in enumerate(filled) if used + lengths[text] <= width)
        starts[text] = row * width + filled[row]
        filled[row] += lengths[text]
    return torch.tensor(starts)

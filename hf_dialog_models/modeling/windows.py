"""Read a turn of any length through an encoder of short texts, so that its end counts as much as its start."""

from collections.abc import Callable

import torch
from torch import Tensor

from ..kernels.scatter import segment_softmax, segment_sum

Encode = Callable[[Tensor, Tensor], Tensor]
OVERLAP = 1 / 4  # So that a phrase on the edge of one window is whole in the next.


def attentive_pool(states: Tensor, scores: Tensor, mask: Tensor) -> Tensor:
    """states: (windows, tokens, size). scores, mask: (windows, tokens). Result: (windows, size + 1).

    A window's vector is followed by its own score, which says how much of note it holds.
    """
    weights = scores.masked_fill(mask == 0, -torch.inf).softmax(-1).unsqueeze(-1)
    return (weights * torch.cat([states, scores.unsqueeze(-1)], dim=-1)).sum(-2)


def encode_in_windows(encode: Encode, input_ids: Tensor, mask: Tensor, width: int) -> Tensor:
    """(turns, tokens) -> (turns, size). `encode` takes windows and ends with `attentive_pool`.

    Every window keeps the turn's first and last token, which mark a text's ends for the encoder.
    """
    if input_ids.shape[1] <= width:
        return encode(input_ids, mask)[:, :-1]
    lengths, device = mask.sum(1), mask.device
    spare = (lengths - width).clamp(min=0)
    counts = 1 + (spare / ((width - 2) * (1 - OVERLAP))).ceil().long()
    turn = torch.repeat_interleave(counts)
    number = torch.arange(len(turn), device=device) - (counts.cumsum(0) - counts)[turn]
    starts = number * spare[turn] // (counts[turn] - 1).clamp(min=1)
    places = starts.unsqueeze(1) + torch.arange(width, device=device)
    places[:, 0], places[:, -1] = 0, (spare + width - 1)[turn]
    pooled = encode(input_ids[turn.unsqueeze(1), places], mask[turn.unsqueeze(1), places])

    # The more windows, the sharper the choice: else many pages of a log would outweigh one angry line.
    weights = segment_softmax(pooled[:, -1:].float() * counts[turn].log2().unsqueeze(1), turn, len(counts))
    return segment_sum(weights * pooled[:, :-1], turn, len(counts)).to(pooled.dtype)

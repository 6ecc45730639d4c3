"""Not in the paper: a summary of what came before each turn, simple enough to learn from a few hundred labels."""

import torch
from torch import Tensor
from torch.nn.functional import pad

FADING = 0.7  # How much a turn counts beside the one after it.


def with_context(vectors: Tensor, speaker_ids: Tensor, turns: int) -> Tensor:
    """Each vector, then two fading means over the `turns` before it: of its own speaker's, and of the others'.

    vectors: (dialogues, turns, size). speaker_ids: (dialogues, turns). Result: (dialogues, turns, 3 * size).
    """
    if not turns:
        return vectors
    total, weight = vectors.new_zeros(1), vectors.new_zeros(1)
    for back in range(1, turns + 1):
        earlier = pad(speaker_ids + 1, (back, 0))[:, :-back] - 1
        whose = torch.stack([earlier == speaker_ids, (earlier != speaker_ids) & (earlier >= 0)], dim=-1)
        share = whose.unsqueeze(-1).to(vectors.dtype) * FADING ** (back - 1)
        total, weight = total + share * pad(vectors, (0, 0, back, 0))[:, :-back].unsqueeze(2), weight + share
    return torch.cat([vectors, (total / weight.clamp(min=1)).flatten(2)], dim=-1)

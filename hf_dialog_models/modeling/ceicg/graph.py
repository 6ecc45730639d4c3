"""The growing dialogue graph and its two GCN layers (CEICG, 3.3), for every prefix at once."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, pad

PREFIXES_AT_ONCE = 512


class PrefixGcn(nn.Module):
    """For each turn t, the last node of G_t after two GCN layers. G_t holds t and the `window` turns before it."""

    def __init__(self, size: int, window: int, threshold: float, dropout: float) -> None:
        super().__init__()
        self.window, self.threshold = window, threshold
        self.first = nn.Linear(size, size)
        self.second = nn.Linear(size, size)
        self.dropout = nn.Dropout(dropout)

    def forward(self, states: Tensor, knowledge: Tensor | None) -> Tensor:
        """states, knowledge and result: (dialogues, turns, size)."""
        members = recent_turns(states.shape[1], self.window, states.device)
        directions = normalize(states, dim=-1)
        # The first layer's weights commute with the sum over neighbours, so they apply once a node, not a prefix.
        turns = states @ self.first.weight.T
        facts = None if knowledge is None else knowledge @ self.first.weight.T
        return self.second(by_prefixes(lambda some: self._last_nodes(directions, turns, facts, some), members)).relu()

    def _last_nodes(self, directions: Tensor, turns: Tensor, facts: Tensor | None, members: Tensor) -> Tensor:
        """What the second layer gathers at each prefix's last turn: (dialogues, prefixes, size)."""
        weights = edge_weights(gather_turns(directions, members), members >= 0, self.threshold)
        scale = (weights.sum(-1, keepdim=True) + float(facts is not None)).rsqrt()  # D^-1/2
        turns = scale * gather_turns(turns, members)
        gathered = weights @ turns
        if facts is not None:  # A knowledge node has its turn and itself for neighbours: degree 2.
            facts = 0.5**0.5 * gather_turns(facts, members)
            gathered = gathered + facts

        hidden = scale * self._activate(scale * gathered)
        last = (weights[..., -1:, :] @ hidden).squeeze(-2)
        if facts is not None:
            last = last + 0.5**0.5 * self._activate(0.5**0.5 * (facts[..., -1, :] + turns[..., -1, :]))
        return scale[..., -1, :] * last

    def _activate(self, gathered: Tensor) -> Tensor:
        return self.dropout((gathered + self.first.bias).relu())


def edge_weights(directions: Tensor, real: Tensor, threshold: float) -> Tensor:
    """Weight 1 for self loops and neighbouring turns, else the cosine if it reaches the threshold (3.3.1).

    directions: (dialogues, prefixes, members, size). real: (prefixes, members).
    """
    place = torch.arange(real.shape[1], device=real.device)
    distance = (place.unsqueeze(1) - place).abs()
    cosines = directions @ directions.transpose(-1, -2)
    weights = torch.where(distance <= 1, 1.0, cosines * (cosines >= threshold))
    return weights * ((real.unsqueeze(1) & real.unsqueeze(2)) | (distance == 0))


def recent_turns(turns: int, window: int, device: torch.device) -> Tensor:
    """(turns, members): row t counts up to t, and is negative before the dialogue's start."""
    place = torch.arange(turns, device=device)
    return place.unsqueeze(1) - place[: window + 1].flip(0)


def by_prefixes(compute: Callable[[Tensor], Tensor], members: Tensor) -> Tensor:
    """`compute(members)`, (dialogues, prefixes, size), a few prefixes at a time so that memory stays bounded."""
    if torch.jit.is_tracing() or len(members) <= PREFIXES_AT_ONCE:  # A trace would fix the number of parts.
        return compute(members)
    first, *others = members.split(PREFIXES_AT_ONCE)
    # Filled in place: parts kept for `cat` would lie between the large temporaries, and splinter the heap.
    result = pad(compute(first), (0, 0, 0, len(members) - len(first)))
    for number, some in enumerate(others, start=1):
        result[:, number * PREFIXES_AT_ONCE :][:, : len(some)] = compute(some)
    return result


def gather_turns(per_turn: Tensor, members: Tensor) -> Tensor:
    """(dialogues, turns, size) -> (dialogues, prefixes, members, size)."""
    gathered = per_turn.index_select(1, members.clamp(min=0).flatten())
    return gathered.view(per_turn.shape[0], members.shape[0], members.shape[1], per_turn.shape[2])

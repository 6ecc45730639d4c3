"""One HGT layer, forward and backward, against `HGTConv`.

Both graphs are built beforehand, and each side gets its nodes in the layout that it reads.
"""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

from hf_dialog_models.modeling.hgt import HgtLayer
from hf_dialog_models.modeling.mirer.graphs import speaker_graph, task_graph

from .pyg_hgt import PygHgt, pyg_speaker_graph, pyg_task_graph, speaker_edge_types, task_edge_types
from .timing import Stopwatch, Work, peak_bytes

SIZE, HEADS, TASKS = 256, 8, 2
SHAPES = {
    "1x8": [8],
    "32 ragged of 2-24": torch.linspace(2, 24, 32).round().long().tolist(),
    "16x22": [22] * 16,
    "4x110": [110] * 4,
}
MEMORY_SHAPE = "4x110"


def compare(stopwatch: Stopwatch, quick: bool) -> Iterator[dict[str, Any]]:
    """A row for each graph and shape. A quick one has nothing but the name and the speed-up."""
    for graph in ("speaker", "dual-task"):
        for shape, lengths in SHAPES.items():
            sides = training_steps(graph, lengths, stopwatch.device)
            ours, peer = stopwatch.interleaved(*sides, rounds=3 if quick else 7, budget=0.5 if quick else 4)
            row: dict[str, Any] = {"name": f"{graph}, {shape}", "speedup": peer / ours}
            if not quick:
                row |= {"ours_ms": 1e3 * ours, "peer_ms": 1e3 * peer}
                if shape == MEMORY_SHAPE:
                    ours, peer = (peak_bytes(side, stopwatch.device) / 2**20 for side in sides)
                    row |= {"ours_mib": ours, "peer_mib": peer, "memory_ratio": peer / ours}
            yield row


def training_steps(graph_name: str, lengths: list[int], device: str) -> tuple[Work, Work]:
    """Our step and the peer's on the complete graphs of dialogues of two alternating speakers, checked to agree."""
    torch.manual_seed(0)
    turn = torch.arange(max(lengths), device=device)
    real = turn < torch.tensor(lengths, device=device).unsqueeze(1)
    if graph_name == "speaker":
        speaker_ids = torch.where(real, turn % 2, -1)
        graph, peer_graph = speaker_graph(speaker_ids, window=len(turn)), pyg_speaker_graph(speaker_ids)
        edge_types, shape = speaker_edge_types(), (*real.shape, 1, SIZE)
    else:
        graph, peer_graph = task_graph(real, TASKS, window=len(turn)), pyg_task_graph(real, TASKS)
        edge_types, shape = task_edge_types(TASKS), (*real.shape, TASKS, SIZE)
    layer = HgtLayer(SIZE, HEADS, 2, len(edge_types), activation=True, gated=True).to(device)
    conv = PygHgt(layer, edge_types).conv

    def by_type(padded: Tensor) -> list[Tensor]:
        return [padded.detach().view(-1, SIZE)[rows] for rows in peer_graph.rows.values()]

    states = torch.randn(shape, device=device, requires_grad=True)
    slope = torch.randn(shape, device=device) * real[..., None, None]
    peer_states, peer_slope = [nodes.requires_grad_() for nodes in by_type(states)], by_type(slope)

    def ours() -> tuple[Tensor, Tensor]:
        outputs = layer(states, graph)
        return outputs, torch.autograd.grad(outputs, [states, *layer.parameters()], slope)[0]

    def peer() -> tuple[list[Tensor], list[Tensor]]:
        outputs = list(conv(dict(zip(peer_graph.rows, peer_states, strict=True)), peer_graph.edges).values())
        gradients = torch.autograd.grad(outputs, [*peer_states, *conv.parameters()], peer_slope)
        return outputs, list(gradients[: len(peer_states)])

    torch.testing.assert_close([by_type(result) for result in ours()], peer(), rtol=1e-4, atol=1e-4)
    return ours, peer

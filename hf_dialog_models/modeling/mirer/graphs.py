"""MIRER's two graphs (Tables 1 and 2), built for a whole batch at once."""

from typing import Literal, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import one_hot

from ...kernels.fused import Tiles
from ...kernels.scatter import Edges
from ..hgt import TypedGraph

Kernel = Literal["auto", "fused", "scatter"]

SPEAKER_RELATIONS = 8
TASK_LINKS = 3
# An edge costs the scatter kernel about as much as this many cells of a tile cost the fused one.
CELLS_PER_EDGE = 48


class Blocks(NamedTuple):
    """Which turns each tile holds, as rows of the flattened (dialogues, turns) batch."""

    targets: Tensor  # (tiles, rows); padding repeats the dialogue's last turn
    real: Tensor  # (tiles, rows): false for that padding
    sources: Tensor  # (tiles, columns)
    visible: Tensor  # (tiles, rows, columns): the source is a real turn within the window


def speaker_graph(speaker_ids: Tensor, window: int, kernel: Kernel = "auto") -> TypedGraph:
    """Table 1, for any number of speakers. speaker_ids: (dialogues, turns), negative for padding.

    A node's type says whether its speaker opened the dialogue (0) or not (1).
    Relation = 4 * target's type + 2 * same speaker + source is earlier.
    """
    blocks = _blocks(speaker_ids >= 0, window)
    speakers, types = speaker_ids.flatten(), (speaker_ids != speaker_ids[:, :1]).flatten().long()
    targets, sources = blocks.targets.unsqueeze(2), blocks.sources.unsqueeze(1)
    # Equal types mean the same speaker, unless a third one takes part: only then are two more links needed.
    third_party = (types[targets] == types[sources]) & (speakers[targets] != speakers[sources])
    links = (sources < targets) + 2 * third_party
    target, source, link = _grid(2, 4 if third_party.any() else 2, speaker_ids.device)
    relations = 4 * target + 2 * ((target == source) & (link < 2)) + link % 2
    return _typed_graph(blocks, types.unsqueeze(1), links, relations, kernel)


def task_graph(turn_mask: Tensor, tasks: int, window: int, kernel: Kernel = "auto") -> TypedGraph:
    """Table 2: a node for each turn and task. turn_mask: (dialogues, turns).

    Relation = 3 * (tasks * target's task + source's task) + (0, 1, 2 if the source is earlier, the same turn, later).
    """
    blocks = _blocks(turn_mask, window)
    types = torch.arange(tasks, device=turn_mask.device).expand(turn_mask.numel(), tasks)
    links = (blocks.sources.unsqueeze(1) - blocks.targets.unsqueeze(2)).sign() + 1
    target, source, link = _grid(tasks, TASK_LINKS, turn_mask.device)
    return _typed_graph(blocks, types, links, TASK_LINKS * (tasks * target + source) + link, kernel)


def _grid(types: int, links: int, device: torch.device) -> tuple[Tensor, ...]:
    return torch.meshgrid(*(torch.arange(size, device=device) for size in (types, types, links)), indexing="ij")


def _blocks(turn_mask: Tensor, window: int) -> Blocks:
    """One tile a dialogue or, where the window hides most of it, one for each stretch of turns."""
    turns, device = turn_mask.shape[1], turn_mask.device
    rows = turns if turns <= 3 * window else max(1, window // 2)
    columns = min(turns, rows + 2 * window)
    dialogue, stretch = (index.unsqueeze(1) for index in turn_mask[:, ::rows].nonzero(as_tuple=True))
    last = turn_mask.sum(1)[dialogue] - 1

    wanted = stretch * rows + torch.arange(rows, device=device)
    targets = wanted.minimum(last)
    sources = (stretch * rows - window).clamp(min=0) + torch.arange(columns, device=device)
    visible = (sources <= last).unsqueeze(1) & ((sources.unsqueeze(1) - targets.unsqueeze(2)).abs() <= window)
    return Blocks(dialogue * turns + targets, wanted <= last, dialogue * turns + sources.minimum(last), visible)


def _typed_graph(blocks: Blocks, node_types: Tensor, links: Tensor, relations: Tensor, kernel: Kernel) -> TypedGraph:
    """node_types: (dialogues * turns, nodes a turn). links: (tiles, rows, columns)."""
    types, _, link_count = relations.shape
    per_turn, device = node_types.shape[1], node_types.device

    cells = blocks.real.flatten().nonzero()  # of the real turns, in the flattened (tiles, rows)
    rows = (blocks.targets.flatten()[cells] * per_turn + torch.arange(per_turn, device=device)).flatten()
    row_types = node_types.flatten()[rows]
    ranks = one_hot(row_types, types).cumsum(0)
    slots = int(ranks[-1].max())
    nodes = row_types * slots + ranks.gather(1, row_types.unsqueeze(1)).squeeze(1) - 1

    node_rows = rows.new_zeros(types * slots).scatter(0, nodes, rows)
    row_nodes = rows.new_zeros(node_types.numel()).scatter(0, rows, nodes)
    turn_nodes = row_nodes.view(-1, per_turn)
    admitted = blocks.visible.unsqueeze(-1) & (links.unsqueeze(-1) == torch.arange(link_count, device=device))
    tiles = Tiles(
        targets=turn_nodes[blocks.targets].expand(-1, -1, types),
        sources=turn_nodes[blocks.sources].flatten(1),
        mask=admitted.unsqueeze(3).expand(-1, -1, -1, per_turn, -1).flatten(2),
        readout=torch.zeros_like(node_rows).scatter(0, nodes, cells.expand(-1, per_turn).flatten() * types + row_types),
    )
    if kernel == "auto":
        edges = (blocks.visible & blocks.real.unsqueeze(-1)).sum() * per_turn**2
        kernel = "scatter" if edges * CELLS_PER_EDGE < tiles.mask.numel() * types else "fused"
    neighbours = tiles if kernel == "fused" else _edges(tiles, nodes, types, link_count)
    return TypedGraph(node_rows.view(types, slots), row_nodes, relations, neighbours)


def _edges(tiles: Tiles, nodes: Tensor, types: int, links: int) -> Edges:
    """List what the mask admits for the real `nodes`."""
    cells, target_types = tiles.readout[nodes] // types, tiles.readout[nodes] % types
    reader, column = tiles.mask.flatten(0, 1)[cells].nonzero(as_tuple=True)
    sources = tiles.sources[cells[reader] // tiles.mask.shape[1], column // links]
    return Edges(nodes[reader], (target_types[reader] * len(tiles.readout) + sources) * links + column % links)

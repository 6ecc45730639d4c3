"""MIRER's two graphs (Tables 1 and 2), built for a whole batch at once."""

from typing import Literal, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

from ...kernels.fused import Tiles
from ...kernels.scatter import Edges
from ..hgt import TypedGraph

Kernel = Literal["auto", "fused", "scatter"]

ALL = slice(None)
SPEAKER_RELATIONS = 8
TASK_LINKS = 3
# The kernels tie where tiles have this many cells an edge: on a CPU, at 12 to 50 with the graph and the shape.
CELLS_PER_EDGE = 24


class Blocks(NamedTuple):
    """Which turns each block of the adjacency matrix holds, as rows of the flattened (dialogues, turns) batch."""

    targets: Tensor  # (blocks, rows); padding repeats the last real turn
    real: Tensor  # (blocks, rows): false for that padding
    sources: Tensor  # (blocks, columns)
    visible: Tensor  # (blocks, rows, columns): the source is a real turn of the same dialogue, within the window


def speaker_graph(speaker_ids: Tensor, window: int, kernel: Kernel = "auto", turns: slice = ALL) -> TypedGraph:
    """Table 1, for any number of speakers, among `turns`. speaker_ids: (dialogues, turns), negative for padding.

    A node's type says whether its speaker opened the dialogue (0) or not (1).
    Relation = 4 * target's type + 2 * same speaker + source is earlier.
    """
    openers, speaker_ids = speaker_ids[:, :1], speaker_ids[:, turns]
    blocks = _blocks(speaker_ids >= 0, window)
    speakers, types = speaker_ids.flatten(), (speaker_ids != openers).flatten().long()
    targets, sources = blocks.targets.unsqueeze(2), blocks.sources.unsqueeze(1)
    # Equal types mean the same speaker, unless a third one takes part: only then are two more links needed.
    third_party = blocks.visible & (types[targets] == types[sources]) & (speakers[targets] != speakers[sources])
    links = (sources < targets) + 2 * third_party
    target, source, link = _grid(2, 4 if third_party.any() else 2, speaker_ids.device)
    relations = 4 * target + 2 * ((target == source) & (link < 2)) + link % 2
    return _typed_graph(blocks, types.unsqueeze(1), links, relations, kernel)


def task_graph(turn_mask: Tensor, tasks: int, window: int, kernel: Kernel = "auto", turns: slice = ALL) -> TypedGraph:
    """Table 2: a node for each of `turns` and each task. turn_mask: (dialogues, turns).

    Relation = 3 * (tasks * target's task + source's task) + (0, 1, 2 if the source is earlier, the same turn, later).
    """
    turn_mask = turn_mask[:, turns]
    blocks = _blocks(turn_mask, window)
    types = torch.arange(tasks, device=turn_mask.device).expand(turn_mask.numel(), tasks)
    links = (blocks.sources.unsqueeze(1) - blocks.targets.unsqueeze(2)).sign() + 1
    target, source, link = _grid(tasks, TASK_LINKS, turn_mask.device)
    return _typed_graph(blocks, types, links, TASK_LINKS * (tasks * target + source) + link, kernel)


def _grid(types: int, links: int, device: torch.device) -> tuple[Tensor, ...]:
    return torch.meshgrid(*(torch.arange(size, device=device) for size in (types, types, links)), indexing="ij")


def _lanes(turn_mask: Tensor) -> tuple[Tensor, Tensor]:
    """Lay long dialogues end to end with short ones, where that leaves smaller tiles than a lane each.

    Result: the turns, as rows of the flattened batch, and their mask; (lanes, width) each.
    """
    dialogues, turns = turn_mask.shape
    even = pad(turn_mask, (0, 0, 0, dialogues % 2))
    rows = torch.arange(even.numel(), device=even.device).view_as(even)
    shorter, longer = even.sum(1).argsort().chunk(2)
    pairs = torch.stack([longer.flip(0), shorter], dim=1)
    real, places = _front(even[pairs].flatten(1))
    if len(pairs) * real.shape[1] ** 2 < dialogues * turns**2:
        return rows[pairs].flatten(1).gather(1, places), real
    return rows[:dialogues], turn_mask


def _front(mask: Tensor) -> tuple[Tensor, Tensor]:
    """Move each row's true entries to its front, and cut to the fullest row. Result: that mask, and the old places."""
    width = int(mask.sum(-1).max())
    moved, places = mask.sort(descending=True, stable=True)
    return moved[..., :width], places[..., :width]


def _blocks(turn_mask: Tensor, window: int) -> Blocks:
    """One block a lane or, where the window hides most of it, one for each stretch of turns."""
    lanes, lane_mask = _lanes(turn_mask)
    width, turns, device = lanes.shape[1], turn_mask.shape[1], lanes.device
    rows = width if width <= 3 * window else max(1, window // 2)
    columns = min(width, rows + 2 * window)
    lane, stretch = (index.unsqueeze(1) for index in lane_mask[:, ::rows].nonzero(as_tuple=True))
    last = lane_mask.sum(1)[lane] - 1

    target_places = stretch * rows + torch.arange(rows, device=device)
    source_places = (stretch * rows - window).clamp(min=0) + torch.arange(columns, device=device)
    targets, sources = (lanes[lane, places.minimum(last)] for places in (target_places, source_places))
    target, source = targets.unsqueeze(2), sources.unsqueeze(1)
    near = (source // turns == target // turns) & ((source - target).abs() <= window)
    return Blocks(targets, target_places <= last, sources, near & (source_places <= last).unsqueeze(1))


def _typed_graph(blocks: Blocks, node_types: Tensor, links: Tensor, relations: Tensor, kernel: Kernel) -> TypedGraph:
    """Make a tile of each block for each target type.

    node_types: (dialogues * turns, nodes a turn). links: (blocks, rows, columns).
    """
    types, _, link_count = relations.shape
    per_turn, device = node_types.shape[1], node_types.device
    each_type = torch.arange(types, device=device).view(-1, 1, 1)
    turn_rows = torch.arange(node_types.numel(), device=device).view_as(node_types)

    members = (node_types[blocks.targets].flatten(1) == each_type) & blocks.real.repeat_interleave(per_turn, 1)
    real, places = _front(members)
    block = torch.arange(len(links), device=device).unsqueeze(1)
    target_rows = turn_rows[blocks.targets].flatten(1)[block, places]  # (types, blocks, tile rows), like `real`

    ranks = real.flatten(1).cumsum(1).view_as(real)
    slots = int(ranks.max())
    cells = real.flatten().nonzero().squeeze(1)
    rows, nodes = target_rows.flatten()[cells], (each_type * slots + ranks - 1).flatten()[cells]
    node_rows = rows.new_zeros(types * slots).scatter(0, nodes, rows)
    row_nodes = rows.new_zeros(node_types.numel()).scatter(0, rows, nodes)

    admitted = blocks.visible.unsqueeze(-1) & (links.unsqueeze(-1) == torch.arange(link_count, device=device))
    admitted = admitted.repeat_interleave(per_turn, 2).flatten(2)
    tiles = Tiles(
        targets=row_nodes[target_rows].flatten(0, 1),
        sources=(each_type * len(node_rows) + row_nodes[turn_rows[blocks.sources]].flatten(1)).flatten(0, 1),
        mask=admitted[block, places // per_turn].flatten(0, 1),
        readout=torch.zeros_like(node_rows).scatter(0, nodes, cells),
    )
    if kernel == "auto":
        edges = (blocks.visible & blocks.real.unsqueeze(-1)).sum() * per_turn**2
        kernel = "scatter" if edges * CELLS_PER_EDGE < tiles.mask.numel() else "fused"
    neighbours = tiles if kernel == "fused" else _edges(tiles, cells, link_count)
    return TypedGraph(node_rows.view(types, slots), row_nodes, relations, neighbours)


def _edges(tiles: Tiles, cells: Tensor, links: int) -> Edges:
    """List what the mask admits for the real nodes, which stand at `cells` in the flattened `targets`."""
    reader, column = tiles.mask.flatten(0, 1)[cells].nonzero(as_tuple=True)
    sources = tiles.sources[cells[reader] // tiles.mask.shape[1], column // links]
    return Edges(tiles.targets.flatten()[cells[reader]], sources * links + column % links)

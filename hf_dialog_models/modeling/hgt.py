"""The heterogeneous graph transformer layer (MIRER, Eq. 5-11 and 18)."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu

from ..kernels.fused import Tiles, fused_attention
from ..kernels.scatter import Edges, scatter_attention


class TypedGraph(NamedTuple):
    """A batch of graphs without its padding. Nodes are sorted by type, into equally long runs.

    An edge's relation follows from its two node types and its link, such as "the source is earlier".
    """

    node_rows: Tensor  # (types, slots): each node's row in the padded batch
    row_nodes: Tensor  # (rows,): the reverse; padding points at node 0
    relations: Tensor  # (target types, source types, links)
    neighbours: Tiles | Edges


class LongGraph(NamedTuple):
    """A graph too large to hold, built a stretch of turns at a time. No edge is longer than `window` turns."""

    build: Callable[[slice], TypedGraph]
    turns: int  # of the longest dialogue
    stretch: int
    window: int


Graph = TypedGraph | LongGraph


class HgtLayer(nn.Module):
    """Attention whose projections depend on the node type, and whose scores and messages depend on the relation."""

    def __init__(self, size: int, heads: int, types: int, relations: int, *, activation: bool, gated: bool) -> None:
        super().__init__()
        self.heads, self.activation = heads, activation
        self.qkv = TypedLinear(types, size, 3 * size)
        self.output = TypedLinear(types, size, size)
        self.attention = nn.Parameter(torch.empty(relations, heads, size // heads, size // heads))
        self.message = nn.Parameter(torch.empty_like(self.attention))
        self.prior = nn.Parameter(torch.empty(relations, heads))
        self.gate = nn.Parameter(torch.empty(types)) if gated else None
        self.reset_parameters()

    def reset_parameters(self) -> None:
        for matrices in (self.attention, self.message):
            nn.init.normal_(matrices, std=matrices.shape[-1] ** -0.5)
        nn.init.ones_(self.prior)
        if self.gate is not None:
            nn.init.zeros_(self.gate)

    def forward(self, states: Tensor, graph: Graph) -> Tensor:
        """states and result: (dialogues, turns, ..., size), a row a node. Rows of padding come back meaningless."""
        if isinstance(graph, LongGraph):
            return self._by_stretch(states, graph)
        types, slots = graph.node_rows.shape
        nodes = states.flatten(0, -2).index_select(0, graph.node_rows.flatten()).view(types, slots, -1)

        queries, keys, values = self.qkv(nodes).view(types, slots, 3, self.heads, -1).unbind(2)  # Eq. 8
        keys = relation_copies(keys, self.attention * self.prior[..., None, None], graph.relations)  # Eq. 7
        values = relation_copies(values, self.message, graph.relations)  # Eq. 9
        if isinstance(graph.neighbours, Tiles):
            update = fused_attention(queries.flatten(0, 1), keys, values, graph.neighbours)
        else:
            update = scatter_attention(queries.flatten(0, 1), keys, values, graph.neighbours)

        update = update.view(types, slots, -1)
        update = self.output(gelu(update) if self.activation else update)
        if self.gate is not None:
            update = self.gate.sigmoid()[:, None, None] * (update - nodes)  # Eq. 11
        nodes = nodes + update  # Without the gate, Eq. 18
        return nodes.flatten(0, 1).index_select(0, graph.row_nodes).view(states.shape)

    def _by_stretch(self, states: Tensor, graph: LongGraph) -> Tensor:
        """Each stretch is read with a window on either side, so the result is the whole graph's."""
        result = states.clone()
        for start in range(0, graph.turns, graph.stretch):
            end = start + graph.stretch
            seen = slice(max(0, start - graph.window), end + graph.window)
            result[:, start:end] = self(states[:, seen], graph.build(seen))[:, start - seen.start : end - seen.start]
        return result


def relation_copies(vectors: Tensor, matrices: Tensor, relations: Tensor) -> Tensor:
    """Pass each node through the matrix of every relation that it can be the source of: once a node, not an edge.

    vectors: (types, slots, heads, width). Result: (heads, target types, nodes, links, width).
    """
    types, slots, heads, width = vectors.shape
    chosen = matrices.index_select(0, relations.flatten()).view(types, types, -1, heads, width, width)
    by_source = chosen.permute(3, 0, 1, 4, 2, 5).flatten(-2)  # (heads, target, source, width, links * width)
    return (vectors.permute(2, 0, 1, 3).unsqueeze(1) @ by_source).view(heads, types, types * slots, -1, width)


class TypedLinear(nn.Module):
    """A linear map for each node type, on (types, slots, features)."""

    def __init__(self, types: int, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(types, inputs, outputs))
        self.bias = nn.Parameter(torch.empty(types, 1, outputs))
        self.reset_parameters()

    def reset_parameters(self) -> None:
        bound = self.weight.shape[1] ** -0.5
        nn.init.uniform_(self.weight, -bound, bound)
        nn.init.zeros_(self.bias)

    def forward(self, nodes: Tensor) -> Tensor:
        return torch.baddbmm(self.bias, nodes, self.weight)

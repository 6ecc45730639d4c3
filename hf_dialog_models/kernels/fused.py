"""Attention over dense blocks of a graph, in one `scaled_dot_product_attention` call."""

from typing import NamedTuple

from torch import Tensor

from .backends import attention


class Tiles(NamedTuple):
    """Blocks of the adjacency matrix, each for one type of target: short dialogues, or a stretch of a long one."""

    targets: Tensor  # (tiles, rows): the node that reads
    sources: Tensor  # (tiles, columns): what it may read, on the flattened (target type, source node) axes
    mask: Tensor  # (tiles, rows, columns * links): admits at most one copy of each source
    readout: Tensor  # (nodes,): where each node stands in the flattened `targets`


def fused_attention(queries: Tensor, keys: Tensor, values: Tensor, tiles: Tiles) -> Tensor:
    """Eq. 6 and 10 with no edge list.

    queries and result: (nodes, heads, width). keys, values: (heads, target types, nodes, links, width).
    """
    _, heads, width = queries.shape
    count, rows = tiles.targets.shape
    queries = queries.index_select(0, tiles.targets.flatten()).view(count, rows, heads, width)
    keys, values = (
        copies.flatten(1, 2).index_select(1, tiles.sources.flatten()).view(heads, count, -1, width)
        for copies in (keys, values)
    )
    attended = attention(queries.transpose(1, 2), keys.transpose(0, 1), values.transpose(0, 1), tiles.mask.unsqueeze(1))
    return attended.transpose(1, 2).reshape(-1, heads, width).index_select(0, tiles.readout)

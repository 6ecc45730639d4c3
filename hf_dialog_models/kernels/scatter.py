"""Attention over any list of edges: gather, score, segment softmax, segment sum."""

from typing import NamedTuple

import torch
from torch import Tensor

try:
    import torch_scatter
except Exception:  # A build for another torch or CUDA raises OSError or RuntimeError.
    torch_scatter = None


class Edges(NamedTuple):
    """One entry an edge."""

    targets: Tensor  # the node that reads
    copies: Tensor  # what it reads: an index into the flattened (target type, source node, link) axes


def scatter_attention(queries: Tensor, keys: Tensor, values: Tensor, edges: Edges) -> Tensor:
    """Eq. 6 and 10, with one softmax over all of a node's edges. A node with no edges gets zeros.

    queries and result: (nodes, heads, width). keys, values: (heads, target types, nodes, links, width).
    """
    nodes, _, width = queries.shape
    keys, values = (copies.movedim(0, 3).flatten(0, 2).index_select(0, edges.copies) for copies in (keys, values))
    scores = (queries.index_select(0, edges.targets) * keys).sum(-1) * width**-0.5
    # Sums of many half-precision terms drift.
    weights = segment_softmax(scores.to(torch.promote_types(scores.dtype, torch.float32)), edges.targets, nodes)
    return segment_sum(weights.unsqueeze(-1) * values, edges.targets, nodes).to(queries.dtype)


def segment_softmax(scores: Tensor, segments: Tensor, count: int) -> Tensor:
    """Softmax among the rows of `scores`, (edges, heads), that share a segment."""
    if _use_torch_scatter():
        return torch_scatter.scatter_softmax(scores, segments, dim=0, dim_size=count)
    spread = segments.unsqueeze(-1).expand_as(scores)
    peaks = scores.new_full((count, scores.shape[1]), -torch.inf).scatter_reduce(0, spread, scores.detach(), "amax")
    weights = (scores - peaks.index_select(0, segments)).exp()
    return weights / segment_sum(weights, segments, count).index_select(0, segments)


def segment_sum(rows: Tensor, segments: Tensor, count: int) -> Tensor:
    """Add up the rows that share a segment."""
    if _use_torch_scatter():
        return torch_scatter.scatter_sum(rows, segments, dim=0, dim_size=count)
    return rows.new_zeros(count, *rows.shape[1:]).index_add(0, segments, rows)


def _use_torch_scatter() -> bool:
    return torch_scatter is not None and not torch.compiler.is_compiling()  # The compiler cannot trace its operators.

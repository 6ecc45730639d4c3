"""MIRER's graph layers from PyTorch Geometric's `HGTConv`, with the weights of one of ours."""

from itertools import product
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch_geometric.nn import HGTConv

from hf_dialog_models.modeling.hgt import HgtLayer

EdgeType = tuple[str, str, str]  # the source's type, our number for the relation, the target's type


class PygGraph(NamedTuple):
    rows: dict[str, Tensor]  # each type's nodes, as rows of the padded batch
    edges: dict[EdgeType, Tensor]


def speaker_edge_types() -> list[EdgeType]:
    """Table 1, for two speakers."""
    return [
        (str(source), str(4 * target + 2 * (source == target) + earlier), str(target))
        for target, source, earlier in product(range(2), repeat=3)
    ]


def task_edge_types(tasks: int) -> list[EdgeType]:
    """Table 2."""
    triples = product(range(tasks), range(tasks), range(3))
    return [(str(source), str(relation), str(target)) for relation, (target, source, _) in enumerate(triples)]


def pyg_speaker_graph(speaker_ids: Tensor) -> PygGraph:
    """The complete graph of each dialogue. speaker_ids: (dialogues, turns), 0 for who opens, 1, or -1 for padding."""
    turn = torch.arange(speaker_ids.shape[1], device=speaker_ids.device)
    target, source = speaker_ids.unsqueeze(2), speaker_ids.unsqueeze(1)
    relations = 4 * target + 2 * (source == target) + (turn < turn.unsqueeze(1))
    return _pyg_graph(speaker_ids, relations, speaker_edge_types())


def pyg_task_graph(turn_mask: Tensor, tasks: int) -> PygGraph:
    """The complete graph of each dialogue. turn_mask: (dialogues, turns)."""
    node = torch.arange(turn_mask.shape[1] * tasks, device=turn_mask.device)
    turn, task = node // tasks, node % tasks
    relations = 3 * (tasks * task.unsqueeze(1) + task) + (turn - turn.unsqueeze(1)).sign() + 1
    types = torch.where(turn_mask[:, turn], task, -1)
    return _pyg_graph(types, relations.expand(len(types), -1, -1), task_edge_types(tasks))


def _pyg_graph(types: Tensor, relations: Tensor, edge_types: list[EdgeType]) -> PygGraph:
    """types: (dialogues, nodes), -1 for padding. relations: (dialogues, targets, sources)."""
    rows = {name: (types.flatten() == int(name)).nonzero().squeeze(1) for name in _node_types(edge_types)}
    ranks = torch.zeros_like(types)
    for members in rows.values():
        ranks.view(-1)[members] = torch.arange(len(members), device=types.device)
    dialogue, target, source = ((types >= 0).unsqueeze(2) & (types >= 0).unsqueeze(1)).nonzero(as_tuple=True)
    pairs, relations = (
        torch.stack([ranks[dialogue, source], ranks[dialogue, target]]),
        relations[dialogue, target, source],
    )
    return PygGraph(rows, {edge_type: pairs[:, relations == int(edge_type[1])] for edge_type in edge_types})


def _node_types(edge_types: list[EdgeType]) -> list[str]:
    return sorted({source for source, _, _ in edge_types})


class PygHgt(nn.Module):
    """`conv` is the stock layer; `forward` wraps it to take a padded batch, as ours does."""

    def __init__(self, layer: HgtLayer, edge_types: list[EdgeType]) -> None:
        super().__init__()
        if not layer.activation:
            raise ValueError("HGTConv always applies its activation")
        size = layer.output.weight.shape[-1]
        self.conv = HGTConv(size, size, (_node_types(edge_types), edge_types), layer.heads).to(layer.prior)
        # HGTConv always gates. Twice the output of a gate held at one half is the plain residual.
        self.gated = layer.gate is not None
        self.conv.skip.requires_grad_(self.gated)
        self._copy_weights(layer, edge_types)

    @torch.no_grad()
    def _copy_weights(self, layer: HgtLayer, edge_types: list[EdgeType]) -> None:
        def keys_first(qkv: Tensor) -> Tensor:
            queries, keys, values = qkv.chunk(3)
            return torch.cat([keys, queries, values])

        conv = self.conv
        for index, name in enumerate(conv.node_types):
            conv.kqv_lin.lins[name].weight.copy_(keys_first(layer.qkv.weight[index].T))
            conv.kqv_lin.lins[name].bias.copy_(keys_first(layer.qkv.bias[index, 0]))
            conv.out_lin.lins[name].weight.copy_(layer.output.weight[index].T)
            conv.out_lin.lins[name].bias.copy_(layer.output.bias[index, 0])
            conv.skip[name].fill_(0 if layer.gate is None else layer.gate[index])
        relations = [int(relation) for _, relation, _ in edge_types]
        conv.k_rel.weight.copy_(layer.attention[relations].transpose(0, 1).flatten(0, 1))
        conv.v_rel.weight.copy_(layer.message[relations].transpose(0, 1).flatten(0, 1))
        for edge_type, relation in zip(edge_types, relations, strict=True):
            conv.p_rel["__".join(edge_type)].copy_(layer.prior[relation])

    def forward(self, states: Tensor, graph: PygGraph) -> Tensor:
        """states and result: (dialogues, turns, ..., size). Rows of padding come back as zeros."""
        rows = states.flatten(0, -2)
        nodes = self.conv({name: rows.index_select(0, members) for name, members in graph.rows.items()}, graph.edges)
        updated = torch.cat([nodes[name] for name in graph.rows])
        updated = updated if self.gated else 2 * updated
        return torch.zeros_like(rows).index_copy(0, torch.cat(list(graph.rows.values())), updated).view(states.shape)

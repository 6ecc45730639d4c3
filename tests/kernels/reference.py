"""MIRER's graph layer, one edge at a time, written from the paper."""

import math

import torch
from torch.nn.functional import gelu


def speaker_nodes(speakers):
    """A node is (its turn, its type, its speaker)."""
    return [(turn, int(speaker != speakers[0]), speaker) for turn, speaker in enumerate(speakers)]


def speaker_relation(source, target):
    """Table 1."""
    order = [(kind, same, earlier) for kind in (0, 1) for same in (False, True) for earlier in (False, True)]
    return order.index((target[1], source[2] == target[2], source[0] < target[0]))


def task_nodes(turns, tasks):
    """A node is (its turn, its task, how many tasks there are)."""
    return [(turn, task, tasks) for turn in range(turns) for task in range(tasks)]


def task_relation(source, target):
    """Table 2."""
    tasks = range(target[2])
    order = [(reader, read, when) for reader in tasks for read in tasks for when in ("earlier", "same", "later")]
    when = "earlier" if source[0] < target[0] else "same" if source[0] == target[0] else "later"
    return order.index((target[1], source[1], when))


def reference_hgt(layer, states, nodes, relation_of, window):
    """One dialogue. states and result: (nodes, size)."""
    attention, message, prior = list(layer.attention), list(layer.message), list(layer.prior)
    projected = [
        (state @ layer.qkv.weight[node[1]] + layer.qkv.bias[node[1], 0]).view(3, layer.heads, 1, -1).unbind()  # Eq. 8
        for node, state in zip(nodes, states, strict=True)
    ]
    results = []
    for target, state, (query, _, _) in zip(nodes, states, projected, strict=True):
        scores, messages = [], []
        for source, (_, key, value) in zip(nodes, projected, strict=True):
            if abs(source[0] - target[0]) <= window:
                relation = relation_of(source, target)
                scores.append((key @ attention[relation] @ query.mT).flatten() * prior[relation])  # Eq. 7
                messages.append(value @ message[relation])  # Eq. 9
        weights = (torch.stack(scores) / math.sqrt(query.shape[-1])).softmax(0)  # Eq. 6
        update = (weights[..., None, None] * torch.stack(messages)).sum(0).flatten()  # Eq. 10
        update = gelu(update) if layer.activation else update
        update = update @ layer.output.weight[target[1]] + layer.output.bias[target[1], 0]
        if layer.gate is None:
            results.append(update + state)  # Eq. 18
        else:
            theta = layer.gate[target[1]].sigmoid()
            results.append(theta * update + (1 - theta) * state)  # Eq. 11
    return torch.stack(results)

"""A random layer, a batch and its graph."""

from dataclasses import dataclass

import torch
from torch.nn.utils.rnn import pad_sequence

from hf_dialog_models.modeling.hgt import HgtLayer
from hf_dialog_models.modeling.mirer.graphs import speaker_graph, task_graph
from tests.kernels import reference

KERNELS = ["fused", "scatter"]
RAGGED = [[0, 1, 0, 0, 1, 1, 0], [0], [0, 1, 1]]
CROWDED = [[3, 1, 2, 3, 4, 1, 0, 2, 2, 4, 3], [1, 1], [0, 2, 1, 2, 0]]


@dataclass
class Case:
    speakers: list  # a list for each dialogue
    tasks: int | None = None  # None for the speaker graph
    window: int = 64
    like_pyg: bool = False
    dtype: torch.dtype = torch.float64
    device: str = "cpu"
    size: int = 8

    def __post_init__(self):
        torch.manual_seed(0)
        types, relations = (self.tasks, 3 * self.tasks**2) if self.tasks else (2, 8)
        options = {"activation": self.like_pyg or bool(self.tasks), "gated": self.like_pyg or not self.tasks}
        self.layer = HgtLayer(self.size, 2, types, relations, **options)
        with torch.no_grad():  # Priors, gates and biases start out all alike, which would hide a mix-up.
            for weight in self.layer.parameters():
                weight += torch.randn_like(weight) / self.size**0.5
        self.layer.to(self.device, self.dtype)
        self.speaker_ids = pad_sequence([torch.tensor(row) for row in self.speakers], True, -1).to(self.device)
        self.real = self.speaker_ids >= 0
        shape = (*self.real.shape, self.tasks, self.size) if self.tasks else (*self.real.shape, self.size)
        self.states = torch.randn(shape).to(self.device, self.dtype).requires_grad_()

    def graph(self, kernel):
        if self.tasks:
            return task_graph(self.real, self.tasks, self.window, kernel)
        return speaker_graph(self.speaker_ids, self.window, kernel)

    def run(self, kernel, layer=None):
        """The real turns' outputs."""
        layer = self.layer if layer is None else layer
        return layer(self.states, self.graph(kernel))[self.real]

    def run_reference(self):
        outputs = []
        for speakers, padded in zip(self.speakers, self.states, strict=True):
            states = padded[: len(speakers)]
            if self.tasks:
                graph = reference.task_nodes(len(speakers), self.tasks), reference.task_relation
            else:
                graph = reference.speaker_nodes(speakers), reference.speaker_relation
            outputs.append(
                reference.reference_hgt(self.layer, states.flatten(0, -2), *graph, self.window).view_as(states)
            )
        return torch.cat(outputs)

    def with_gradients(self, outputs):
        """The outputs, and the gradient of a fixed random mix of them for the input and for each weight."""
        mix = torch.randn(outputs.shape, generator=torch.Generator().manual_seed(1)).to(outputs)
        leaves = {"states": self.states, **dict(self.layer.named_parameters())}
        gradients = torch.autograd.grad(outputs, list(leaves.values()), mix, materialize_grads=True)
        return {"outputs": outputs.detach(), **dict(zip(leaves, gradients, strict=True))}


def relative_errors(actual, expected):
    return {name: float((actual[name].cpu() - value).norm() / value.norm()) for name, value in expected.items()}

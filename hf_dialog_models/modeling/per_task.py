"""What a model has once for each task: a module, an output, a loss."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import torch
from torch import Tensor, nn
from torch.nn.functional import pad
from transformers.utils import ModelOutput

from ..tokenization.collator import NO_LABEL


class PerTask(nn.Module):
    """A module for each task. Unlike `nn.ModuleDict` it takes any name, such as "type" or "v1.2"."""

    def __init__(self, modules: Mapping[str, nn.Module]) -> None:
        super().__init__()
        self.child_names = {}
        for task, module in modules.items():
            name = quote(task).replace(".", "%2e")  # Loading reads a weight's name as a path, and as a pattern.
            self.child_names[task] = f"{name}%" if hasattr(self, name) else name
            self.add_module(self.child_names[task], module)

    def __getitem__(self, task: str) -> Any:
        return getattr(self, self.child_names[task])

    def __iter__(self) -> Iterator[str]:
        return iter(self.child_names)

    def items(self) -> list[tuple[str, Any]]:
        return [(task, self[task]) for task in self]


@dataclass(init=False, repr=False, eq=False)
class DialogueOutput(ModelOutput):
    """`loss` if there were labels, then `NAME_logits` for each answer: (dialogues, turns, classes)."""

    loss: Tensor | None = None

    def __getitem__(self, key: Any) -> Any:
        if key == "logits":
            raise KeyError(
                "there are no plain 'logits', only NAME_logits for each task, "
                "so Trainer's label_smoothing_factor cannot be used"
            )
        return super().__getitem__(key)

    def __reduce__(self) -> Any:
        return type(self), (dict(self),)


def gold_log_probabilities(logits: Tensor, class_ids: Tensor, votes: Tensor | None = None) -> Tensor:
    """The log of the summed probability of the classes that each label allows; zero where a turn has none.

    Where a turn has votes, it is their mean log-probability instead.
    logits: (..., dialogues, turns, classes). class_ids: (dialogues, turns, allowed), padded with `NO_LABEL`.
    votes: (dialogues, turns, any), for each class in turn, cut or padded with zeros.
    """
    log_probabilities = logits.float().log_softmax(-1)
    chosen = log_probabilities.gather(-1, class_ids.clamp(min=0).expand(*logits.shape[:-1], -1))
    labelled = class_ids[..., :1] != NO_LABEL
    allowed = chosen.masked_fill((class_ids == NO_LABEL) & labelled, -torch.inf).logsumexp(-1) * labelled.squeeze(-1)
    if votes is None:
        return allowed
    shares = vote_shares(votes, logits.shape[-1])
    return torch.where(shares.any(-1), (shares * log_probabilities).sum(-1), allowed)


def vote_shares(votes: Tensor, classes: int) -> Tensor:
    """(..., any) -> (..., classes): they sum to one, or are all zero."""
    return pad(votes, (0, classes - votes.shape[-1])) / votes.sum(-1, keepdim=True).clamp(min=1)


def per_label(summed_loss: Tensor, labels: Tensor, num_items_in_batch: Tensor | int | None) -> Tensor:
    """Divide by the number of labels in the whole optimiser step, so that accumulation and DDP are exact."""
    count = (labels != NO_LABEL).sum() if num_items_in_batch is None else num_items_in_batch
    return summed_loss / torch.as_tensor(count, device=summed_loss.device).clamp(min=1)

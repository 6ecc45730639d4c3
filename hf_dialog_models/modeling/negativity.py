"""The probability that a speaker is unhappy, from a task whose labels include negative feelings."""

from typing import NamedTuple

import torch
from torch import Tensor

from ..core.polarity import polarity
from ..core.tasks import NEGATIVITY, NEXT
from .configuration import DialogueConfig


class Negativity(NamedTuple):
    name: str  # of the answer: `negativity`, or `next_negativity` for a forecast
    task: str
    is_negative: Tensor  # (classes,)

    def log_odds(self, logits: Tensor) -> Tensor:
        """(..., classes) -> (...)"""
        return logits[..., self.is_negative].logsumexp(-1) - logits[..., ~self.is_negative].logsumexp(-1)


def find_negativity(config: DialogueConfig) -> Negativity | None:
    """It comes from the task with the most negative labels, if any task has some and not only those."""
    marks = {task: [polarity(label) < 0 for label in labels] for task, labels in config.predicted.items()}
    task = max((task for task in marks if len(set(marks[task])) == 2), key=lambda task: sum(marks[task]), default=None)
    return None if task is None else Negativity(NEXT * config.forecasts + NEGATIVITY, task, torch.tensor(marks[task]))


def negativity(config: DialogueConfig, logits: dict[str, Tensor]) -> dict[str, Tensor]:
    """A model's logits by task, (turns, classes) -> its negativity by name, (turns,); empty if it has none."""
    if (found := find_negativity(config)) is None:
        return {}
    return {found.name: config.calibrated(found.name, found.log_odds(logits[found.task])).sigmoid()}

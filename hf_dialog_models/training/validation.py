"""Everything that is chosen on validation data: the best epoch, the prior shift and the temperature."""

import logging
from collections.abc import Sequence
from statistics import mean
from typing import Any

import torch
from scipy.optimize import minimize_scalar
from torch import Tensor
from torch.nn.functional import cross_entropy
from transformers import EvalPrediction

from ..core.errors import InputError
from ..tokenization.collator import NO_LABEL
from .evaluation import class_counts, gold_labels, score
from .metrics import f1_score
from .preparation import Row
from .sources import Split

SHIFT_STRENGTHS = [tenths / 10 for tenths in range(9)]
TEMPERATURE_RANGE = (0.5, 10.0)  # A few validation turns, all right, must not make the model certain.
logger = logging.getLogger(__name__)


class Validation:
    """The validation splits of a run, joined. Each is scored by its own rule, and they count equally.

    With `prior_rows`, the classes that are rare in them are favoured as far as that raises the score.
    """

    def __init__(
        self, splits: Sequence[tuple[Split, list[Row]]], tasks: dict[str, list[str]], prior_rows: Sequence[Row] = ()
    ) -> None:
        self.splits, self.tasks = [split for split, _ in splits], tasks
        self.rows_per_split = [rows for _, rows in splits]
        self.rows = [row for _, rows in splits for row in rows]
        self.turns_per_split = [sum(len(row["labels"]) for row in rows) for _, rows in splits]
        self.gold = {task: gold_labels(self.rows, task) for task in tasks}
        self.rarity = {task: rarity(class_counts(prior_rows, task, len(tasks[task]))) for task in tasks if prior_rows}
        if all((gold == NO_LABEL).all() for gold in self.gold.values()):
            raise InputError(f"{', '.join(map(str, self.splits))}: no turn has a label for {' or '.join(tasks)}")
        for task, gold in self.gold.items():
            if (gold == NO_LABEL).all():
                logger.warning(f"no validation turn has a label for {task}, so it is neither scored nor calibrated")

    def f1_scores(self, task: str, logits: Tensor) -> dict[str, float]:
        """logits: (turns, classes)."""
        parts = zip(
            self.splits, self.gold[task].split(self.turns_per_split), logits.split(self.turns_per_split), strict=True
        )
        return {
            f"{split.source}_{task}": f1_score(
                gold[known], part[known].argmax(-1), split.average(task), self.tasks[task]
            )
            for split, gold, part in parts
            if (known := gold != NO_LABEL).any()
        }

    def compute_metrics(self, prediction: EvalPrediction) -> dict[str, float]:
        """For `Trainer`, whose predictions are padded and in the order of `rows`."""
        padded = prediction.predictions if isinstance(prediction.predictions, tuple) else (prediction.predictions,)
        lengths = torch.tensor([len(row["labels"]) for row in self.rows])
        scores: dict[str, float] = {}
        for task, logits in zip(self.tasks, padded, strict=True):
            real = torch.from_numpy(logits)[torch.arange(logits.shape[1]) < lengths[:, None]]
            scores |= self.f1_scores(task, real + self._best_shift(task, real))
        return scores | {"score": mean(scores.values())}

    def fit_calibration(self, logits: dict[str, Tensor]) -> dict[str, Any]:
        """A config's `calibration`."""
        calibration = {}
        for task in self.tasks:
            if (known := self.gold[task] != NO_LABEL).any():
                shift = self._best_shift(task, logits[task])
                temperature = fit_temperature(logits[task][known] + shift, self.gold[task][known])
                calibration[task] = {"shift": shift.tolist(), "temperature": temperature}
        return calibration

    def reports(self, logits: dict[str, Tensor]) -> dict[str, Any]:
        """Every figure, by split and task."""
        parts = {task: whole.split(self.turns_per_split) for task, whole in logits.items()}
        return {
            str(split): score({task: parts[task][index] for task in parts}, rows, self.tasks, split)
            for index, (split, rows) in enumerate(zip(self.splits, self.rows_per_split, strict=True))
        }

    def _best_shift(self, task: str, logits: Tensor) -> Tensor:
        if task not in self.rarity or (self.gold[task] == NO_LABEL).all():
            return torch.zeros(len(self.tasks[task]))
        shifts = [strength * self.rarity[task] for strength in SHIFT_STRENGTHS]
        return max(shifts, key=lambda shift: mean(self.f1_scores(task, logits + shift).values()))


def rarity(counts: Tensor) -> Tensor:
    """The log of how much rarer each class is than the commonest. One that was never seen earns no favour."""
    return (counts.max() / counts).log().nan_to_num(posinf=0)


def fit_temperature(logits: Tensor, gold: Tensor) -> float:
    """The divisor under which the gold labels are likeliest."""
    return float(minimize_scalar(lambda t: cross_entropy(logits / float(t), gold).item(), bounds=TEMPERATURE_RANGE).x)

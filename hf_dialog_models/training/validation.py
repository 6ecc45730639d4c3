"""Everything that is chosen on validation data: the best epoch, the prior shift and the temperature."""

import logging
from collections.abc import Sequence
from statistics import mean
from typing import Any

import torch
from torch import Tensor
from transformers import EvalPrediction

from ..core.errors import InputError
from ..modeling.configuration import DialogueConfig
from ..modeling.negativity import find_negativity
from ..tokenization.processor import Row
from .calibration import fit_negativity, fit_temperature, rarity
from .evaluation import score
from .gold import class_counts, gold_classes, is_labelled, likeliest_allowed
from .metrics import f1_score
from .sources import Split

SHIFT_STRENGTHS = [tenths / 10 for tenths in range(9)]
logger = logging.getLogger(__name__)


class Validation:
    """The validation splits of a run, joined. Each is scored by its own rule, and they count equally.

    With `prior_rows`, the classes that are rare in them are favoured as far as that raises the score.
    """

    def __init__(
        self, splits: Sequence[tuple[Split, list[Row]]], config: DialogueConfig, prior_rows: Sequence[Row] = ()
    ) -> None:
        tasks = config.predicted
        self.splits, self.tasks, self.negativity = [split for split, _ in splits], tasks, find_negativity(config)
        self.rows_per_split = [rows for _, rows in splits]
        self.rows = [row for _, rows in splits for row in rows]
        self.turns_per_split = [sum(len(row["labels"]) for row in rows) for _, rows in splits]
        self.gold, self.votes = gold_classes(self.rows, tasks), gold_classes(self.rows, tasks, "class_votes")
        prior = gold_classes(prior_rows, tasks) if prior_rows else {}
        self.rarity = {task: rarity(class_counts(gold, len(tasks[task]))) for task, gold in prior.items()}
        if not any(is_labelled(gold).any() for gold in self.gold.values()):
            raise InputError(f"{', '.join(map(str, self.splits))}: no turn has a label for {' or '.join(tasks)}")
        for task, gold in self.gold.items():
            if not is_labelled(gold).any():
                logger.warning(f"no validation turn has a label for {task}, so it is neither scored nor calibrated")

    def warn_of_classes_not_in(self, training_rows: Sequence[Row]) -> None:
        for task, taught in gold_classes(training_rows, self.tasks).items():
            labels = self.tasks[task]
            untaught = (class_counts(taught, len(labels)) == 0) & (class_counts(self.gold[task], len(labels)) > 0)
            if names := ", ".join(labels[index] for index in untaught.nonzero().flatten().tolist()):
                logger.warning(f"{task}: only the validation data has {names}, so the model cannot learn that")

    def f1_scores(self, task: str, logits: Tensor) -> dict[str, float]:
        """logits: (turns, classes)."""
        parts = zip(
            self.splits, self.gold[task].split(self.turns_per_split), logits.split(self.turns_per_split), strict=True
        )
        return {
            f"{split.source}_{task}": f1_score(
                likeliest_allowed(gold, part)[known], part[known].argmax(-1), split.average(task), self.tasks[task]
            )
            for split, gold, part in parts
            if (known := is_labelled(gold)).any()
        }

    def f1(self, task: str, logits: Tensor) -> float:
        return mean(self.f1_scores(task, logits).values())

    def compute_metrics(self, prediction: EvalPrediction) -> dict[str, float]:
        """For `Trainer`, whose predictions are padded and in the order of `rows`."""
        padded = prediction.predictions if isinstance(prediction.predictions, tuple) else (prediction.predictions,)
        lengths = torch.tensor([len(row["labels"]) for row in self.rows])
        scores: dict[str, float] = {}
        for task, logits in zip(self.tasks, padded, strict=True):
            real = torch.from_numpy(logits)[torch.arange(logits.shape[1]) < lengths[:, None]]
            scores |= self.f1_scores(task, real + self._best_shift(task, real))
        return scores | {"score": mean(scores.values())}

    def fit_calibration(self, logits: dict[str, Tensor], negativity_shift: float = 0) -> dict[str, Any]:
        """A config's `calibration`. `negativity_shift` is added to the log-odds that the fit gives."""
        calibration: dict[str, Any] = {}
        for task in self.tasks:
            if (known := is_labelled(self.gold[task])).any():
                shift = self._best_shift(task, logits[task])
                temperature = fit_temperature(
                    logits[task][known] + shift, self.gold[task][known], self.votes[task][known]
                )
                calibration[task] = {"shift": shift.tolist(), "temperature": temperature}
                if self.negativity is not None and task == self.negativity.task:
                    calibrated = (logits[task] + shift) / temperature
                    fit = fit_negativity(self.negativity, calibrated, self.gold[task], self.votes[task])
                    fit["shift"] += negativity_shift * fit["temperature"]
                    calibration[self.negativity.name] = fit
        return calibration

    def reports(self, logits: dict[str, Tensor]) -> dict[str, Any]:
        """Every figure, by split and task."""
        parts = {task: whole.split(self.turns_per_split) for task, whole in logits.items()}
        return {
            str(split): score({task: parts[task][index] for task in parts}, rows, self.tasks, split)
            for index, (split, rows) in enumerate(zip(self.splits, self.rows_per_split, strict=True))
        }

    def _best_shift(self, task: str, logits: Tensor) -> Tensor:
        if task not in self.rarity or not is_labelled(self.gold[task]).any():
            return torch.zeros(len(self.tasks[task]))
        shifts = [strength * self.rarity[task] for strength in SHIFT_STRENGTHS]
        return max(shifts, key=lambda shift: self.f1(task, logits + shift))

"""Go on from a fitted linear head: train MIRER's graphs around it, and the encoder beneath it."""

import copy
import logging
import random
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import torch
from accelerate.utils import broadcast_object_list
from torch import nn
from transformers import PrinterCallback

from ..core.turns import cut_at
from ..modeling.predict import predict_logits
from ..tokenization.collator import NO_LABEL
from ..tokenization.processor import Row
from .arguments import training_arguments
from .building import build
from .calibration import rarity
from .gold import class_counts, gold_classes, is_labelled
from .linear_head import LinearHead
from .recipe import Recipe
from .trainer import DialogueTrainer
from .validation import Validation

LEAST_LABELS = 3000  # With fewer, it costs minutes and gains next to nothing.
ONE_EPOCH_LABELS = 50_000
HELD_OUT_FOLD = 0
EXCERPT_TURNS = 16
LABELS_A_STEP = 32
LORA_RANK = 16
RATE, ENCODER_RATE = 2e-4, 1e-3
LAST_PASS_PACE = 0.3  # Gentle, since nothing is left to check it on.
logger = logging.getLogger(__name__)


def may_win(head: LinearHead) -> bool:
    """Whether there are labels enough, and some of each task's to judge by."""
    labelled = torch.stack([is_labelled(gold) for gold in head.validation.gold.values()]).numpy()
    held_out = head.validation.splits[0].table["fold"].to_numpy() == HELD_OUT_FOLD
    return bool(labelled.any(0).sum() >= LEAST_LABELS and labelled[:, held_out].any(1).all())


class Tuning:
    """A model that starts with the head's answers, and is judged against it on one fold."""

    def __init__(self, recipe: Recipe, head: LinearHead) -> None:
        (split,), layers = head.validation.splits, getattr(head.model.config.encoder_config, "num_hidden_layers", 0)
        changes = {"linear_head": False, "use_shortcut": True, "freeze_encoder": False}
        adapter = {"frozen_layers": layers // 2, "lora_rank": LORA_RANK if layers else 0}
        start = copy.deepcopy(head.model).cpu(), head.processor
        self.model: Any
        self.model, self.processor = build(replace(recipe, config=changes | adapter), split.table, split.table, start)
        self.recipe = recipe

        folds = split.table["fold"].to_numpy()
        table, held = cut_at(split.table, np.diff(folds, prepend=0) != 0), folds == HELD_OUT_FOLD
        self.rows, self.held_rows = self._excerpts(table.filter(~held)), self._excerpts(table.filter(held))
        judged = replace(split, name="validation", table=table.filter(held))
        self.validation = Validation([(judged, self.processor.encode(judged.table))], self.model.config, self.rows)
        self.head_logits = {task: logits[held] for task, logits in head.logits.items()}
        self.baseline_logits = {task: logits[held] for task, logits in head.baseline_logits.items()}
        self._start_at(head)

    def wins(self, checkpoint: str | None) -> bool:
        """Train on the other folds. It must beat the head on average, and the baseline at every task."""
        logger.warning("There are enough labels to try tuning the encoder. If you stop it, the same command resumes.")
        epochs = 2 if _labelled_turns(self.rows) < ONE_EPOCH_LABELS else 1
        self._train(self.rows, 1, checkpoint, num_train_epochs=epochs, save_strategy="steps", save_steps=0.2)
        self.logits = predict_logits(self.model, self.validation.rows, self.processor.collator.pad_token_id)
        if not all(logits.isfinite().all() for logits in self.logits.values()):
            return False
        config = self.model.config
        config.calibration = self.validation.fit_calibration(self.logits, self.recipe.run.negativity_shift or 0)
        calibrated = {task: config.calibrated(task, raw) for task, raw in self.logits.items()}
        own, head, baseline = (
            np.array([self.validation.f1(task, logits[task]) for task in config.tasks])
            for logits in (calibrated, self.head_logits, self.baseline_logits)
        )
        return broadcast_object_list([bool(own.mean() > head.mean() and (own >= baseline).all())])[0]

    def finish(self) -> None:
        """Learn from the held-out fold too, among as many turns from the others, so that those are not forgotten."""
        calibration = self.model.config.calibration
        reminders = random.Random(0).sample(self.rows, min(len(self.rows), len(self.held_rows)))
        self._train(self.held_rows + reminders, LAST_PASS_PACE, None, num_train_epochs=1, save_strategy="no")
        self.model.config.calibration = calibration

    def _train(self, rows: list[Row], pace: float, checkpoint: str | None, **schedule: Any) -> None:
        schedule |= {
            "learning_rate": pace * RATE,
            "per_device_train_batch_size": max(1, round(LABELS_A_STEP * len(rows) / _labelled_turns(rows))),
            "eval_strategy": "no",
            "logging_strategy": "no",
            "load_best_model_at_end": False,
        }
        trainer = DialogueTrainer(
            self.model,
            training_arguments(self.recipe.training | schedule),
            data_collator=self.processor.collator,
            train_dataset=rows,
            encoder_learning_rate=pace * ENCODER_RATE,
        )
        trainer.remove_callback(PrinterCallback)
        trainer.train(resume_from_checkpoint=checkpoint)
        trainer.accelerator.unwrap_model(self.model, keep_fp32_wrapper=False).eval()

    def _excerpts(self, table: pa.Table) -> list[Row]:
        """Short ones, so that a step sees several conversations however long they are."""
        return self.processor.encode(cut_at(table, table["turn"].to_numpy() % EXCERPT_TURNS == 0))

    @torch.no_grad()
    def _start_at(self, head: LinearHead) -> None:
        """The loss weighs all turns alike, so the head's favour to rare classes is left out until calibration."""
        for task, gold in gold_classes(self.rows, head.probes).items():
            probe, decoder = head.probes[task], self.model.decoders[task]
            favour = probe.setting.balance * rarity(class_counts(gold, decoder.out_features))
            temperature = head.model.config.calibration[task]["temperature"]
            nn.init.zeros_(decoder.weight)
            decoder.bias.copy_((probe.biases[HELD_OUT_FOLD] - favour) / temperature)
            self.model.linear_decoders[task].weight.copy_(probe.weights[HELD_OUT_FOLD] / temperature)


def _labelled_turns(rows: list[Row]) -> int:
    return sum(max(turn) != NO_LABEL for row in rows for turn in row["labels"])

"""A MIRER model whose encoder stays as it is, and whose linear head is a cross-validated probe for each task."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import torch
from torch import Tensor
from transformers import TrainingArguments

from ..core.labels import normalize_label
from ..hub.loading import load_model
from ..modeling.mirer.context import with_context
from ..modeling.predict import TURNS_AT_ONCE, encode_turns
from ..tokenization.batching import length_groups
from ..tokenization.processor import DialogueProcessor, Row
from .building import build
from .preparation import prepare, with_frozen_features
from .probe import Examples, Probe, choose
from .recipe import Recipe
from .sources import Split
from .validation import Validation

CONTEXT_TURNS = 6
NAME_WEIGHT = 3  # About the most that a class's name adds to a logit.


class LinearHead:
    """`model` has learnt from all of `split`. It is calibrated on `logits`, which come from fits without each fold."""

    def __init__(self, recipe: Recipe, arguments: TrainingArguments, split: Split) -> None:
        parent = load_model(recipe.run.start_from) if recipe.run.start_from else None
        linear = recipe.config | {"linear_head": True, "context_turns": CONTEXT_TURNS}
        model: Any
        model, processor = build(replace(recipe, config=linear), split.table, split.table, parent)
        model.to(arguments.device).eval()
        with arguments.main_process_first():  # The others then find its cache filled.
            rows = with_frozen_features(prepare(split, processor, None), model, processor.collator.pad_token_id)
        features, folds = _features(model, processor, rows), torch.tensor(split.table["fold"].to_numpy())
        validation = Validation([(split, rows)], model.config)

        self.model, self.processor, self.validation = model, processor, validation
        self.probes: dict[str, Probe] = {}
        self.baselines: dict[str, Probe] = {}
        for task, labels in model.config.tasks.items():
            guess = _first_guess(model, processor, labels, parent and parent[0])
            examples = Examples(features, validation.gold[task], validation.votes[task], folds, guess)
            probe, self.baselines[task] = choose(examples, partial(validation.f1, task))
            model.decoders[task].load_state_dict({"weight": probe.weights[-1], "bias": probe.biases[-1]})
            self.probes[task] = probe
        self.logits = {task: probe.held_out for task, probe in self.probes.items()}
        self.baseline_logits = {task: probe.held_out for task, probe in self.baselines.items()}
        model.config.calibration = validation.fit_calibration(self.logits, recipe.run.negativity_shift or 0)


@torch.no_grad()
def _features(model: Any, processor: DialogueProcessor, rows: Sequence[Row]) -> Tensor:
    """Centre the model on these turns, and give what its linear head then reads: (turns, features)."""
    norm, lengths = model.base_model.norm, [len(row["speaker_ids"]) for row in rows]
    norm.centre.copy_(sum(row["turn_vectors"].sum(0) for row in rows) / sum(lengths))
    features = torch.empty(sum(lengths), model.config.linear_size)
    shares = features.split(lengths)
    for group, _ in length_groups(lengths, TURNS_AT_ONCE):
        batch = processor.collator([rows[index] for index in group.tolist()])
        padded = with_context(norm(batch["turn_vectors"].to(model.device)).cpu(), batch["speaker_ids"], CONTEXT_TURNS)
        for index, own in zip(group.tolist(), padded, strict=True):
            shares[index].copy_(own[: lengths[index]])
    return features


@torch.no_grad()
def _first_guess(model: Any, processor: DialogueProcessor, labels: list[str], parent: Any) -> Tensor:
    """(classes, encoder size): the parent's weights for a label of the same name, or else what the name itself says."""
    names = processor.tokenize([label.replace("_", " ") for label in labels])[0]
    vectors = model.base_model.norm(encode_turns(model, names, processor.collator.pad_token_id).to(model.device)).cpu()
    size = vectors.shape[1]
    known = {
        normalize_label(label): weights[:size]
        for task, decoder in getattr(parent, "linear_decoders", {}).items()
        for label, weights in zip(parent.config.tasks[task], decoder.weight, strict=True)
    }
    by_name = NAME_WEIGHT * (vectors - vectors.mean(0)) / size
    return torch.stack([known.get(normalize_label(label), own) for label, own in zip(labels, by_name, strict=True)])

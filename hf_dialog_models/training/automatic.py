"""Train on a user's files with no settings: cross-validation chooses, and the model learns from every label."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from transformers import set_seed

from ..core.errors import InputError
from ..core.labels import normalize_label
from ..core.processes import close_group_at_exit
from ..hub.loading import load_model
from ..modeling.mirer.context import with_context
from ..modeling.predict import TURNS_AT_ONCE, encode_turns
from ..tokenization.batching import length_groups
from ..tokenization.processor import DialogueProcessor, Row
from . import probe, run_folder, verdict
from .building import NO_LABELS, build, learnt_tasks
from .pooling import check_labels, cuts_conversations, near_labels, pool, with_folds
from .preparation import prepare, with_frozen_features
from .recipe import Recipe
from .run import push, save
from .run_data import fingerprint
from .sources import Source, Split
from .validation import Validation
from .verdict import Verdict

CONTEXT_TURNS = 6
NAME_WEIGHT = 3  # The logit that a turn would get from the first guess if it were its class's name.


def train(recipe: Recipe) -> dict[str, Verdict]:
    """Train in `output_dir`. Returns each task's verdict; there are none off the main process."""
    arguments, folder = recipe.training_arguments(), Path(recipe.training["output_dir"])
    close_group_at_exit()
    sources = [Source(name, recipe.read_options, places=True) for name in recipe.run.dataset]
    name = " + ".join(source.name for source in sources)
    whole = pool([source.split("").table for source in sources])
    if not (tasks := learnt_tasks(recipe, whole)):
        raise InputError(f"{name}: {NO_LABELS}")
    for task in tasks:
        check_labels(whole, task, name)
    whole = with_folds(whole, arguments.seed)
    split = Split(name, "cross-validation", table := near_labels(whole, CONTEXT_TURNS))
    identity = recipe.settings | {"data": fingerprint([split])}
    run_folder.checkpoint_to_resume(folder, identity)

    set_seed(arguments.seed)
    parent = load_model(recipe.run.start_from) if recipe.run.start_from else None
    linear = recipe.config | {"linear_head": True, "context_turns": CONTEXT_TURNS}
    model: Any
    model, processor = build(replace(recipe, config=linear), table, table, parent)
    model.to(arguments.device).eval()
    with arguments.main_process_first():
        rows = with_frozen_features(prepare(split, processor, None), model, processor.collator.pad_token_id)
    features, folds = _features(model, processor, rows), torch.tensor(table["fold"].to_numpy())
    validation, probes, baselines = Validation([(split, rows)], model.config), {}, {}
    for task, labels in model.config.tasks.items():
        guess = _first_guess(model, processor, labels, parent and parent[0])
        examples = probe.Examples(features, validation.gold[task], validation.votes[task], folds, guess)
        probes[task], baselines[task] = probe.choose(examples, partial(validation.f1, task))
        model.decoders[task].load_state_dict({"weight": probes[task].weights[-1], "bias": probes[task].biases[-1]})

    logits = {task: chosen.held_out for task, chosen in probes.items()}
    model.config.calibration = validation.fit_calibration(logits, recipe.run.negativity_shift or 0)
    logits = {task: model.config.calibrated(task, raw) for task, raw in logits.items()}
    scores, verdicts = validation.reports(logits), {}
    for task, report in scores[str(split)].items():
        gold, labels = validation.gold[task], model.config.tasks[task]
        report["interval"] = verdict.interval(gold, logits[task], table["group"].to_numpy())
        report["baseline_f1"] = validation.f1(task, baselines[task].held_out)
        verdicts[task] = Verdict(
            report,
            "baseline" if probes[task] is baselines[task] else "head",
            not cuts_conversations(whole),
            verdict.thin_classes(table, labels, gold),
            verdict.doubts(table, task, labels, gold, logits[task]),
        )
    if not arguments.should_save:
        return {}
    with run_folder.claim(folder, identity):
        save(recipe, (model, processor), [source.provenance for source in sources], scores, [])
    push(recipe, arguments, (model, processor))
    return verdicts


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
        for task, decoder in (parent.linear_decoders.items() if parent else ())
        for label, weights in zip(parent.config.tasks[task], decoder.weight, strict=True)
    }
    by_name = NAME_WEIGHT * (vectors - vectors.mean(0)) / size
    return torch.stack([known.get(normalize_label(label), own) for label, own in zip(labels, by_name, strict=True)])

"""Train a recipe, from its data to a finished checkpoint."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from math import ceil
from pathlib import Path
from typing import Any

from accelerate import PartialState
from transformers import EarlyStoppingCallback, TrainingArguments, set_seed

from ..core.errors import InputError
from ..core.processes import close_group_at_exit
from ..core.turns import join
from ..hub.loading import load_config
from ..hub.slim import Loaded, Parent, check_slim, save_slim
from ..hub.starters import load_starter, starter_names
from ..modeling.base import DialoguePreTrainedModel
from ..modeling.predict import predict_logits
from ..tokenization.processor import DialogueProcessor, Row
from . import run_folder
from .building import build
from .evaluation import score
from .initialization import start_at_averages
from .preparation import prepare, with_frozen_features
from .recipe import Recipe
from .run_data import RunData, fingerprint
from .sources import Split
from .trainer import DialogueTrainer
from .validation import Validation


def train(recipe: Recipe) -> dict[str, Any]:
    """Train, or resume, in `output_dir`. Returns the scores by split and task; they are empty off the main process."""
    run, arguments = recipe.run, recipe.training_arguments()
    close_group_at_exit()
    folder = Path(recipe.training["output_dir"])
    data = RunData(recipe, arguments.device)
    identity = recipe.settings | {"data": fingerprint(data.train + data.validation)}
    run_folder.checkpoint_to_resume(folder, identity)  # So that a folder that is taken is refused early.

    set_seed(arguments.seed)
    model, processor = build(recipe, *(join(split.table for split in part) for part in (data.train, data.validation)))
    if run.starter_dir:
        if Path(run.starter_dir).resolve() == folder.resolve():
            raise InputError(f"{folder}: starter_dir and output_dir must differ")
        check_slim((model, processor), Path(run.starter_dir), _parent_starter(run.start_from))
    model.to(arguments.device)
    feed = _Feed(model, processor)
    with arguments.main_process_first():  # The others then find its caches filled.
        rows = [row for split in data.train for row in feed.rows(split, bf16=arguments.bf16)]
        held_out = [(split, feed.rows(split)) for split in data.validation]
    validation = Validation(held_out, model.config, rows if run.shift_by_prior else ())
    validation.warn_of_classes_not_in(rows)
    if not run.start_from or load_config(run.start_from).model_type != run.model:  # The head is new.
        start_at_averages(model, rows, feed.pad_token_id)
    trainer = _trainer(recipe, arguments, model, processor, rows, validation)

    with claimed(arguments, folder, identity):
        trainer.train(resume_from_checkpoint=run_folder.checkpoint_to_resume(folder, identity))
        if not arguments.should_save:
            return {}
        if not all(weight.isfinite().all() for weight in model.parameters()):
            raise InputError(f"{folder}: training diverged; delete the folder and try a lower --learning_rate")
        trainer.accelerator.unwrap_model(model, keep_fp32_wrapper=False).eval()  # Scores are in full precision.
        scores = _calibrate_and_score(feed, validation, run.negativity_shift or 0) | (
            _test(feed, data) if arguments.do_predict else {}
        )
        save(recipe, (model, processor), data.provenance, scores, trainer.state.log_history)
    push(recipe, arguments, (model, processor))
    return scores


@contextmanager
def claimed(arguments: TrainingArguments, folder: Path, identity: dict[str, Any]) -> Iterator[None]:
    """The main process claims the folder once all have looked at it, and before any goes on."""
    PartialState().wait_for_everyone()
    with run_folder.claim(folder, identity) if arguments.should_save else nullcontext():
        PartialState().wait_for_everyone()
        yield


def save(recipe: Recipe, trained: Loaded, sources: list[dict], scores: dict[str, Any], history: list[dict]) -> None:
    """End a run in the folder that it has claimed. `sources` are the credits and licences of its data."""
    (model, processor), run, folder = trained, recipe.run, Path(recipe.training["output_dir"])
    lineage = (model.config.provenance or {}).get("data", []) + sources
    credits = list({source["credit"]: source for source in lineage}.values())
    model.config.provenance = {"data": credits, "scores": scores, "weaknesses": run.weaknesses}
    if run.starter_dir:
        save_slim(trained, Path(run.starter_dir), _parent_starter(run.start_from))
    model.turn_encoder.merge_lora()
    model.save_checkpoint(folder, processor)
    run_folder.finish(folder, {"scores": scores, "history": history})


def push(recipe: Recipe, arguments: TrainingArguments, trained: Loaded) -> None:
    """Upload the finished model, if the recipe asks for that."""
    if recipe.training.get("push_to_hub"):
        trained[0].push_to_hub(
            arguments.hub_model_id or Path(recipe.training["output_dir"]).name,
            processor=trained[1],
            private=arguments.hub_private_repo,
            token=arguments.hub_token,
            revision=arguments.hub_revision,
        )


class _Feed:
    """Prepares splits for one model, with its knowledge and, if its encoder is frozen, its features."""

    def __init__(self, model: DialoguePreTrainedModel, processor: DialogueProcessor) -> None:
        self.model, self.processor, self.pad_token_id = model, processor, processor.collator.pad_token_id
        self.knowledge = model.load_knowledge()
        if self.knowledge is not None:
            model.config.knowledge = self.knowledge.record()

    def rows(self, split: Split, bf16: bool = False) -> list[Row]:
        rows = prepare(split, self.processor, self.knowledge)
        if self.model.config.freeze_encoder:
            return with_frozen_features(rows, self.model, self.pad_token_id, bf16)
        return rows

    def logits(self, rows: list[Row]) -> dict[str, Any]:
        return predict_logits(self.model, rows, self.pad_token_id)


def _parent_starter(name: str | None) -> Parent | None:
    """A folder goes before a starter of the same name, as it does in `load_config`."""
    return (name, load_starter(name)) if name in starter_names() and not Path(name).is_dir() else None


def _calibrate_and_score(feed: _Feed, validation: Validation, negativity_shift: float) -> dict[str, Any]:
    config = feed.model.config
    logits = feed.logits(validation.rows)
    config.calibration = validation.fit_calibration(logits, negativity_shift)
    return validation.reports({task: config.calibrated(task, raw) for task, raw in logits.items()})


def _test(feed: _Feed, data: RunData) -> dict[str, Any]:
    scores = {}
    for source in (source for source in data.sources if source.has_split("test")):
        test, seen = source.split("test"), source.split(data.run.train_split).table
        rows = feed.rows(test)
        scores[str(test)] = score(feed.logits(rows), rows, feed.model.config.predicted, test, seen)
    return scores


def _trainer(
    recipe: Recipe,
    arguments: TrainingArguments,
    model: DialoguePreTrainedModel,
    processor: DialogueProcessor,
    rows: list[Row],
    validation: Validation,
) -> DialogueTrainer:
    patience = recipe.run.patience if arguments.eval_strategy != "no" else None
    if patience and recipe.run.patience_steps and arguments.eval_strategy == "epoch":
        batch = arguments.train_batch_size * arguments.world_size * arguments.gradient_accumulation_steps
        patience = max(patience, ceil(recipe.run.patience_steps / ceil(len(rows) / batch)))
    if arguments.neftune_noise_alpha and model.config.freeze_encoder:
        raise InputError("neftune_noise_alpha has no effect on a frozen encoder")
    if arguments.dataloader_drop_last and len(rows) < arguments.train_batch_size * arguments.world_size:
        raise InputError(f"dataloader_drop_last would drop all {len(rows)} training dialogues")
    known = ["score", "loss", *(f"{split.source}_{task}" for split in validation.splits for task in validation.tasks)]
    if str(arguments.metric_for_best_model).removeprefix("eval_") not in known:
        raise InputError(f"metric_for_best_model must be one of {', '.join(known)}")
    try:
        trainer = DialogueTrainer(
            model,
            arguments,
            data_collator=processor.collator,
            train_dataset=rows,
            eval_dataset=validation.rows,
            processing_class=processor,
            compute_metrics=validation.compute_metrics,
            callbacks=[EarlyStoppingCallback(patience)] if patience else [],
            encoder_learning_rate=recipe.run.encoder_learning_rate,
        )
        trainer.get_optimizer_cls_and_kwargs(arguments, model)
    except (ImportError, RuntimeError) as error:  # `optim` or `report_to` names what is not installed.
        raise InputError.at("training arguments", error) from error
    return trainer

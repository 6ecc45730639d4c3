"""A recipe's `TrainingArguments`: our defaults, and those that a run cannot honour."""

import sys
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import torch
from transformers import TrainingArguments

from ..core.errors import InputError

DEFAULTS = {
    "num_train_epochs": 20,
    "learning_rate": 1e-3,
    "warmup_steps": 0.06,
    "per_device_train_batch_size": 8,
    "per_device_eval_batch_size": 64,
    "eval_strategy": "epoch",
    "save_strategy": "epoch",
    "logging_strategy": "epoch",
    "save_total_limit": 2,
    "load_best_model_at_end": True,
    "metric_for_best_model": "score",
    "restore_callback_states_from_checkpoint": True,
    "remove_unused_columns": False,
    "dataloader_pin_memory": False,
    "ddp_find_unused_parameters": False,
    "report_to": "none",
}
_WHY_NOT = {
    "the models compute their own loss, and their scores are calibrated afterwards": "label_smoothing_factor",
    "the same command resumes a run from its last whole checkpoint": (
        "resume_from_checkpoint save_only_model enable_jit_checkpoint"
    ),
    "a run scores all its validation data at once, in full precision": (
        "prediction_loss_only batch_eval_metrics eval_do_concat_batches eval_use_gather_object include_for_metrics "
        "label_names bf16_full_eval fp16_full_eval"
    ),
    "a run uploads only its finished model": "hub_strategy hub_always_push",
    "each process holds the whole model, and the first saves it": (
        "fsdp fsdp_config deepspeed parallelism_config save_on_each_node"
    ),
    "it serves large language models": "use_liger_kernel liger_kernel_config use_cache optim_target_modules",
    "its hooks fail on attention masks": "debug",
    "a dialogue's length is its number of turns": "length_column_name",
}
REFUSED = {name: reason for reason, names in _WHY_NOT.items() for name in names.split()}
SCALAR_TYPES: dict[Any, tuple[set[type], str]] = {
    bool: ({bool, int}, "true or false"),
    int: ({int}, "a whole number"),
    float: ({int, float}, "a number"),
}


def check_arguments(given: Mapping[str, Any]) -> None:
    """`TrainingArguments` checks no types, so a word in place of a number would fail far from its cause."""
    for argument in (argument for argument in fields(TrainingArguments) if argument.name in given):
        name, value = argument.name, given[argument.name]
        if name in REFUSED and value != argument.default:
            raise InputError(f"{name} is not supported: {REFUSED[name]}")
        if argument.type in SCALAR_TYPES and type(value) not in SCALAR_TYPES[argument.type][0]:
            raise InputError(f"{name} must be {SCALAR_TYPES[argument.type][1]}, not {value!r}")
    for name in ("num_train_epochs", "per_device_train_batch_size", "per_device_eval_batch_size"):
        if given.get(name, 1) <= 0:
            raise InputError(f"{name} must be positive")
    for name in ("do_train", "do_eval"):
        if not given.get(name, True):
            raise InputError(f"{name} cannot be false: a run always trains and validates")


def training_arguments(given: Mapping[str, Any]) -> TrainingArguments:
    # Left alone, the progress bar would follow the log level, which the command line turns down.
    here = {"use_cpu": not torch.accelerator.is_available(), "disable_tqdm": not sys.stderr.isatty()}
    # Trainer would upload each intermediate checkpoint; a run uploads its finished model instead.
    arguments: dict[str, Any] = here | dict(given) | {"push_to_hub": False}
    try:
        return TrainingArguments(**arguments)
    except (TypeError, ValueError, ImportError) as error:
        raise InputError.at("training arguments", error) from error

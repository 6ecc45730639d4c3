"""Each of `TrainingArguments` is tried here, or is refused by name."""

from dataclasses import fields

import pytest
import torch
from transformers import TrainingArguments

from hf_dialog_models import InputError
from hf_dialog_models.training.arguments import DEFAULTS, REFUSED
from tests.training.runs import results, validations, weights

# Each group is one run.
TRIED = {
    "optimiser": {
        "optim": "adamw_torch",
        "optim_args": None,
        "weight_decay": 0.1,
        "adam_beta1": 0.8,
        "adam_beta2": 0.9,
        "adam_epsilon": 1e-6,
        "max_grad_norm": 0.5,
        "lr_scheduler_type": "reduce_lr_on_plateau",
        "lr_scheduler_kwargs": {"mode": "max"},
        "gradient_accumulation_steps": 2,
        "average_tokens_across_devices": False,
        "auto_find_batch_size": True,
    },
    "steps": {
        "max_steps": 4,
        "eval_strategy": "steps",
        "save_strategy": "steps",
        "logging_strategy": "steps",
        "eval_steps": 2,
        "save_steps": 2,
        "logging_steps": 1,
        "eval_delay": 1,
        "eval_on_start": True,
        "logging_first_step": True,
        "metric_for_best_model": "loss",
        "greater_is_better": False,
    },
    "loading": {
        "dataloader_drop_last": True,
        "per_device_eval_batch_size": 2,
        "eval_accumulation_steps": 1,
        "dataloader_num_workers": 1,
        "dataloader_persistent_workers": True,
        "dataloader_prefetch_factor": 1,
        "dataloader_multiprocessing_context": "fork",
        "dataloader_in_order": False,
        "remove_unused_columns": True,
        "data_seed": 1,
        "seed": 1,
        "ignore_data_skip": True,
        "accelerator_config": {"even_batches": True},
    },
    "rebalancing": {"train_sampling_strategy": "batch_rebalance", "per_device_eval_batch_size": 2},
    "memory": {
        "activation_checkpointing": True,
        "activation_checkpointing_kwargs": {"use_reentrant": False},
        "torch_empty_cache_steps": 1,
        "skip_memory_metrics": False,
        "lora_rank": 2,
    },
    "older names": {"gradient_checkpointing": True, "gradient_checkpointing_kwargs": {"use_reentrant": False}},
    "logging": {
        "include_num_input_tokens_seen": "non_padding",
        "logging_nan_inf_filter": False,
        "disable_tqdm": False,
        "run_name": "tea",
        "project": "chats",
        "do_train": True,
        "do_eval": True,
        "do_predict": True,
    },
    "half": {"fp16": True, "tf32": False},
}
# Tried in tests of their own. Compiling a whole run is too slow for the suite, which compiles the graph layer.
ELSEWHERE = (
    "output_dir use_cpu bf16 neftune_noise_alpha push_to_hub hub_token hub_private_repo hub_model_id hub_revision "
    "torch_compile torch_compile_backend torch_compile_mode"
)
# They set up the process, its peers or a logging service, and touch neither our data nor our models.
PASSED_ON = (
    "full_determinism log_level log_level_replica log_on_each_node trackio_space_id trackio_bucket_id "
    "trackio_static_space_id ddp_bucket_cap_mb ddp_broadcast_buffers ddp_static_graph ddp_backend "
    "ddp_timeout local_rank"
)


def test_no_argument_is_overlooked():
    known = {*DEFAULTS, *REFUSED, *ELSEWHERE.split(), *PASSED_ON.split()}.union(*TRIED.values())
    assert {argument.name for argument in fields(TrainingArguments) if argument.init} - known == set()


@pytest.mark.parametrize("group", TRIED)
def test_a_run_with_these_scores_every_validation_turn_in_order(train, group):
    folder = train(**TRIED[group])
    scores = results(folder)["scores"]["chats.jsonl validation"]
    final = pytest.approx((scores["act"]["f1"] + scores["emotion"]["f1"]) / 2)
    assert final in [entry["eval_score"] for entry in validations(folder)]


def test_a_run_may_validate_only_at_its_end(train):
    folder = train(eval_strategy="no", save_strategy="no", load_best_model_at_end=False)
    assert not validations(folder) and results(folder)["scores"]


def test_neftune_adds_noise(train):
    noisy, plain = weights(train(neftune_noise_alpha=50, dropout=0)), weights(train("plain", dropout=0))
    assert not torch.equal(noisy["decoders.act.weight"], plain["decoders.act.weight"])


@pytest.mark.parametrize("name", REFUSED)
def test_a_refused_argument_is_named(train, name):
    with pytest.raises(InputError, match=f"{name} is not supported: "):
        train(**{name: 0.1})


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"neftune_noise_alpha": 5, "freeze_encoder": True}, "neftune_noise_alpha has no effect"),
        ({"dataloader_drop_last": True, "per_device_train_batch_size": 99}, "dataloader_drop_last would drop all"),
        ({"do_eval": False}, "do_eval cannot be false"),
        ({"optim": "adamw_bnb_8bit"}, "bitsandbytes"),
        ({"report_to": "dvclive"}, "dvclive"),
    ],
)
def test_what_cannot_work_is_refused_before_anything_is_written(train, tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        train(**changes)
    assert not list(tmp_path.glob("run/*"))

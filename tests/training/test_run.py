import json
import signal
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoModel, AutoProcessor, pipeline

from hf_dialog_models import InputError
from hf_dialog_models.hub.loading import load_model
from hf_dialog_models.modeling.base import DialoguePreTrainedModel
from hf_dialog_models.modeling.encoder import TurnEncoder
from hf_dialog_models.training.validation import Validation
from tests.modeling.hub_journey import logits
from tests.tiny import make_dialogues, tiny_encoder, write_dialogues
from tests.training.runs import launch_two_processes, results, validations, weights

ENCODER = "model.encoder.text_model."
TRAIN_UNTIL_KILLED = """
import os, signal, sys
from transformers import DefaultFlowCallback
from hf_dialog_cli.main import main

def kill_at_step_five(self, args, state, control, **kwargs):
    if state.global_step == 4:
        os.kill(os.getpid(), signal.SIGKILL)

DefaultFlowCallback.on_step_begin = kill_at_step_five
main(["train", sys.argv[1]])
"""


def changed_encoder_weights(folder):
    before = tiny_encoder().state_dict()
    after = {name.removeprefix(ENCODER): weight for name, weight in weights(folder).items() if name.startswith(ENCODER)}
    return {name for name, weight in after.items() if not torch.equal(weight, before[name])}


def test_a_model_learns_both_tasks(train, tmp_path):
    dataset = write_dialogues(tmp_path / "many.jsonl", make_dialogues(80))
    fast = {"learning_rate": 1e-2, "encoder_learning_rate": 1e-2, "dropout": 0}
    folder = train(dataset=str(dataset), encoder="bilstm", hidden_size=32, num_train_epochs=8, **fast)
    scores = results(folder)["scores"]["many.jsonl validation"]
    assert min(scores["act"]["f1"], scores["emotion"]["f1"]) > 0.9


@pytest.mark.parametrize("lora_rank", [0, 2])
def test_training_stops_early_and_keeps_the_best_epoch(train, monkeypatch, lora_rank):
    scores = iter([0.1, 0.2, 0.1, 0.9, 0.3, 0.2, 0.1, 0.2, 0.3, 0.4])
    monkeypatch.setattr(Validation, "compute_metrics", lambda *_: {"score": next(scores)})
    common = {"lr_scheduler_type": "constant", "linear_head": True, "patience": 2, "lora_rank": lora_rank}
    stopped, four_epochs = train(num_train_epochs=9, **common), train("four", num_train_epochs=4, **common)
    assert len(validations(stopped)) == 6
    torch.testing.assert_close(weights(stopped), weights(four_epochs), atol=0, rtol=0)


def test_patience_in_steps_outlasts_short_epochs(train, monkeypatch):
    monkeypatch.setattr(Validation, "compute_metrics", lambda *_: {"score": 0.1})
    folder = train(num_train_epochs=9, linear_head=True, patience=1, patience_steps=7)
    assert [entry["step"] for entry in validations(folder)] == [3, 6, 9, 12]


def test_a_killed_run_resumes_to_the_same_weights(train, recipe_file, tmp_path):
    recipe = recipe_file(num_train_epochs=3)
    killed = subprocess.run([sys.executable, "-c", TRAIN_UNTIL_KILLED, recipe], capture_output=True, text=True)
    assert killed.returncode == -signal.SIGKILL, killed.stderr
    (tmp_path / "run/checkpoint-6").mkdir()  # As a kill while saving would leave it.
    (tmp_path / "run/checkpoint-6/trainer_state.json").write_text('{"best_')
    with pytest.raises(InputError, match="unfinished run with different seed"):
        train(num_train_epochs=3, seed=1)

    first_epoch = json.loads((tmp_path / "run/checkpoint-3/trainer_state.json").read_bytes())["log_history"]
    resumed, uninterrupted = train(num_train_epochs=3), train("whole", num_train_epochs=3)
    assert results(resumed)["history"][:2] == first_epoch  # Timings included, so that epoch was not run again.
    assert [entry["eval_loss"] for entry in validations(resumed)] == [
        entry["eval_loss"] for entry in validations(uninterrupted)
    ]
    torch.testing.assert_close(weights(resumed), weights(uninterrupted), atol=0, rtol=0)


def test_the_script_trains_on_two_processes(recipe_file, tmp_path):
    printed = launch_two_processes("scripts/train.py", recipe_file(), "--per_device_train_batch_size", 3)
    (epoch,), scores = validations(tmp_path / "run"), results(tmp_path / "run")["scores"]["chats.jsonl validation"]
    assert epoch["step"] == 3  # One process would take six steps over seventeen dialogues.
    assert epoch["eval_score"] == pytest.approx((scores["act"]["f1"] + scores["emotion"]["f1"]) / 2)
    assert printed.count("The model is in") == 1


def test_a_finished_run_holds_no_pickle_token_or_dialogue(train):
    folder = train(hub_token="made-up-token")
    assert {path.suffix for path in folder.iterdir()} == {".json", ".md", ".py", ".safetensors"}
    for path in folder.iterdir():
        assert b"made-up-token" not in path.read_bytes()
        assert b"please be" not in path.read_bytes()


def test_a_finished_run_is_pushed_once_as_asked(train, monkeypatch):
    pushes = []
    monkeypatch.setattr(
        DialoguePreTrainedModel, "push_to_hub", lambda _, name, processor, **how: pushes.append((name, how))
    )
    train(push_to_hub=True, hub_model_id="ana/tagger", hub_private_repo=True, hub_token="made-up", hub_revision="v2")
    assert pushes == [("ana/tagger", {"private": True, "token": "made-up", "revision": "v2"})]


def test_the_encoder_has_its_own_learning_rate(train):
    encoder_only, head_only = train(learning_rate=0.0), train("head", encoder_learning_rate=0)
    assert changed_encoder_weights(encoder_only)
    assert not changed_encoder_weights(head_only)
    untrained = weights(train("untrained", learning_rate=0.0, encoder_learning_rate=0))
    assert torch.equal(weights(encoder_only)["decoders.act.weight"], untrained["decoders.act.weight"])
    assert not torch.equal(weights(head_only)["decoders.act.weight"], untrained["decoders.act.weight"])


def test_lora_changes_only_linear_layers_and_is_merged(train):
    folder = train(lora_rank=2, num_train_epochs=2, encoder_learning_rate=1e-2)
    linear = {f"{name}.weight" for name, layer in tiny_encoder().named_modules() if isinstance(layer, torch.nn.Linear)}
    assert changed_encoder_weights(folder) == linear - {"pooler.dense.weight"}
    assert AutoModel.from_pretrained(folder).config.lora_rank == 0


@pytest.mark.parametrize(
    "changes",
    [
        {"hgt_kernel": "scatter"},
        {"hgt_kernel": "fused", "encoder": "bilstm"},
        {"model": "ceicg", "freeze_encoder": True},
    ],
    ids=str,
)
def test_bf16_moves_the_weights_as_full_precision_does(train, changes):
    plain = {"optim": "sgd", "learning_rate": 0.1, "encoder_learning_rate": 0.1, "dropout": 0} | changes
    runs = {"half": {"bf16": True}, "full": {}, "start": {"learning_rate": 0.0, "encoder_learning_rate": 0}}
    half, full, start = (
        torch.cat([weight.flatten() for weight in weights(train(name, **plain | own)).values()])
        for name, own in runs.items()
    )
    assert 0 < (half - full).norm() < 0.1 * (full - start).norm()
    assert half.dtype == torch.float32


@pytest.mark.parametrize("changes", [{"freeze_encoder": True}, {"activation_checkpointing": True}], ids=str)
def test_grouping_by_length_keeps_validation_in_order(train, changes):
    folder = train(train_sampling_strategy="group_by_length", per_device_eval_batch_size=2, **changes)
    scores = results(folder)["scores"]["chats.jsonl validation"]
    assert validations(folder)[0]["eval_chats.jsonl_act"] == pytest.approx(scores["act"]["f1"])


def test_frozen_features_are_computed_once_for_all_epochs_and_runs(train, tmp_path, monkeypatch):
    dialogues, encoded, encode = make_dialogues(9, seed=5), [], TurnEncoder.forward
    monkeypatch.setattr(TurnEncoder, "forward", lambda self, ids, mask: encoded.extend(ids) or encode(self, ids, mask))
    dataset = str(write_dialogues(tmp_path / "new.jsonl", dialogues))
    for name in ("first", "second"):
        assert not changed_encoder_weights(train(name, dataset=dataset, freeze_encoder=True, num_train_epochs=2))
        assert len(encoded) == sum(len(dialogue["utterances"]) for dialogue in dialogues)


@pytest.mark.parametrize(("source", "size"), [("glove", 2), ("encoder", 16), ("random", 300)])
def test_word_vectors(train, tmp_path, encoder_folder, source, size):
    (tmp_path / "glove.txt").write_text("lovely 1 2\nawful -3 4\n")
    location = {"glove": str(tmp_path / "glove.txt"), "encoder": str(encoder_folder)}.get(source)
    folder = train(encoder="bilstm", word_vectors=location, freeze_word_vectors=True)
    word = AutoProcessor.from_pretrained(folder).tokenizer.get_vocab()["lovely"]
    vector = AutoModel.from_pretrained(folder).turn_encoder.word_vectors.weight[word]
    assert vector.shape == (size,)
    if source != "random":
        expected = torch.tensor([1.0, 2]) if source == "glove" else tiny_encoder().get_input_embeddings().weight[word]
        torch.testing.assert_close(vector / vector.norm(), expected / expected.norm())


def test_a_missing_glove_file_is_named(train, tmp_path):
    with pytest.raises(InputError, match=r"glove\.6B\.300d\.txt: no such file"):
        train(encoder="bilstm", word_vectors=str(tmp_path / "glove.6B.300d.txt"))


@pytest.mark.parametrize(("kind", "task"), [("mirer", "emotion"), ("ceicg", "next_emotion")])
def test_starting_from_a_model_keeps_all_but_the_rows_of_new_labels(train, checkpoints, tmp_path, kind, task):
    renamed, dialogues = {"anger": "zest", "joy": " Joy ", "neutral": "zest"}, make_dialogues(6)
    for dialogue in dialogues:
        dialogue["emotions"] = [renamed[label] for label in dialogue["emotions"]]
    dataset = str(write_dialogues(tmp_path / "own.jsonl", dialogues))
    still = {"learning_rate": 0.0, "encoder_learning_rate": 0}
    folder = train(dataset=dataset, model=kind, start_from=str(checkpoints[kind]), **still)
    assert AutoModel.from_pretrained(folder).config.emotion_labels == ["joy", "zest"]
    parent, child = weights(checkpoints[kind]), weights(folder)
    assert child.keys() == parent.keys()
    for name, weight in child.items():
        if weight.shape == parent[name].shape:
            assert torch.equal(weight, parent[name]), name
        else:
            assert f".{task}." in name
            assert torch.equal(weight[0], parent[name][1]), name


def test_a_forecaster_can_start_from_a_classifiers_encoder(train, checkpoints):
    folder = train(model="ceicg", start_from=str(checkpoints["mirer"]), freeze_encoder=True)
    assert not changed_encoder_weights(folder)


def test_several_files_may_each_label_one_task(train, tmp_path):
    files = [
        write_dialogues(tmp_path / f"no-{column}.jsonl", [row | {column: None} for row in make_dialogues(5)])
        for column in ("acts", "emotions")
    ]
    scores = results(train(dataset=[str(file) for file in files]))["scores"]
    assert {name: list(tasks) for name, tasks in scores.items()} == {
        "no-acts.jsonl validation": ["emotion"],
        "no-emotions.jsonl validation": ["act"],
    }


def test_files_of_one_name_are_refused_since_their_scores_would_collide(train, labelled_file, tmp_path):
    twin = write_dialogues(tmp_path / labelled_file.name, make_dialogues(5, seed=1))
    with pytest.raises(InputError, match=r"two datasets are called chats\.jsonl"):
        train(dataset=[str(labelled_file), str(twin)])


def test_a_run_whose_weights_overflow_is_not_saved(train, tmp_path):
    with pytest.raises(InputError, match="training diverged"):
        train(learning_rate=1e30)
    assert not (tmp_path / "run/model.safetensors").exists()


def test_a_class_that_only_the_validation_data_has_is_pointed_out(train, labelled_file, tmp_path, caplog):
    own = write_dialogues(tmp_path / "own.jsonl", [{"utterances": ["so", "be"], "emotions": ["awe", "joy"]}])
    train(dataset={"data": str(labelled_file), "validation": str(own)})
    assert "emotion: only the validation data has awe," in caplog.text


def test_whole_turns_and_text_rules_pass_to_the_checkpoint_and_its_children(train):
    parent = train(max_length="whole", token_window=5, text_rules=[], encoder_settings={"layer_norm_eps": 0.5})
    model, processor = load_model(str(train("child", model="ceicg", start_from=str(parent))))
    assert (processor.max_length, processor.text_rules, model.config.token_window) == (None, [], 5)
    assert model.config.encoder_config.layer_norm_eps == 0.5
    assert len(logits(model, processor)[0][0]) == 3


def test_slim_weights_hold_what_a_parent_folder_changed_in_the_encoder(train, encoder_folder, tmp_path):
    config = (parent := train(encoder_learning_rate=0.1)) / "config.json"
    config.write_text(json.dumps(json.loads(config.read_bytes()) | {"encoder_name": str(encoder_folder)}))
    folder = train("child", start_from=str(parent), lora_rank=2, starter_dir=str(tmp_path / "slim"))
    slim, whole = (load_model(str(path))[0].state_dict() for path in (tmp_path / "slim", folder))
    assert changed_encoder_weights(parent)
    torch.testing.assert_close(slim, whole, atol=1e-4, rtol=2e-3)


def test_a_kept_adapter_goes_on_training_and_stays_as_slim(train, encoder_folder, tmp_path):
    first, second = tmp_path / "first-slim", tmp_path / "second-slim"
    train(encoder=str(encoder_folder), lora_rank=2, starter_dir=str(first))
    config = first / "config.json"
    config.write_text(json.dumps(json.loads(config.read_bytes()) | {"encoder_name": str(encoder_folder)}))
    again = {"start_from": str(first), "keep_adapter": True, "learning_rate": 1e-3, "encoder_learning_rate": 1e-3}
    train("second", **again, starter_dir=str(second))
    before, after = (load_file(folder / "trained.safetensors") for folder in (first, second))
    torch.testing.assert_close(after, before, atol=0.05, rtol=0)
    assert any(not torch.equal(after[name], before[name]) for name in after if "lora_" in name)
    with pytest.raises(InputError, match="its lora_rank cannot change"):
        train("third", **again, lora_rank=4)


def test_what_cannot_work_is_refused_before_training(train, checkpoints, tmp_path):
    slim = {"starter_dir": str(tmp_path / "slim")}
    for changes, message in [
        (slim | {"start_from": str(checkpoints["mirer"])}, "a starter or a named encoder"),
        (slim | {"encoder": "bilstm"}, "a starter or a named encoder"),
        ({"starter_dir": str(checkpoints["mirer"])}, "is not empty"),
        ({"starter_dir": str(tmp_path / "run")}, "must differ"),
        ({"start_from": str(checkpoints["mirer"]), "keep_adapter": True}, "the folder of a slim checkpoint"),
        ({"max_length": "whole"}, "needs a token_window"),
        ({"encoder_settings": {"layers": 1}}, "has no 'layers'"),
        ({"text_rules": ["upper_case"]}, "unknown text rule"),
    ]:
        with pytest.raises(InputError, match=message):
            train(**changes)
        assert not list(tmp_path.iterdir())


def test_a_negativity_shift_moves_the_log_odds_by_that_much(train):
    plain, shifted = train(), train("shifted", negativity_shift=0.7)
    odds = [
        torch.tensor(pipeline("dialogue-classification", model=str(folder))(["it is awful"])[0]["negativity"]).logit()
        for folder in (plain, shifted)
    ]
    assert float(odds[1] - odds[0]) == pytest.approx(0.7, abs=1e-3)

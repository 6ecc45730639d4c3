import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.tiny import make_dialogues, write_dialogues

NEEDED = ["config.json", "model.safetensors", "processor_config.json", "tokenizer.json", "tokenizer_config.json"]


@pytest.fixture
def model(checkpoints, tmp_path):
    """A checkpoint to damage."""
    return shutil.copytree(checkpoints["mirer"], tmp_path / "my-model")


@pytest.mark.parametrize("command", ["annotate", "train", "evaluate"])
@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"utterances": []}, "no turns"),
        ({"utterances": ["so", "so"], "speakers": ["Ana"]}, "2 turns but 1 speakers"),
    ],
)
def test_a_bad_dialogue(refusal, model, command, record, message):
    file = write_dialogues(Path("chats.jsonl"), [*make_dialogues(2), record])
    words = {"annotate": [file, "--model", model], "train": [file], "evaluate": ["--dataset", file, "--model", model]}
    assert re.search(rf"chats\.jsonl, line 3.*{message}", refusal(command, *words[command]))


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({"acts": ["inform", "shout"]}, "chats.jsonl: dialogue tea, turn 1: unknown label 'shout'"),
        ({}, "chats.jsonl: has no labels for act or emotion"),
    ],
)
def test_labels_that_cannot_be_scored(refusal, model, labels, message):
    file = write_dialogues(Path("chats.jsonl"), [{"id": "tea", "utterances": ["so", "so"]} | labels])
    assert message in refusal("evaluate", "--model", model, "--dataset", file)


def test_a_misspelt_recipe_key(refusal):
    Path("my.yaml").write_text("dataset: meld\nlearning_rat: 1e-3\n")
    assert "my.yaml: unknown key 'learning_rat'; did you mean 'learning_rate'?" in refusal("train", "my.yaml")


def test_too_few_conversations_to_train_on(refusal):
    file = write_dialogues(Path("one.jsonl"), make_dialogues(1))
    assert "one.jsonl: found labels in 1 conversation" in refusal("train", file, "--num_train_epochs", 1)


@pytest.mark.parametrize("file", NEEDED)
@pytest.mark.parametrize("damage", [Path.unlink, lambda path: os.truncate(path, 100)], ids=["missing", "truncated"])
def test_a_damaged_checkpoint(refusal, model, labelled_file, file, damage):
    damage(model / file)
    assert "my-model" in refusal("annotate", labelled_file, "--model", model)


@pytest.mark.parametrize("change", [{"hidden_size": 32}, {"window": "wide"}], ids=str)
def test_a_config_that_does_not_fit(refusal, model, labelled_file, change):
    (model / "config.json").write_text(json.dumps(json.loads((model / "config.json").read_bytes()) | change))
    assert "my-model" in refusal("annotate", labelled_file, "--model", model)


def test_things_that_are_not_there(refusal, model, labelled_file):
    assert "gone.csv: No such file" in refusal("annotate", "gone.csv", "--model", model)
    assert "gone.yaml" in refusal("train", "gone.yaml")
    assert "mirror: not a folder, a Hub id or a starter" in refusal("annotate", labelled_file, "--model", "mirror")
    assert "melt: no such file, and no such corpus" in refusal("evaluate", "--model", model, "--dataset", "melt")


def test_a_model_of_the_wrong_kind(refusal, model, encoder_folder, labelled_file):
    assert "is a bert model" in refusal("annotate", labelled_file, "--model", encoder_folder)
    assert "takes a CEICG model" in refusal("annotate", labelled_file, "--model", model, "--forecast-model", model)


@pytest.mark.parametrize("option", [["--show-knowledge"], ["--atomic", "atomic.tsv"]], ids=str)
def test_a_knowledge_option_without_a_forecast(refusal, model, labelled_file, option):
    assert "--forecast" in refusal("annotate", labelled_file, "--model", model, *option)


def test_a_real_process_prints_only_that_line_and_fails(model, labelled_file):
    os.truncate(model / "model.safetensors", 20_000)
    command = [sys.executable, "-m", "hf_dialog_cli", "annotate", labelled_file, "--model", model]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert re.fullmatch("hf-dialog: .*my-model: the weights are truncated.*\n", done.stderr)


def test_slips_in_training_settings(refusal, labelled_file, checkpoints, encoder_folder):
    assert "pass it as --start_from" in refusal("train", labelled_file, "--encoder", checkpoints["mirer"])
    assert "must be positive" in refusal("train", labelled_file, "--num_train_epochs", 0)
    assert "the file first" in refusal("train", "--output_dir", "model", labelled_file)
    unknown_metric = refusal("train", labelled_file, "--encoder", encoder_folder, "--metric_for_best_model", "f1")
    assert "must be one of score, loss" in unknown_metric

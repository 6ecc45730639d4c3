"""`hf-dialog train FILE --label ...`, with any number of columns and any names."""

import csv
import json

import pytest
import torch
from sklearn.metrics import f1_score
from transformers import AutoModel, AutoProcessor

from hf_dialog_cli.main import app
from hf_dialog_models import InputError
from tests.tiny import ACTS, EMOTIONS, make_dialogues

DIALOGUES = make_dialogues(40)


def labels(dialogue):
    acts, emotions = dialogue["acts"], dialogue["emotions"]
    return {"type": acts, "mood": emotions, "v1.2": [int(emotion == "anger") for emotion in emotions]}


@pytest.fixture
def table(tmp_path):
    with (tmp_path / "own.csv").open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["ticket", "speaker", "text", "type", "mood", "v1.2", "emotion", "unused"])
        for dialogue in DIALOGUES:
            turns = zip(dialogue["speakers"], dialogue["utterances"], *labels(dialogue).values(), strict=True)
            rows.writerows([dialogue["id"], *turn, "not asked for", ""] for turn in turns)
    return str(tmp_path / "own.csv")


@pytest.fixture
def command(capsys):
    def run(*words):
        capsys.readouterr()
        app([str(word) for word in words], standalone_mode=False)
        return capsys.readouterr().out

    return run


def test_three_columns_are_learnt_and_evaluate_finds_them_again(command, table, tmp_path):
    named = ["--label", "type", "--label", "mood", "--label=v1.2", "--output-dir", folder := tmp_path / "run"]
    fast = "--encoder bilstm --hidden_size 16 --num_train_epochs 4 --learning_rate 2e-2 --use_shortcut --use_cpu"
    command("train", table, *named, *fast.split())
    model, processor = AutoModel.from_pretrained(folder), AutoProcessor.from_pretrained(folder)
    assert model.config.tasks == processor.tasks == {"mood": EMOTIONS, "type": ACTS, "v1.2": ["0", "1"]}
    assert model.config.calibration.keys() == {"mood", "type", "v1.2", "negativity"}

    reports = json.loads(command("evaluate", "--model", folder, "--dataset", table, "--json"))
    with torch.no_grad():
        outputs = [model(**processor(dialogue, return_tensors="pt")) for dialogue in DIALOGUES]
    for task, names in model.config.tasks.items():
        gold = [str(label) for dialogue in DIALOGUES for label in labels(dialogue)[task]]
        answers = [names[index] for output in outputs for index in output[f"{task}_logits"][0].argmax(-1)]
        assert reports[task]["f1"] == pytest.approx(f1_score(gold, answers, average="macro"))
        assert reports[task]["f1"] > 0.8
    one = command("evaluate", "--model", folder, "--dataset", table, "--label", "mood", "--json")
    assert json.loads(one) == {"mood": reports["mood"]}


def test_a_forecast_learns_the_named_columns(train, command, table):
    folder = train(dataset=table, model="ceicg", label=["mood", "type"], own_emotion_weight=1)
    reports = json.loads(command("evaluate", "--model", folder, "--dataset", table, "--json"))
    replies = sum(a != b for chat in DIALOGUES for a, b in zip(chat["speakers"], chat["speakers"][1:], strict=False))
    assert {task: report["samples"] for task, report in reports.items()} == {"next_mood": replies, "next_type": replies}
    assert "next_negativity" in AutoModel.from_pretrained(folder).config.calibration


def test_a_model_with_other_tasks_can_be_started_from(train, table, checkpoints):
    folder = train(dataset=table, label=["mood", "type", "v1.2"], start_from=str(checkpoints["mirer"]))
    assert list(AutoModel.from_pretrained(folder).config.tasks) == ["mood", "type", "v1.2"]


@pytest.mark.parametrize(("label", "message"), [("unused", "--label unused: .*no such labels"), ("mod", "'mod'")])
def test_a_column_that_is_empty_or_absent_is_named(train, table, label, message):
    with pytest.raises(InputError, match=message):
        train(dataset=table, label=["mood", label])

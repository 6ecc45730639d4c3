import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest
from sklearn.metrics import confusion_matrix, f1_score
from transformers import pipeline

from tests.tiny import ACTS, make_dialogues


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.mark.parametrize("command", [[], ["train"]], ids=str)
def test_help_imports_no_torch(command):
    python = [sys.executable, "-X", "importtime", "-m", "hf_dialog_cli"]
    done = subprocess.run([*python, *command, "--help"], capture_output=True, text=True, check=True)
    assert "Usage" in done.stdout
    assert not {"torch", "transformers"} & set(done.stderr.split())


def test_annotate_prints_the_pipelines_answers(run, checkpoints, labelled_file):
    printed = json_lines(run("annotate", labelled_file, "--model", checkpoints["mirer"]))
    dialogues = make_dialogues(20)
    answers = pipeline("dialogue-classification", model=str(checkpoints["mirer"]))(dialogues)
    expected = [
        {"dialogue_id": dialogue["id"], "turn": number} | turn
        for dialogue, turns in zip(dialogues, answers, strict=True)
        for number, turn in enumerate(turns)
    ]
    for row, turn in zip(printed, expected, strict=True):
        assert {key: row[key] for key in turn} == pytest.approx(turn, abs=1e-3)


def test_annotate_forecasts_a_transcript_into_a_file(run, checkpoints):
    Path("call.txt").write_text("Ana: is it awful?\nBo: it is lovely\n")
    models = ["--model", checkpoints["mirer"], "--forecast-model", checkpoints["ceicg"]]
    assert run("annotate", "call.txt", *models, "-o", "out.jsonl") == ""
    rows = json_lines(Path("out.jsonl").read_text())
    assert [row["speaker"] for row in rows] == ["Ana", "Bo"]
    assert rows[0].keys() >= {"act", "emotion", "next_emotion"}


def test_a_forecast_model_needs_no_other(run, checkpoints, labelled_file):
    row = json_lines(run("annotate", labelled_file, "--model", checkpoints["ceicg"], "--forecast"))[0]
    assert "next_emotion_score" in row
    assert "act_score" not in row


def test_evaluate_agrees_with_scoring_annotates_output(run, checkpoints, labelled_file):
    model = ["--model", checkpoints["mirer"]]
    predicted = [row["act"] for row in json_lines(run("annotate", labelled_file, *model))]
    gold = [act for dialogue in make_dialogues(20) for act in dialogue["acts"]]
    f1, confusions = f1_score(gold, predicted, average="macro"), confusion_matrix(gold, predicted).tolist()

    report = json.loads(run("evaluate", *model, "--dataset", labelled_file, "--json"))["act"]
    assert (report["f1"], report["confusion"]) == (pytest.approx(f1), {"labels": ACTS, "rows": confusions})
    table = " ".join(run("evaluate", *model, "--dataset", labelled_file).split())
    assert f"chats.jsonl, act: macro F1 {100 * f1:.1f} majority class {100 * report['majority_f1']:.1f}" in table
    assert "2 question {} {} {}".format(*confusions[1]) in table


def test_a_spreadsheet_trains_with_no_recipe(run, checkpoints):
    with Path("tickets.csv").open("w", newline="") as file:
        rows = [
            (dialogue["id"], text, ["Calm", " calm", "upset"][turn % 3])
            for dialogue in make_dialogues(7)
            for turn, text in enumerate(dialogue["utterances"])
        ]
        csv.writer(file).writerows([("ticket", "text", "mood"), *rows])
    columns = ["--conversation-column", "ticket", "--emotion-column", "mood"]
    printed = run("train", "tickets.csv", *columns, "--start_from", checkpoints["mirer"], "--num_train_epochs", 1)
    assert "tickets.csv validation, emotion: macro F1" in printed
    assert printed.endswith("The model is in runs/tickets\n")

    reports = json.loads(run("evaluate", "--model", "runs/tickets", "--dataset", "tickets.csv", *columns, "--json"))
    assert {task: list(report["classes"]) for task, report in reports.items()} == {"emotion": ["calm", "upset"]}


def test_a_corpus_trains_from_a_recipe_and_is_scored_by_its_own_rules(run, monkeypatch):
    Path("mastodon").mkdir()
    threads = "0 +_Q is it lovely\n1 -_W it is awful\n0 *_I so\n"
    Path("mastodon/datatrainJoint.txt").write_text(threads * 9)
    Path("mastodon/datatestJoint.txt").write_text(threads)
    monkeypatch.setenv("HF_DIALOG_DATA", ".")
    Path("paper.yaml").write_text("dataset: mastodon\nencoder: bilstm\nhidden_size: 8\nnum_train_epochs: 1\n")
    run("train", "paper.yaml", "--do_predict")

    reports = json.loads(run("evaluate", "--model", "runs/paper", "--dataset", "mastodon", "--json"))
    assert [report["average"] for report in reports.values()] == ["harmonic", "polar"]
    assert reports == json.loads(Path("runs/paper/results.json").read_bytes())["scores"]["mastodon test"]
    assert "license: gpl-3.0" in Path("runs/paper/README.md").read_text()

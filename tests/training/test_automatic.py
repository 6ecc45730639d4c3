"""`hf-dialog train FILE --label ...` with no settings. The start is a tiny model, whose encoder is random."""

import csv
import json
import random
import re

import openpyxl
import pytest
import torch
from sklearn.metrics import f1_score
from transformers import AutoModel

from hf_dialog_cli.main import app
from hf_dialog_models import InputError, annotate
from hf_dialog_models.modeling.encoder import TurnEncoder
from hf_dialog_models.training import automatic, linear_head, probe, tuning
from hf_dialog_models.training.recipe import Recipe
from hf_dialog_models.training.trainer import DialogueTrainer
from tests.tiny import ACTS, make_dialogues, tiny_model
from tests.training.runs import results, weights

HEADER = ["ticket", "speaker", "text", "kind"]
TOKENS = ("input_ids", "attention_mask")


def turns(dialogues, seed=0):
    return [
        [chat["id"], *turn]
        for chat in make_dialogues(dialogues, seed)
        for turn in zip(chat["speakers"], chat["utterances"], chat["acts"], strict=True)
    ]


def write(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([HEADER, *rows])
    return path


@pytest.fixture
def words(checkpoints, tmp_path):
    def words(*files, start=checkpoints["mirer"], name="run"):
        flags = ["--label", "kind", "--start_from", start, "--output_dir", tmp_path / name, "--use_cpu"]
        return [str(word) for word in (*files, *flags)]

    return words


@pytest.fixture
def fit(words, tmp_path):
    """The verdict on these rows. The model is in `run`."""

    def fit(*files, **options):
        first, *rest = words(*(write(tmp_path / f"{n}.csv", rows) for n, rows in enumerate(files)), **options)
        return automatic.train(Recipe.load(first, rest))["kind"]

    return fit


def score_on(rows, tmp_path):
    answers = annotate(write(tmp_path / "new.csv", rows), tmp_path / "run")["kind"]
    known = [(row[3], answer) for row, answer in zip(rows, answers, strict=True) if row[3]]
    return f1_score(*zip(*known, strict=True), average="weighted")


def test_the_command_learns_from_a_workbook_and_points_at_its_wrong_label(words, tmp_path, capsys):
    book, rows = openpyxl.Workbook(), turns(50)
    slip = next(row for row in rows[20:] if row[3] == "request" and len(row[2].split()) == 3)
    slip[3], rows[5][3] = "inform", "ask bo"
    for row in (["Labelled in May"], [], HEADER, *rows):
        book.active.append(row)
    book.save(tmp_path / "may.xlsx")
    app(["train", *words(tmp_path / "may.xlsx")], standalone_mode=False)

    printed, report = capsys.readouterr().out, results(tmp_path / "run")["scores"]["may.xlsx cross-validation"]["kind"]
    assert report["majority_f1"] < report["baseline_f1"] <= report["f1"]
    assert report["interval"][0] < report["f1"] < report["interval"][1]
    assert f"kind: macro F1 {100 * report['f1']:.1f}" in printed
    assert re.search(r"ask bo: 1 \(.*row 9\)", printed)
    doubt = re.search(r'row (\d+): "(.*)"\n +is labelled inform, and the model says request', printed)
    assert [cell.value for cell in book.active[int(doubt[1])]] == slip
    assert score_on(turns(30, seed=1), tmp_path) > 0.8
    assert not any(b"please be" in path.read_bytes() for path in (tmp_path / "run").iterdir())


def test_unlabelled_turns_are_context_and_only_near_ones_are_encoded(fit, tmp_path, monkeypatch):
    def chats(seed):
        """Only the turn before tells what the labelled one is."""
        kinds = random.Random(seed).choices(["awful", "lovely"], k=40)
        said = [[*random.Random(n).choices(["so", "very"], k=19), kind, "so"] for n, kind in enumerate(kinds)]
        return [
            [n, "AB"[turn % 2], text, str(len(texts[19])) * (turn == 20)]
            for n, texts in enumerate(said)
            for turn, text in enumerate(texts)
        ]

    encoded, encode = [], TurnEncoder.forward
    monkeypatch.setattr(TurnEncoder, "forward", lambda self, ids, mask: encoded.extend(ids) or encode(self, ids, mask))
    verdict = fit(chats(0))
    assert len(encoded) == 40 * 7 + 2  # And the two labels' names.
    assert verdict.report["baseline_f1"] < 0.6 < 0.9 < verdict.report["f1"]
    assert score_on(chats(1), tmp_path) > 0.9


def test_the_baseline_is_saved_if_all_else_is_worse(fit, tmp_path, monkeypatch):
    monkeypatch.setattr(probe, "USUAL", probe.Setting(penalty=1e6, balance=0))
    monkeypatch.setattr(probe, "OTHERS", ())
    monkeypatch.setattr(probe, "LUCK", 100)
    verdict = fit(turns(30))
    assert (verdict.saved, verdict.report["f1"]) == ("baseline", verdict.report["baseline_f1"])
    assert not weights(tmp_path / "run")["decoders.kind.weight"][:, 16:].any()


def test_a_label_that_the_parent_knows_starts_from_its_weights(fit, tmp_path, monkeypatch):
    parent, processor = tiny_model("mirer", use_shortcut=True)
    parent.save_checkpoint(tmp_path / "parent", processor)
    monkeypatch.setattr(probe, "fit", lambda examples, _, fit=probe.fit: fit(examples, probe.Setting(penalty=1e6)))
    fit([[*row[:3], row[3].replace("inform", "tell")] for row in turns(10)], start=tmp_path / "parent")
    learnt = weights(tmp_path / "run")["decoders.kind.weight"][:2, :16]
    torch.testing.assert_close(learnt, parent.linear_decoders["act"].weight[1:], atol=1e-3, rtol=0)


def test_files_are_pooled_and_a_later_one_corrects_an_earlier_one(fit, tmp_path):
    first = turns(12)
    corrected = [[*row[:3], "other" if row[3] == "inform" else ""] for row in first]
    second = turns(8, seed=1)
    verdict = fit(first, corrected + [[f"new {row[0]}", *row[1:]] for row in second], [[*first[0][:3], ""]])
    counts = {label: figures["samples"] for label, figures in verdict.report["classes"].items()}
    assert sum(counts.values()) == len(first) + len(second)
    assert [counts["other"], counts["inform"]] == [sum(row[3] == "inform" for row in rows) for rows in (first, second)]


def test_one_conversation_gives_a_model_and_a_caution(fit, tmp_path):
    verdict = fit([["only", *row[1:]] for row in turns(40)])
    assert not verdict.whole_conversations
    assert score_on(turns(30, seed=1), tmp_path) > 0.8


@pytest.mark.parametrize(
    ("label", "message"),
    [
        (lambda number: "urgent" * (number % 2), "every label of kind is 'urgent'.*label some turns that are"),
        (lambda number: f"call back on {number}" if number % 3 else "ok", "occur only once.*free text"),
        (lambda number: "", "--label kind: .*no such labels"),
    ],
)
def test_labels_that_cannot_be_learnt_are_refused_with_a_remedy(fit, tmp_path, label, message):
    with pytest.raises(InputError, match=message):
        fit([[*row[:3], label(number)] for number, row in enumerate(turns(10))])
    assert not (tmp_path / "run").exists()


@pytest.fixture
def tunable(monkeypatch):
    monkeypatch.setattr(tuning, "LEAST_LABELS", 100)
    monkeypatch.setattr(tuning, "RATE", 1e-2)


def test_tuning_that_wins_is_saved_has_seen_every_label_and_resumes(fit, tunable, tmp_path, monkeypatch):
    monkeypatch.setattr(linear_head, "_features", lambda *given, see=linear_head._features: 0 * see(*given))
    rows, seen, step = turns(80), [], DialogueTrainer.training_step

    def watched(self, model, batch, *more):
        if len(seen) == stop_at:
            raise KeyboardInterrupt
        seen.append({json.dumps(ids[mask > 0].tolist()) for ids, mask in zip(*map(batch.get, TOKENS), strict=True)})
        return step(self, model, batch, *more)

    monkeypatch.setattr(DialogueTrainer, "training_step", watched)
    stop_at = None
    verdict, steps = fit(rows), len(seen)
    assert (verdict.saved, len(set().union(*seen))) == ("tuned", 80)
    assert verdict.report["samples"] < len(rows) / 3
    assert score_on(turns(30, seed=1), tmp_path) > 0.8
    config = AutoModel.from_pretrained(tmp_path / "run").config
    assert (config.lora_rank, config.tasks, list(config.calibration)) == (0, {"kind": ACTS}, ["kind"])

    stop_at = steps + 10
    with pytest.raises(KeyboardInterrupt):
        fit(rows, name="stopped")
    stop_at = None
    fit(rows, name="stopped")
    assert len(seen) < 2 * steps + 5
    torch.testing.assert_close(weights(tmp_path / "stopped"), weights(tmp_path / "run"))


def test_tuning_that_loses_leaves_the_head_as_it_was(fit, tunable, tmp_path, monkeypatch):
    monkeypatch.setattr(tuning, "RATE", 1e30)
    assert fit(turns(30)).tuning_lost
    monkeypatch.setattr(tuning, "LEAST_LABELS", 1000)
    assert not fit(turns(30), name="untried").tuning_lost
    torch.testing.assert_close(weights(tmp_path / "run"), weights(tmp_path / "untried"), atol=0, rtol=0)

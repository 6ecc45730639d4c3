import json
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from hf_dialog_models.inference.pipelines import DialogueClassificationPipeline
from hf_dialog_models.reading import read_table
from tests.tiny import ACTS, EMOTIONS, make_dialogues, write_dialogues

CHATS = pd.DataFrame(make_dialogues(12)).explode(["utterances", "speakers", "acts", "emotions"])
CHATS = CHATS.set_axis(["conversation", "text", "speaker", "true_act", "true_emotion"], axis=1)


@pytest.fixture(autouse=True)
def chats(run, checkpoints, monkeypatch):
    monkeypatch.setattr(DialogueClassificationPipeline, "default_starter", str(checkpoints["mirer"]))
    CHATS.to_csv("chats.csv", index=False)


def sheet(name="to-label.xlsx"):
    return pd.read_excel(name, dtype={"text": str}, engine="openpyxl")


def drop_downs(name="to-label.xlsx"):
    book = openpyxl.load_workbook(name)
    rules = book["turns"].data_validations.dataValidation
    lists = {next(iter(rule.sqref)).min_col: rule.formula1.split("!") for rule in rules}
    return {
        book["turns"].cell(1, column).value: [
            cell.value for cell in book[title][f"{cells}:{cells}" if ":" not in cells else cells][0]
        ]
        for column, (title, cells) in lists.items()
    }


def fill_in(name, column, label_of):
    book = openpyxl.load_workbook(name)
    header, *rows = book["turns"].rows
    names = [cell.value for cell in header]
    for row in rows:
        row[names.index(column)].value = label_of(row[names.index("text")].value)
    book.save(name)


def test_a_first_sheet_has_whole_conversations_and_empty_columns(run):
    said = run("suggest", "chats.csv", "-n", 4, "--label", "topic", "--label", "mood=calm, very upset")
    found = sheet()
    assert list(found) == ["dialogue_id", "turn", "speaker", "text", "topic", "mood"]
    assert found.dialogue_id.nunique() == 4
    for name, turns in found.groupby("dialogue_id"):
        assert list(turns.text) == list(CHATS.text[CHATS.conversation == name])
    assert found[["topic", "mood"]].isna().all(axis=None)
    assert drop_downs() == {"mood": ["calm", "very upset"]}
    assert f"{len(found)} turn(s) in 4 conversation(s). Fill in: topic, mood" in said


def test_guesses_are_the_model_s_and_are_never_read_as_labels(run, refusal, checkpoints):
    run("suggest", "chats.csv", "--model", checkpoints["mirer"], "-n", 5)
    run("annotate", "chats.csv", "--model", checkpoints["mirer"], "-o", "all.csv")
    both = sheet().merge(pd.read_csv("all.csv"), on=["dialogue_id", "turn"], suffixes=("_label", ""))
    assert len(both) == len(sheet())
    assert list(both.act_guess) == list(both.act)
    assert list(both.emotion_guess_score) == pytest.approx(list(both.emotion_score), abs=0.006)
    assert drop_downs() == {"act": ACTS, "emotion": EMOTIONS}
    for options in ({}, {"label": ["act", "emotion"]}):
        table = read_table("to-label.xlsx", **options)
        assert table["label:act"].null_count == table["label:emotion"].null_count == len(table)
    sheet().drop(columns=["act", "emotion"]).to_excel("guesses.xlsx", index=False)
    assert "'act' is not among" in refusal("train", "guesses.xlsx", "--label", "act")
    assert not any(name.startswith("label:") for name in read_table("guesses.xlsx").column_names)


def test_train_takes_a_folder_of_filled_sheets(run, checkpoints, encoder_folder):
    Path("labels").mkdir()
    for name, skip in (("labels/1.xlsx", []), ("labels/2.xlsx", ["--skip", "labels"])):
        run("suggest", "chats.csv", "--model", checkpoints["mirer"], "--label", "act", "-n", 6, "-o", name, *skip)
        fill_in(name, "act", lambda text: {"how": "Asks", "it": "tells"}.get(text.split()[0]))
    assert {*sheet("labels/1.xlsx").dialogue_id, *sheet("labels/2.xlsx").dialogue_id} == {*CHATS.conversation}
    assert drop_downs("labels/2.xlsx") == {"act": [*ACTS, "asks", "tells"]}
    run("train", "labels", "--label", "act", "--output_dir", "model", "--encoder", encoder_folder)
    assert json.loads(Path("model/config.json").read_text())["tasks"] == {"act": ["asks", "tells"]}


@pytest.mark.parametrize("name", ["some.csv", "some.jsonl"])
def test_conversations_with_labels_in_the_file_are_skipped(run, name):
    dialogues = [
        {
            "id": chat["id"],
            "utterances": chat["utterances"],
            "topics": [None if number < 3 else "tea"] * len(chat["acts"]),
        }
        for number, chat in enumerate(make_dialogues(8))
    ]
    write_dialogues(Path("some.jsonl"), dialogues)
    turns = pd.DataFrame(dialogues).explode(["utterances", "topics"])
    turns.set_axis(["conversation", "text", "Topic"], axis=1).to_csv("some.csv", index=False)
    assert "all that is left" in run("suggest", name, "--label", "topic")
    assert set(sheet().dialogue_id) == {"chat-0", "chat-1", "chat-2"}
    assert drop_downs() == {"topic": ["tea"]}


def test_a_long_conversation_is_handed_out_in_stretches_each_once(run, refusal, checkpoints):
    pd.DataFrame({"text": [f"it is {number}" for number in range(100)]}).to_csv("call.csv", index=False)
    run("suggest", "call.csv", "-n", 3, "-o", "1.xlsx", "--model", checkpoints["mirer"])
    run("suggest", "call.csv", "-n", 3, "-o", "2.xlsx", "--skip", "1.xlsx")
    assert len(sheet("1.xlsx")) == len(read_table("1.xlsx")) == 75
    both = pd.concat([sheet("1.xlsx"), sheet("2.xlsx")])
    assert sorted(both.turn) == list(range(100))
    assert list(both.text) == [f"it is {number}" for number in both.turn]
    assert "nothing is left" in refusal("suggest", "call.csv", "--skip", "1.xlsx", "--skip", "2.xlsx")


def test_text_stays_text_and_is_known_again(run, refusal, checkpoints):
    texts = ["=1+1", "007", "", "two\r\nlines ", "<r>x</r>", "bell\x07", "_x0041_", "Total", "text"]
    write_dialogues(Path("odd.jsonl"), [{"utterances": texts}, {"utterances": ["x" * 40_000]}])
    run("suggest", "odd.jsonl", "--model", checkpoints["mirer"], "--label", "act==A1,1-2")
    assert read_table("to-label.xlsx")["text"].to_pylist() == texts
    book = openpyxl.load_workbook("to-label.xlsx")
    assert not any(cell.data_type == "f" for page in book for row in page.rows for cell in row)
    assert "nothing is left" in refusal("suggest", "odd.jsonl", "--skip", "to-label.xlsx", "-o", "next.xlsx")


def test_a_sheet_is_never_replaced(run, refusal):
    run("suggest", "chats.csv")
    fill_in("to-label.xlsx", "label", lambda text: "an hour's work")
    before = Path("to-label.xlsx").read_bytes()
    assert "may hold labels" in refusal("suggest", "chats.csv")
    assert Path("to-label.xlsx").read_bytes() == before


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["-o", "sheet.csv"], "must end in .xlsx"),
        (["--label", "Texts"], "much the same name"),
        (["--label", "mood", "--label", "mood_guess"], "much the same name"),
        (["--label", "next_mood"], "cannot be called"),
        (["--label", "=a,b"], "cannot be called"),
        (["--label", "mood=calm,N/A"], "'N/A' would be read as an empty cell"),
        (["--label", "size=2*4,2*6"], "'2*4' would be read as votes"),
        (["--label", "team=sales,IT|Ops"], "'IT|Ops' would be read as votes or as several"),
        (["--skip", "missing.xlsx"], "missing.xlsx"),
        (["--model", "{ceicg}"], "forecasts replies"),
    ],
)
def test_bad_options_are_refused(refusal, checkpoints, words, cause):
    assert cause in refusal("suggest", "chats.csv", *(word.format(**checkpoints) for word in words))
    assert not Path("to-label.xlsx").exists()

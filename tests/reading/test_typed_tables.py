import io
from datetime import datetime
from decimal import Decimal

import pandas
import pyarrow
import pyarrow.parquet
import pytest
from datasets import ClassLabel, Dataset, Features, Value

from hf_dialog_models.reading import open_turns, read_dialogues
from tests.reading.files import edit_first_sheet, workbook


def parquet(rows):
    file = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), file)
    return file.getvalue()


def test_a_workbook_is_read_from_the_sheet_with_the_table(read):
    rows = [["March"], [], [None, "Thread", "Text", "At"], [None, 7, 42, datetime(2026, 3, 2, 9)], [None, 7, "=)"]]
    (conversation,) = read(workbook(Notes=[["Read me"]], Chats=rows), ".xlsx")
    assert (conversation["dialogue_id"][0], conversation["text"]) == ("7", ["42", "=)"])
    assert conversation["input:At"] == ["2026-03-02T09:00:00", None]


def test_a_formula_gives_its_saved_result(said):
    content = edit_first_sheet(workbook(Chats=[["text"], ["a"], ["=6*7"]]), b"<f>6*7</f><v />", b"<f>6*7</f><v>42</v>")
    assert said(content, ".xlsx") == [[("A", "a"), ("B", "42")]]


def test_a_wrong_recorded_size_hides_no_rows(said):
    content = edit_first_sheet(workbook(Chats=[["text"], ["a"], ["b"]]), b'ref="A1:A3"', b'ref="A1"')
    assert said(content, ".xlsx") == [[("A", "a"), ("B", "b")]]


def test_two_sheets_with_tables_need_a_choice(said, refusal):
    content = workbook(March=[["text"], ["a"]], April=[["text"], ["b"]])
    assert "'March', 'April' with --sheet" in refusal(content, ".xlsx")
    assert said(content, ".xlsx", sheet="april") == [[("A", "b")]]


def test_parquet_values_become_json_values(read):
    row = {"thread": 1.0, "text": "a", "at": datetime(2026, 3, 2), "score": float("nan"), "paid": Decimal("1.50")}
    (conversation,) = read(parquet([row]), ".parquet")
    assert conversation["dialogue_id"][0] == "1"
    assert [conversation[f"input:{name}"][0] for name in ("at", "score", "paid")] == [
        "2026-03-02T00:00:00",
        None,
        "1.50",
    ]


def test_parquet_may_hold_a_dialogue_a_row(said):
    assert said(parquet([{"utterances": ["a"], "speakers": ["Al"]}]), ".parquet") == [[("Al", "a")]]


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet"])
def test_a_file_cut_short_is_refused(refusal, suffix):
    content = workbook(Chats=[["text"]]) if suffix == ".xlsx" else parquet([{"text": "a"}])
    assert "readable" in refusal(content[:-30], suffix)


def test_a_frame_s_turns_keep_their_positional_rows(read):
    rows = [(8, "system", "x"), (7, "user", "a"), (8, "user", 42), (7, "assistant", None)]
    frame = pandas.DataFrame(rows, columns=["chat", "role", "content"], index=list("dcba"))
    frame["sent_at"] = pandas.date_range("2026-03-02", periods=4, tz="Europe/Paris")
    first, second = read(frame)
    assert (first["row"], first["text"], second["row"], second["text"]) == ([1, 3], ["a", ""], [2], ["42"])
    assert second["time"] == [datetime(2026, 3, 3, 23)]
    with open_turns(frame) as turns:
        assert (turns.name, turns.paths, turns.keeps_rows, turns.input_columns) == ("DataFrame", [], True, ["sent_at"])


@pytest.mark.parametrize("convert", [lambda data: data, Dataset.to_pandas, lambda data: data.data.table])
def test_a_frame_may_hold_a_dialogue_a_row(convert):
    data = Dataset.from_dict({"id": ["x", "y"], "messages": [[{"role": "user", "content": text}] * 2 for text in "ab"]})
    assert read_dialogues(convert(data))["utterances"] == [["a", "a"], ["b", "b"]]
    with open_turns(convert(data)) as turns:
        assert not turns.keeps_rows


def test_a_dataset_s_selection_and_class_names_hold():
    features = Features({"text": Value("string"), "mood": ClassLabel(names=["Calm", "upset"])})
    data = Dataset.from_dict({"text": list("abc"), "mood": [0, 1, -1]}, features).select([2, 0])
    assert read_dialogues(data, label=["mood"])[0] == {
        "id": "0",
        "utterances": ["c", "a"],
        "speakers": ["A", "B"],
        "moods": [None, "calm"],
    }


def test_other_objects_are_refused(refusal):
    assert "not a int" in refusal(7)
    assert "holds no turns" in refusal(pandas.DataFrame({"text": []}))


def test_a_workbook_s_ids_keep_more_digits_than_a_float_has(read):
    content = workbook(Chats=[["thread", "text"], [71, "a"], [72, "b"]])
    content = edit_first_sheet(content, b"<v>7", b"<v>123456789012345678")
    assert [turns["dialogue_id"] for turns in read(content, ".xlsx")] == [
        ["1234567890123456781"],
        ["1234567890123456782"],
    ]


def test_a_workbook_s_errors_and_midnights_stay_as_they_are(read):
    (turns,) = read(workbook(Chats=[["text", "at"], ["#NAME?", datetime(2026, 3, 2)]]), ".xlsx")
    assert (turns["text"], turns["input:at"]) == (["#NAME?"], ["2026-03-02T00:00:00"])

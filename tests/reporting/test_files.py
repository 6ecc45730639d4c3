import csv
import json
from datetime import datetime
from unittest.mock import patch

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_dialog_models.core.turns import chunks
from hf_dialog_models.reporting import rows, to_frame, write
from tests.reporting.fakes import WINDOW, labelled, save

NOON = datetime(2026, 3, 2, 12)


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def read_lines(path):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return [json.loads(line, parse_constant=refuse) for line in path.read_text().splitlines()]


READERS = {".jsonl": read_lines, ".csv": read_csv, ".parquet": lambda path: pq.read_table(path).to_pylist()}


def test_a_line_is_place_turn_labels_then_other_columns(tmp_path):
    turns = [
        {"id": "7", "speaker": "Bo", "text": "joy " * WINDOW, "role": "agent", "time": NOON, "sent": "09:00"},
        {"id": "7", "speaker": "Al", "text": ""},
    ]
    table = labelled(turns, {"mood": ["anger", "joy"]}).append_column("label:mood", pa.array(["joy", None]))
    full, blank = read_lines(save(table, tmp_path / "o.jsonl"))
    assert list(full.items()) == [
        ("dialogue_id", "7"),
        ("turn", 0),
        ("speaker", "Bo"),
        ("text", "joy " * WINDOW),
        ("mood", "joy"),
        ("mood_score", 1.0),
        ("negativity", 0.0),
        ("truncated", True),
        ("role", "agent"),
        ("time", "2026-03-02T12:00:00"),
        ("sent", "09:00"),
    ]
    answers = dict.fromkeys(["mood", "mood_score", "negativity"])
    assert blank == {"dialogue_id": "7", "turn": 1, "speaker": "Al", "text": ""} | answers
    assert list(to_frame(table)) == list(full)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from("abcd"), min_size=1), st.sampled_from(list(READERS)))
def test_rows_keep_input_order_however_conversations_interleave(tmp_path_factory, ids, suffix):
    table = labelled([{"id": name, "text": str(place)} for place, name in enumerate(ids)])
    with patch.object(rows, "PILE_BYTES", 600):
        found = READERS[suffix](save(table, tmp_path_factory.getbasetemp() / f"order{suffix}"))
    expected = [(name, ids[:place].count(name), str(place)) for place, name in enumerate(ids)]
    assert [(row["dialogue_id"], int(row["turn"]), row["text"]) for row in found] == expected
    assert list(to_frame(table)[["dialogue_id", "turn", "text"]].itertuples(index=False)) == expected


def test_rows_leave_before_the_last_conversation_is_labelled():
    tables = chunks([labelled([{"id": name, "text": "hi"} for name in "abc"])], 1)
    assert next(rows.streamed_rows(tables))["dialogue_id"].to_pylist() == ["a"]
    assert [table["dialogue_id"].to_pylist() for table in tables] == [["c"]]


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_a_column_that_only_a_late_table_fills_is_there_from_the_first_row(tmp_path, suffix):
    early, late = (
        labelled([{"text": "hi"}]),
        labelled([{"text": ""}, {"id": "b", "text": "hi", "role": "agent", "x": "y"}]),
    )
    write([early, late[1:]], tmp_path / f"o{suffix}", title="")
    first, last = READERS[suffix](tmp_path / f"o{suffix}")
    assert (first["role"] or None, first["x"] or None, last["role"], last["x"]) == (None, None, "agent", "y")
    assert "time" not in first


def test_a_clashing_column_is_renamed_and_others_are_not():
    frame = to_frame(labelled([{"text": "joy", "Emotion": "gold", "act": "greet"}], {"emotion": ["joy"]}))
    assert frame.loc[0, ["emotion", "input_Emotion", "act"]].tolist() == ["joy", "gold", "greet"]


def test_the_input_s_role_and_time_keep_their_names_and_values(tmp_path):
    table = labelled([{"text": "hi", "role": "agent", "time": NOON}], role=["Support"], Time=["2 March, noon"])
    (row,) = read_lines(save(table, tmp_path / "o.jsonl"))
    assert list(row.items())[-4:] == [
        ("parsed_role", "agent"),
        ("parsed_time", "2026-03-02T12:00:00"),
        ("role", "Support"),
        ("Time", "2 March, noon"),
    ]


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.sets(st.sampled_from(["act", "Act", "input_act", "input_input_act", "turn", "row", "role", "parsed_role"])))
def test_every_input_column_survives_under_a_name_of_its_own(names):
    frame = to_frame(labelled([{"text": "hi", "role": "agent"}], **{name: [f"was {name}"] for name in sorted(names)}))
    assert [cell for cell in frame.loc[0] if str(cell).startswith("was ")] == [f"was {name}" for name in sorted(names)]
    assert len({column.casefold() for column in frame}) == len(frame.columns)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.text(), min_size=1, max_size=4))
def test_any_text_comes_back_as_it_went_in(tmp_path_factory, texts):
    table = labelled([{"text": text} for text in texts])
    found = {
        suffix: [row["text"] for row in read(save(table, tmp_path_factory.getbasetemp() / f"any{suffix}"))]
        for suffix, read in READERS.items()
    }
    assert found[".jsonl"] == found[".parquet"] == texts
    assert all(cell in (text, f"'{text}") for cell, text in zip(found[".csv"], texts, strict=True))


@pytest.mark.parametrize("text", ["=1+1", "+44 20", "-1+1", "@SUM(A1)", "\t=1", "\r=1", "  =1", "＝1"])
def test_no_csv_cell_is_a_formula(tmp_path, text):
    (row,) = read_csv(save(labelled([{"id": text, "speaker": text, "text": text, text: text}]), tmp_path / "o.csv"))
    assert row["dialogue_id"] == row["speaker"] == row["text"] == row[f"'{text}"] == f"'{text}"


def test_csv_is_marked_as_utf8_and_leaves_harmless_cells_alone(tmp_path):
    turns = [{"text": "é = e", "delta": -1.5, "typed": "-7", "tags": ["é"]}, {"text": ""}]
    path = save(labelled(turns), tmp_path / "o.csv")
    first, blank = read_csv(path)
    assert path.read_bytes().startswith(b"\xef\xbb\xbfdialogue_id,")
    assert [first[name] for name in turns[0]] == ["é = e", "-1.5", "-7", '["é"]']
    assert blank["emotion"] == blank["emotion_score"] == blank["delta"] == blank["truncated"] == ""


INFINITY = float("inf")


@pytest.mark.parametrize("ids", ["aab", "aba"], ids=["in order", "interleaved"])
@pytest.mark.parametrize(
    ("cells", "as_json", "kind", "stored"),
    [
        (pa.array([2**62, None]), [2**62, None], "int64", None),
        (pa.array([1, 2.5], pa.float32()), [1, 2.5], "double", None),
        (pa.array([True, None]), [True, None], "bool", None),
        (pa.array([None, None]), [None, None], "string", None),
        (pa.array([INFINITY, -INFINITY]), [None, None], "double", [INFINITY, -INFINITY]),
        (pa.array([[float("nan"), 1], None]), [[None, 1], None], "string", ["[null, 1.0]", None]),
        (pa.array([{"a": 1, "A": 2}, None]), [{"a": 1, "A": 2}, None], "string", ['{"a": 1, "A": 2}', None]),
    ],
    ids=lambda value: str(getattr(value, "type", "")),
)
def test_an_input_column_of_any_type_is_written(tmp_path, ids, cells, as_json, kind, stored):
    table = labelled([{"id": name, "text": ""} for name in ids], x=cells.take([0, 1, 1]), X=["other"] * 3)
    assert [row.get("x") for row in read_lines(save(table, tmp_path / "o.jsonl"))][:2] == as_json
    parquet = pq.read_table(save(table, tmp_path / "o.parquet"))
    assert (str(parquet["x"].type), parquet["x"].to_pylist()[:2]) == (kind, stored or as_json)
    assert str(parquet["emotion_score"].type) == "double"
    assert parquet["truncated"].to_pylist() == [False] * 3
    assert len(read_lines(save(table, tmp_path / "o.jsonl", by="conversation"))) == 2


def test_a_pipe_gets_json_lines_with_no_raw_control_character(capsysbinary):
    text = "é\x1b[2J\x9b2J\x7f\u202e"
    save(labelled([{"text": text}]), None)
    line = capsysbinary.readouterr().out.decode()
    assert json.loads(line)["text"] == text
    assert "é" in line and line.removesuffix("\n").isprintable()


def test_the_report_tells_namesakes_apart(tmp_path):
    turns = [{"speaker": "Sam", "role": role, "text": "hi"} for role in ("customer", "agent")]
    page = save(labelled(turns), tmp_path / "report.html").read_text()
    assert '"Sam (customer)"' in page
    assert '"Sam (agent)"' in page

import csv
import json
from dataclasses import replace

import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_dialog_models.inference.output import open_writer, parquet
from tests.inference.output.fakes import make_results


def save(results, path):
    with open_writer(path, []) as write:
        write(results)
    return path


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.text(), min_size=1, max_size=4))
def test_any_text_comes_back_as_it_went_in(tmp_path_factory, texts):
    folder = tmp_path_factory.getbasetemp()
    jsonl, table, sheet = (
        save(make_results([{"text": text} for text in texts]), folder / name)
        for name in ("any.jsonl", "any.parquet", "any.csv")
    )
    assert [json.loads(line)["text"] for line in jsonl.read_bytes().splitlines()] == texts
    assert pq.read_table(table)["text"].to_pylist() == texts
    assert all(row["text"] in (text, f"'{text}") for row, text in zip(read_csv(sheet), texts, strict=True))


@pytest.mark.parametrize("text", ["=1+1", "+44 20", "-1+1", "@SUM(A1)", "\t=1", "\r=1", "  =1", "＝1"])
def test_no_csv_cell_is_a_formula(tmp_path, text):
    (row,) = read_csv(save(make_results([{"id": text, "speaker": text, "text": text, text: text}]), tmp_path / "o.csv"))
    assert row["dialogue_id"] == row["speaker"] == row["text"] == row[f"'{text}"] == f"'{text}"


def test_csv_is_marked_as_utf8_and_leaves_harmless_cells_alone(tmp_path):
    turns = [{"text": "é = e", "delta": -1.5, "typed": "-7", "tags": ["é"]}, {"text": ""}]
    path = save(make_results(turns), tmp_path / "o.csv")
    first, blank = read_csv(path)
    assert path.read_bytes().startswith(b"\xef\xbb\xbfdialogue_id,")
    assert [first[name] for name in turns[0]] == ["é = e", "-1.5", "-7", '["é"]']
    assert blank["emotion"] == blank["emotion_score"] == blank["delta"] == ""


@pytest.mark.parametrize(
    ("values", "kind", "stored"),
    [
        ([None, 2**62], "int64", [None, 2**62]),
        ([1, 2.5], "double", [1.0, 2.5]),
        ([True, None], "bool", [True, None]),
        ([1, "one"], "string", ["1", "one"]),
        ([2**53 + 1, 0.5], "string", [str(2**53 + 1), "0.5"]),
        ([2**70, 1], "string", [str(2**70), "1"]),
        ([{"a": 1}, None], "string", ['{"a": 1}', None]),
        ([None, None], "string", [None, None]),
    ],
)
def test_a_parquet_column_takes_a_type_that_fits_every_row_group(tmp_path, monkeypatch, values, kind, stored):
    monkeypatch.setattr(parquet, "ROW_GROUP_SIZE", 1)
    table = pq.read_table(save(make_results([{"text": "", "x": value} for value in values]), tmp_path / "o.parquet"))
    assert (str(table["x"].type), table["x"].to_pylist()) == (kind, stored)
    assert str(table["emotion_score"].type) == "double"
    assert table["truncated"].to_pylist() == [False, False]


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".parquet", ".html"])
def test_an_interrupted_run_leaves_the_folder_as_it_was(tmp_path, suffix):
    results = make_results([{"id": name, "text": "hi"} for name in "abc"])

    def interrupted():
        yield from results.conversations
        raise KeyboardInterrupt

    earlier = tmp_path / f"out{suffix}"
    earlier.write_text("an earlier run")
    with pytest.raises(KeyboardInterrupt):
        save(replace(results, conversations=interrupted()), earlier)
    assert {path: path.read_text() for path in tmp_path.iterdir()} == {earlier: "an earlier run"}

from datetime import datetime

import pytest
from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from hf_dialog_models import InputError
from hf_dialog_models.reporting import check_fits, workbook
from tests.reporting.fakes import labelled, save

NOON = datetime(2026, 3, 2, 12)


def rows(sheet):
    names, *found = sheet.values
    return [dict(zip(names, cells, strict=True)) for cells in found]


def test_conversations_and_turns_have_a_sheet_each_with_typed_cells(tmp_path):
    turns = [
        {"id": "a", "text": "joy", "time": NOON, "order": 2**60, "tags": ["x"], "wait": float("inf")},
        {"id": "b", "text": "anger", "order": 7, "wait": 1.5},
        {"id": "a", "text": ""},
    ]
    book = load_workbook(save(labelled(turns), tmp_path / "o.xlsx"))
    assert book.sheetnames == ["conversations", "turns"]
    assert [(row["dialogue_id"], row["unhappy"], row["start"]) for row in rows(book["conversations"])] == [
        ("b", True, None),
        ("a", False, NOON),
    ]
    assert [[row[name] for name in ("negativity", "time", "order", "tags", "wait")] for row in rows(book["turns"])] == [
        [0, NOON, str(2**60), '["x"]', None],
        [1, None, 7, None, 1.5],
        [None] * 5,
    ]
    (sheet,) = load_workbook(save(labelled(turns), tmp_path / "o.xlsx", by="day"))
    assert [(row["day"], row["conversations"]) for row in rows(sheet)] == [(NOON.replace(hour=0), 1), (None, 1)]


@pytest.mark.parametrize(
    "text",
    [
        "=1+1",
        "{=A1}",
        "007",
        "1/2",
        "TRUE",
        "#N/A",
        "http://a.example",
        " a\x1b\n",
        "<r><t>&</t></r>",
        "_x0041_",
    ],
)
def test_text_stays_text(tmp_path, text):
    book = load_workbook(save(labelled([{"id": text, "speaker": text, "text": text, text: text}]), tmp_path / "o.xlsx"))
    found = [book["turns"][place] for place in ("A2", "C2", "D2", "K1", "K2")] + [book["conversations"]["A2"]]
    assert {(unescape(cell.value), cell.data_type, cell.hyperlink) for cell in found} == {(text, "s", None)}


@pytest.mark.parametrize(
    ("turns", "message"),
    [
        ([{"id": name, "text": "hi"} for name in "aabb"], "more rows than Excel's limit of 3"),
        ([{"text": "hi"} | dict.fromkeys(map(str, range(30)), "")], "more columns than Excel's limit of 30"),
        ([{"text": "😀" * 16_384}], "'text' in dialogue_id 'chat' has more characters than Excel's limit of 32,767"),
    ],
)
def test_what_excel_would_cut_off_is_refused(tmp_path, monkeypatch, turns, message):
    monkeypatch.setattr(workbook, "MAX_ROWS", 3)
    monkeypatch.setattr(workbook, "MAX_COLUMNS", 30)
    with pytest.raises(InputError, match=message):
        check_fits([labelled(turns, {}).drop_columns("truncated")], tmp_path / "o.xlsx")
    with pytest.raises(InputError, match=message):
        save(labelled(turns), tmp_path / "o.xlsx")
    assert list(tmp_path.iterdir()) == []

import io
from datetime import datetime
from decimal import Decimal
from zipfile import ZipFile

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def edit_first_sheet(content, old, new):
    file = io.BytesIO()
    with ZipFile(io.BytesIO(content)) as original, ZipFile(file, "w") as edited:
        assert old in original.read("xl/worksheets/sheet1.xml")
        for name in original.namelist():
            edited.writestr(name, original.read(name).replace(old, new))
    return file.getvalue()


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

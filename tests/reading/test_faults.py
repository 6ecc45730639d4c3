"""Inputs that could hang the reader, exhaust it, or leak through it."""

import gzip
import io
import json
import os
import tempfile
import tracemalloc
from zipfile import ZIP_DEFLATED, ZipFile

import pyarrow as pa
import pytest

from hf_dialog_models.reading import blocks, collecting, open_turns, read_table, source, spool
from tests.reading.files import edit_first_sheet, lines, workbook, zipped

TABLE = workbook(Chats=[["text"], ["a"], ["b"]])


def test_a_row_past_excel_s_last_is_refused(refusal):
    content = edit_first_sheet(edit_first_sheet(TABLE, b'r="3"', b'r="2000000000"'), b'r="A3"', b'r="A2000000000"')
    assert "has a row past Excel's limit of 1,048,576" in refusal(content, ".xlsx")


def test_a_far_cell_on_each_row_counts_as_all_those_before_it(refusal, monkeypatch):
    monkeypatch.setattr("hf_dialog_models.reading.archives.ALWAYS_ALLOWED_BYTES", 10**6)
    rows = "".join(f'<row r="{row}"><c r="XFD{row}"><v>1</v></c></row>' for row in range(4, 500))
    assert "unpacks to more" in refusal(
        edit_first_sheet(TABLE, b"</sheetData>", f"{rows}</sheetData>".encode()), ".xlsx"
    )


def test_short_rows_are_not_filled_up_to_any_width(refusal):
    assert "line 2: 1 cells under a header of 1001" in refusal("text" + "," * 1000 + "\na\n")


def test_a_workbook_that_unpacks_to_gigabytes_is_refused_unread(refusal):
    file = io.BytesIO(TABLE)
    with ZipFile(file, "a", ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings2.xml", "")
        archive.filelist[-1].file_size = 3 * 10**9  # As a real one declares, and as far as zipfile would unpack it.
    assert "unpacks to more than the limit of 20 MB" in refusal(file.getvalue(), ".xlsx")


@pytest.mark.parametrize(
    "pack",
    [
        gzip.compress,
        lambda text: zipped({"a.csv": text}),
        lambda text: zipped({f"{number}.csv.gz": gzip.compress(text[:300_000]) for number in range(5)}),
        lambda text: gzip.compress(zipped({"[Content_Types].xml": "", "word/document.xml": text})),
    ],
)
def test_an_archive_may_grow_only_so_far(refusal, monkeypatch, pack):
    monkeypatch.setattr("hf_dialog_models.reading.archives.ALWAYS_ALLOWED_BYTES", 10**6)
    assert "unpacks to more than the limit of 1 MB" in refusal(pack(b"text\n" + (b"a" * 999 + b"\n") * 2000), ".zip")


@pytest.mark.parametrize(
    "record",
    [
        lambda key: {"text": "a", key: 1},
        lambda key: {"text": "a", "details": {key: 1}},
        lambda key: {"utterances": ["a"], key: 1},
        lambda key: {"messages": [{"text": "a", key: 1}]},
    ],
)
def test_ever_new_keys_are_kept_without_a_column_each(tmp_path, record):
    (path := tmp_path / "a.jsonl").write_text(lines(*(record(f"key{number}") for number in range(5_000))))
    table = read_table(path)
    assert table.num_columns < source.MAX_KEYS + 20
    assert json.loads(table.columns[-1][-1].as_py()) == {"key4999": 1}


def test_a_label_is_found_among_ever_new_keys(read):
    (turns,) = read(
        lines(*({"text": "a", f"k{n}": 1} for n in range(300)), {"text": "b", "mood": "Calm"}), ".jsonl", label="mood"
    )
    assert turns["label:mood"][-1] == "calm"


def test_a_long_value_is_not_repeated_on_very_many_turns(read, caplog):
    (turns,) = read(lines({"utterances": ["a"] * 1000, "log": "x" * 100_000, "shop": "y"}), ".jsonl")
    assert [name for name in turns if name.startswith("input:")] == ["input:shop"]
    assert "without their 'log'" in caplog.text


def test_no_infinity_reaches_an_input_column(read):
    content = '{"text": "a", "x": Infinity, "y": [1e999, 1], "z": {"w": -Infinity, "v": 1}}\n{"text": "b", "x": 1e999}'
    frame = pa.table({"text": ["a", "b"], "x": [float("inf"), float("nan")]})
    (turns,), (framed,) = read(content, ".jsonl"), read(frame)
    assert turns["input:x"] == framed["input:x"] == [None, None]
    assert (turns["input:y"][0], turns["input:z"][0]) == ([None, 1], {"w": None, "v": 1})


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([1, None, 2.5], [1.0, None, 2.5]),
        ([1, "a", True], ["1", "a", "true"]),
        ([["a"], "bc", None], ['["a"]', "bc", None]),
        ([None, {"a": 1}, {"b": "c"}], [None, {"a": 1, "b": None}, {"a": None, "b": "c"}]),
        ([{"a": [{"b": None}] * 3}, None], [{"a": [{"b": None}] * 3}, None]),
        ([{}, 10**30, []], ["{}", str(10**30), "[]"]),
        ([json.loads("[" * 99 + "]" * 99)], ["[" * 99 + "]" * 99]),
    ],
)
@pytest.mark.parametrize("rows_at_once", [1, 100])
def test_an_input_column_has_one_type_wherever_its_values_come(read, monkeypatch, values, expected, rows_at_once):
    monkeypatch.setattr(blocks, "BLOCK_ROWS", rows_at_once)
    assert read(lines(*({"text": "a", "x": value} for value in values)), ".jsonl")[0]["input:x"] == expected


@pytest.mark.parametrize("key", ["speaker", "thread", "act", "role", "time", "note", "\ud83d"])
def test_half_a_character_is_refused_in_any_column(refusal, key):
    content = lines({"text": "a", key: "b"}, {"text": "a", key: "\ud83d"})
    assert "'\\ud83d' is half of a character" in refusal(content, ".jsonl")


def test_a_file_s_escape_codes_reach_neither_notices_nor_errors(read, refusal, caplog, tmp_path):
    (tmp_path / "\x1b[2J.csv").write_text("text,\x1b]0;owned\x07\x9b\na,b\n")
    (tmp_path / "\x1b[2J.jpg").touch()
    read(tmp_path)
    assert len(caplog.messages) == 2
    assert all(message.isprintable() and "\\x1b" in message for message in caplog.messages)
    assert "\\x1b" in refusal(zipped({"\x1b[2J.csv": "text\n"}), ".zip")


def test_a_file_name_that_is_not_utf8_is_an_id_all_the_same(read, tmp_path):
    (tmp_path / os.fsdecode(b"caf\xe9.csv")).write_text("text\na\n")
    assert read(tmp_path)[0]["dialogue_id"] == ["caf\\udce9.csv"]


def test_temporary_files_have_no_name_that_a_killed_process_could_leave(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(spool, "IN_MEMORY_BYTES", 1)
    packed = zipped({"a.csv.gz": gzip.compress(b"id,parent_id,text\n1,,a\n2,1,b\n")})
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(packed)))
    listings, add = [], spool.Spool.add
    monkeypatch.setattr(spool.Spool, "add", lambda *given: (add(*given), listings.append(list(tmp_path.iterdir()))))
    with open_turns("-") as turns:
        assert turns.turn_count == 2
        assert listings == [[]] * 4


def test_a_full_disk_is_named(refusal, monkeypatch):
    monkeypatch.setattr(spool, "IN_MEMORY_BYTES", 1)
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: open("/dev/full", "w+b"))  # noqa: PTH123, SIM115
    assert refusal("text\na\n").startswith(f"{tempfile.gettempdir()}: ")


def test_memory_does_not_grow_with_interleaved_turns(tmp_path, monkeypatch):
    monkeypatch.setattr(collecting, "PILE_BYTES", 500_000)
    monkeypatch.setattr(spool, "IN_MEMORY_BYTES", 1)

    def peak(count):
        path = tmp_path / "chats.csv"
        path.write_text("thread,text\n" + "".join(f"{turn % 500},{turn} {'word ' * 20}\n" for turn in range(count)))
        tracemalloc.start()
        try:
            with open_turns(path) as turns:
                sizes = [table.nbytes for table in turns]
                found = tracemalloc.get_traced_memory()[1]
                rows = [row for table in turns for row in table["row"].to_pylist()]
        finally:
            tracemalloc.stop()
        assert max(sizes) < 600_000
        assert rows == sorted(range(count), key=lambda row: row % 500)
        return found

    small = peak(10_000)
    assert peak(30_000) < 1.2 * small


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"%PDF-1.7", "seems to be a PDF; copy its text"),
        (b"\xd0\xcf\x11\xe0\xa1", "save it as .xlsx"),
        (b"\xef\xbb\xbf<!DOCTYPE html><p>Al: a", "seems to be HTML"),
        (b"RIFF\0\0\0\0WAVE", "transcribe it first"),
        (zipped({"mimetype": "", "META-INF/manifest.xml": ""}), "OpenDocument"),
        (zipped({"a.jpg": ""}), "holds no file that ends in"),
        (zipped({"a.csv": zipped({"b.csv": "text\na"})}), "an archive within an archive"),
        (gzip.compress(b"text\na\n" * 99)[:-9], "damaged"),
        (
            b'{"account": 1, "events": [{"kind": 2}]}',
            "an export that we do not know, with the keys 'account', 'events'",
        ),
        (b'{"uuid": "a", "chat_messages": [7]}', "seems to be from Claude, but"),
        ("text\nZoë é\n".encode() + b"caf\xe9", "not utf-8 text at"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_cannot_be_read_is_told_what_it_seems_to_be(refusal, content, message):
    assert message in refusal(content, ".dat")

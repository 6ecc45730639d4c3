import io
import re
from pathlib import Path

import pytest

from hf_dialog_models.core.turns import MAX_TURN_CHARACTERS
from hf_dialog_models.reading import collecting, open_turns, read_dialogues

EXAMPLES = Path(__file__).parents[2] / "examples" / "formats"
FIRST_CONVERSATIONS = {
    "cogat.json": (2, "B", "Shall we try the bakery?"),
    "dialogues.jsonl": (3, "Zoë", "007"),
    "messages.jsonl": (2, "assistant", "It’s lost, sorry. I will send a new one."),
    "otter.txt": (2, "Sam Reed", "I will write to them today."),
    "subtitles.srt": (2, "B", "I will write to them today."),
    "zoom-chat.txt": (2, "Sam Reed", "I will write to them today."),
    "table.csv": (4, "Sam Reed", "I will send a new one today."),
    "teams.vtt": (2, "Reed, Sam", "I will write to them today."),
    "transcript.txt": (4, "Sam Reed", "I will send a new one today."),
    "whatsapp-android.txt": (3, "Sam Reed", "Try the bakery: it opens at 9."),
    "whatsapp-iphone.txt": (3, "Sam Reed", "Try the bakery: it opens at 9."),
    "zoom.vtt": (2, "Sam Reed", "I will write to them today."),
}


@pytest.mark.parametrize("name", FIRST_CONVERSATIONS)
def test_each_example_reads_alike_from_its_file_and_from_standard_input(said, monkeypatch, name):
    conversations = said(EXAMPLES / name)
    assert (len(conversations[0]), *conversations[0][-1]) == FIRST_CONVERSATIONS[name]
    saved_on_windows = b"\xef\xbb\xbf" + (EXAMPLES / name).read_bytes().replace(b"\n", b"\r\n")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(saved_on_windows)))
    assert said(Path("-")) == conversations


def test_a_folder_has_unique_ids_and_one_run_of_positions(read, tmp_path):
    (tmp_path / "march").mkdir()
    (tmp_path / "a.csv").write_text("thread,text,at\n1,a,9\n2,b,9\n1,c,9\n")
    (tmp_path / "march" / "a.csv").write_text("thread,tag,text,at\n1,x,d,9\n")
    (tmp_path / "z.txt").write_text("Al: e\n")
    for ignored in ("photo.jpg", "~$a.xlsx", "._a.csv"):
        (tmp_path / ignored).write_bytes(b"\xff")
    with open_turns(tmp_path) as turns:
        assert (turns.turn_count, turns.conversation_count, len(turns.paths)) == (5, 4, 3)
        assert turns.input_columns == ["at", "tag"]
    positions = {conversation["dialogue_id"][0]: conversation["row"] for conversation in read(tmp_path)}
    assert positions == {"a.csv/1": [0, 2], "a.csv/2": [1], "march/a.csv/1": [3], "z.txt": [4]}


def test_read_dialogues_returns_a_dataset_and_takes_options():
    dataset = read_dialogues(EXAMPLES / "table.csv", emotion_column="act")
    assert dataset.column_names == ["id", "utterances", "speakers", "acts", "emotions"]
    assert dataset[1]["emotions"] == ["question", "directive", "inform"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encodings_are_found_or_named(said, caplog, encoding):
    content = "text\ncafé\n".encode(encoding)
    assert said(content, encoding=encoding) == [[("A", "café")]]
    assert "read as" not in caplog.text
    assert said(content) == [[("A", "café")]]


def test_the_manual_s_example_runs(monkeypatch):
    monkeypatch.chdir(EXAMPLES.parents[1])
    (code,) = re.findall(r"```python\n(.*?)```", Path("docs/input-formats.md").read_text(), re.DOTALL)
    exec(code.replace("hf_dialog_models import", "hf_dialog_models.reading import"), {})


def test_bad_paths_and_options_are_refused(refusal, tmp_path):
    assert "No such file" in refusal(tmp_path / "absent.csv")
    assert "holds no file" in refusal(tmp_path)
    assert "--encoding klingon" in refusal("text\na\n", encoding="klingon")
    assert "--format doc: choose one of csv" in refusal("text\na\n", format="doc")


def test_input_past_a_limit_is_refused_where_it_passes_it(said, refusal, monkeypatch):
    assert len(said(f"text\n{'a' * MAX_TURN_CHARACTERS}")[0][0][1]) == MAX_TURN_CHARACTERS
    assert "line 2: the turn is over the limit" in refusal(f"text\n{'a' * (MAX_TURN_CHARACTERS + 1)}")
    assert "line 1: the turn is over the limit" in refusal("Al: a\n" + f"{'b' * 999}\n" * 200, ".txt")
    monkeypatch.setattr(collecting, "MAX_TURNS", 3)
    assert "line 5: conversation 'chat' is over the limit" in refusal("text\n" + "a\n" * 9)


def test_each_layout_of_a_folder_is_described_once(read, tmp_path, caplog):
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text("Message,intent,mood\na,ask,calm\n")
    (tmp_path / "c.jsonl").write_text('{"id": 1, "turns": ["a"]}\n{"id": 2, "turns": ["b"], "speakers": ["Al"]}\n')
    read(tmp_path)
    assert caplog.messages == [
        f"{tmp_path / 'a.csv'}: text: Message; no speaker column, so two alternate; no conversation column; "
        "act: intent; no emotion column; other columns: mood",
        f"{tmp_path / 'c.jsonl'}: text: turns; speaker: speakers; conversation: id; no act column; no emotion column",
    ]

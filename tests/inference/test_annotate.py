import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from hf_dialog_models.core.errors import InputError
from hf_dialog_models.inference.annotate import CHUNK_TURNS, annotate
from tests.inference.output.fakes import EMOTIONS, WINDOW, WordLabeller


@pytest.fixture
def chats(tmp_path):
    path = tmp_path / "chats.csv"
    path.write_text(
        "conversation_id,speaker,text,emotion,addressee\n"
        "a,Ana,anger,upset,Bo\n"
        "b,Cy,joy,glad,\n"
        "a,Bo,,,Ana\n"
        "b,Di,sadness,low,Cy\n"
    )
    return path


def write_dialogues(path, dialogues):
    path.write_text("".join(json.dumps({"id": name, "utterances": texts}) + "\n" for name, texts in dialogues.items()))
    return path


def never_load():
    pytest.fail("the models were loaded")


def test_a_pipe_gets_every_labellers_keys_in_input_order(chats, capsys, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")  # The progress bar is live, as on a terminal.
    annotate(chats, lambda: [WordLabeller(), WordLabeller(next_emotion=EMOTIONS)])
    out, err = capsys.readouterr()
    keys = ("dialogue_id", "turn", "emotion", "next_emotion")
    rows = [json.loads(line) for line in out.splitlines()]
    assert [tuple(row[key] for key in keys) for row in rows] == [
        ("a", 0, "anger", "anger"),
        ("b", 0, "joy", "joy"),
        ("a", 1, None, None),
        ("b", 1, "sadness", "sadness"),
    ]
    assert (rows[0]["input_emotion"], rows[0]["addressee"]) == ("upset", "Bo")
    assert "4/4" in err


@pytest.mark.parametrize(("name", "top_k"), [("out.csv", 1), ("out.HTML", None)])
def test_labellers_get_addressees_and_only_the_report_asks_for_all_scores(chats, name, top_k):
    labeller = WordLabeller()
    annotate(chats, lambda: [labeller], chats.with_name(name))
    ((dialogues, asked),) = labeller.calls
    assert dialogues[1] == [{"speaker": "Cy", "text": "joy"}, {"speaker": "Di", "text": "sadness", "addressee": "Cy"}]
    assert asked == top_k
    assert {path.name for path in chats.parent.iterdir()} == {"chats.csv", name}


def test_labellers_get_whole_conversations_a_chunk_at_a_time(tmp_path):
    source = write_dialogues(tmp_path / "in.jsonl", {name: ["hi"] * (CHUNK_TURNS // 2 + 1) for name in "abcde"})
    labeller = WordLabeller()
    annotate(source, lambda: [labeller], tmp_path / "out.jsonl")
    assert [len(dialogues) for dialogues, _ in labeller.calls] == [2, 2, 1]


@pytest.mark.filterwarnings("error:Only the start of")
def test_truncated_turns_are_marked_and_get_one_notice(tmp_path, capsys):
    long = "x" * (WINDOW + 1)
    source = write_dialogues(tmp_path / "in.jsonl", {"a": ["hi", long], "b": [long] * 4})
    annotate(source, lambda: [WordLabeller(), WordLabeller(next_emotion=EMOTIONS)])
    out, err = capsys.readouterr()
    assert [json.loads(line).get("truncated") for line in out.splitlines()] == [None] + [True] * 5
    assert err.count("5 turns were longer") == 1
    assert "'a' turn 1, 'b' turn 0, 'b' turn 1 and 2 more." in err


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("out.xlsx", "must end in one of .jsonl, .csv, .parquet, .html"),
        ("missing/out.csv", "there is no folder"),
        ("folder.csv", "this is a folder"),
        ("chats.csv", "would replace an input"),
        ("folder.csv/../chats.csv", "would replace an input"),
        ("link.csv", "would replace an input"),
    ],
)
def test_a_bad_output_path_is_refused_before_the_models_load(chats, name, message):
    chats.with_name("folder.csv").mkdir()
    chats.with_name("link.csv").symlink_to(chats)
    before = chats.read_bytes()
    with pytest.raises(InputError, match=message):
        annotate(chats, never_load, chats.parent / name)
    assert chats.read_bytes() == before


@pytest.mark.parametrize("name", ["chats.csv", "out.jsonl", "march/../march/out.CSV"])
def test_an_output_that_its_input_folder_would_read_is_refused(chats, name):
    chats.with_name("march").mkdir()
    with pytest.raises(InputError, match="would be read as input"):
        annotate(chats.parent, never_load, chats.parent / name)


@pytest.mark.parametrize("name", ["report.html", ".out.csv"])
def test_an_output_that_its_input_folder_passes_over_is_written(chats, name):
    annotate(chats.parent, lambda: [WordLabeller()], chats.with_name(name))
    assert chats.with_name(name).exists()


def test_a_file_redirected_to_standard_input_is_not_replaced(chats, monkeypatch):
    with chats.open() as file, os.fdopen(os.dup(0)) as original:
        monkeypatch.setattr(sys, "stdin", file)
        os.dup2(file.fileno(), 0)
        try:
            with pytest.raises(InputError, match="would replace an input"):
                annotate("-", never_load, chats)
        finally:
            os.dup2(original.fileno(), 0)


def test_bad_input_is_refused_before_the_models_load(tmp_path):
    source = write_dialogues(tmp_path / "in.jsonl", {"a": ["hi"], "b": "not a list"})
    with pytest.raises(InputError, match="line 2"):
        annotate(source, never_load, tmp_path / "out.csv")
    assert list(tmp_path.iterdir()) == [source]


TWO_MACHINES = """
import atexit
import os
from pathlib import Path

from torch.distributed import is_initialized

from hf_dialog_models.inference.annotate import annotate
from tests.inference.output.fakes import WordLabeller

os.chdir(os.environ["RANK"])
atexit.register(lambda: Path("group").write_text("open" if is_initialized() else "closed"))
labeller = WordLabeller()
annotate("in.csv", lambda: [labeller], Path("out.jsonl"))
Path("chunks").write_text(str(len(labeller.calls)))
"""


def test_two_processes_share_the_work_and_write_the_same_bytes(tmp_path):
    main, other = tmp_path / "0", tmp_path / "1"
    main.mkdir()
    other.mkdir()
    lines = (f"{row % 500},{row % 3},{EMOTIONS[row % 4]} {row}\n" for row in range(CHUNK_TURNS * 5 // 2))
    (main / "in.csv").write_text("conversation_id,speaker,text\n" + "".join(lines))
    (tmp_path / "run.py").write_text(TWO_MACHINES)

    launch = "accelerate.commands.launch --multi_gpu --num_processes 2 --main_process_port 0 run.py"
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2]), "CUDA_VISIBLE_DEVICES": ""}
    subprocess.run([sys.executable, "-m", *launch.split()], cwd=tmp_path, env=environment, check=True, timeout=300)
    annotate(main / "in.csv", lambda: [WordLabeller()], tmp_path / "alone.jsonl")

    assert (main / "out.jsonl").read_bytes() == (tmp_path / "alone.jsonl").read_bytes()
    assert [(main / name).read_text() for name in ("chunks", "group")] == ["2", "closed"]
    assert {path.name: path.read_text() for path in other.iterdir()} == {"chunks": "1", "group": "closed"}

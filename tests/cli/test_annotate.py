import json
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from hf_dialog_models import annotate, summarize
from hf_dialog_models.modeling.predict import TURNS_AT_ONCE
from tests.tiny import EMOTION_WORDS, WINDOW, write_dialogues

COMMAND = [sys.executable, "-m", "hf_dialog_cli"]


@pytest.fixture
def chats(tmp_path):
    path = tmp_path / "chats.csv"
    path.write_text(
        "conversation_id,speaker,text,emotion,addressee\n"
        "a,Ana,awful,upset,Cy\n"
        "b,Cy,lovely,glad,\n"
        "a,Bo,,,Ana\n"
        "b,Di,so awful,low,Cy\n"
    )
    return path


@pytest.fixture
def models(checkpoints):
    return ["--model", checkpoints["mirer"], "--forecast-model", checkpoints["ceicg"]]


def many_turns(path, count, interleaved=True):
    words = list(EMOTION_WORDS.values())
    lines = (
        f"{row % 500 if interleaved else row // 9},{row % 3},{'so ' * (row % 11)}{words[row % 3]} {row}\n"
        for row in range(count)
    )
    path.write_text("conversation_id,speaker,text\n" + "".join(lines))
    return path


def test_a_pipe_gets_both_models_keys_in_input_order(run, chats, models, monkeypatch, encoded):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")  # The progress bar is live, as on a terminal.
    rows = [json.loads(line) for line in run("annotate", chats, *models).splitlines()]
    assert [(row["dialogue_id"], row["turn"]) for row in rows] == [("a", 0), ("b", 0), ("a", 1), ("b", 1)]
    for key in ("emotion", "negativity", "next_emotion", "next_negativity"):
        assert [row[key] is None for row in rows] == [False, False, True, False]
    assert (rows[0]["input_emotion"], rows[0]["addressee"]) == ("upset", "Cy")
    assert len(encoded) == 4


@pytest.mark.parametrize("by", [None, "conversation", "speaker"])
def test_the_command_writes_what_the_functions_return(run, chats, models, checkpoints, by):
    run("annotate", chats, *models, *(["--by", by] if by else []), "-o", "out.parquet")
    turns = annotate(chats, *checkpoints.values())
    expected, found = summarize(turns, by) if by else turns, pd.read_parquet("out.parquet")
    assert list(found) == list(expected)
    pd.testing.assert_frame_equal(found.filter(like="negativity"), expected.filter(like="negativity"))


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.HTML"])
def test_each_kind_of_file_is_written_and_nothing_else(run, chats, models, name):
    run("annotate", chats, *models, "-o", name)
    assert {path.name for path in Path().iterdir() if path.stat().st_size} == {"chats.csv", name}


def test_long_options_take_either_dash(run, chats, checkpoints):
    dashed, underscored = (
        run("annotate", chats, "--model", checkpoints["mirer"], forecast, checkpoints["ceicg"], text, "emotion")
        for forecast, text in (("--forecast-model", "--text-column"), ("--forecast_model", "--text_column"))
    )
    assert dashed == underscored
    assert '"text": "upset"' in dashed


def test_truncated_turns_are_marked_and_get_one_notice(run, models, capsys, monkeypatch):
    long = "so " * WINDOW
    dialogues = [{"id": "a", "utterances": ["hi", long]}, {"id": "b", "utterances": [long] * 4}]
    with Path("errors").open("w") as errors:
        monkeypatch.setattr(sys, "stderr", errors)
        out = run("annotate", write_dialogues(Path("in.jsonl"), dialogues), *models)
    assert [json.loads(line).get("truncated") for line in out.splitlines()] == [None] + [True] * 5
    assert Path("errors").read_text().count("5 turns were longer") == 1
    assert "'a' turn 1, 'b' turn 0, 'b' turn 1 and 2 more." in Path("errors").read_text()


@pytest.mark.parametrize(
    ("content", "output", "message"),
    [("text\nso\n", "in.csv", "would replace an input"), ("a,b\n1,2\n", "out.xlsx", "text")],
)
def test_a_refusal_comes_before_torch(tmp_path, content, output, message):
    (tmp_path / "in.csv").write_text(content)
    words = [sys.executable, "-X", "importtime", *COMMAND[1:], "annotate", tmp_path / "in.csv", "-o", tmp_path / output]
    done = subprocess.run(words, capture_output=True, text=True)
    assert done.returncode == 1
    assert message in done.stderr.splitlines()[-1]
    assert not {"torch", "transformers", "datasets"} & set(done.stderr.split())


def test_a_full_disk_is_one_line_and_keeps_the_earlier_result(refusal, models):
    source, limits = many_turns(Path("in.csv"), 1000), resource.getrlimit(resource.RLIMIT_FSIZE)
    Path("out.jsonl").write_text("earlier")
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))
    try:
        message = refusal("annotate", source, *models, "-o", "out.jsonl")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "out.jsonl: cannot write" in message
    assert {path.name for path in Path().iterdir()} == {"in.csv", "out.jsonl"}
    assert Path("out.jsonl").read_text() == "earlier"


def test_sigterm_leaves_no_conversation_behind(tmp_path, models):
    source, scratch = many_turns(tmp_path / "in.csv", 40 * TURNS_AT_ONCE, interleaved=False), tmp_path / "scratch"
    scratch.mkdir()
    words = [*COMMAND, "annotate", source, *models, "-o", tmp_path / "out.jsonl"]
    with subprocess.Popen(words, env=os.environ | {"TMPDIR": str(scratch)}, stderr=subprocess.PIPE) as process:
        while process.poll() is None and not any(draft.stat().st_size for draft in tmp_path.glob(".*/out.jsonl")):
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.02)
        process.terminate()
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == -signal.SIGTERM
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [source]


TWO_MACHINES = """
import atexit
import os
import sys
from pathlib import Path

from torch.distributed import is_initialized

from hf_dialog_cli.main import main
from hf_dialog_models.inference.labeller import Labeller

os.chdir(os.environ["RANK"])
chunks, label = [], Labeller.__call__
Labeller.__call__ = lambda *given, **options: chunks.append(1) or label(*given, **options)
atexit.register(lambda: Path("end").write_text(f"{len(chunks)} {'open' if is_initialized() else 'closed'}"))
main(["annotate", "in.csv", "-o", "out.jsonl", *sys.argv[1:]])
"""


def test_two_processes_share_the_work_and_write_the_same_bytes(run, models, tmp_path):
    main, other = tmp_path / "0", tmp_path / "1"
    main.mkdir()
    other.mkdir()
    many_turns(main / "in.csv", TURNS_AT_ONCE * 5 // 2)
    Path("run.py").write_text(TWO_MACHINES)

    launch = "accelerate.commands.launch --multi_gpu --num_processes 2 --main_process_port 0 run.py"
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2]), "CUDA_VISIBLE_DEVICES": ""}
    subprocess.run([sys.executable, "-m", *launch.split(), *models], env=environment, check=True, timeout=300)
    run("annotate", main / "in.csv", *models, "-o", "alone.jsonl")

    assert (main / "out.jsonl").read_bytes() == Path("alone.jsonl").read_bytes()
    assert (main / "end").read_text() == "2 closed"
    assert {path.name: path.read_text() for path in other.iterdir()} == {"end": "1 closed"}

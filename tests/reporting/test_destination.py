import os
import resource
import signal
import stat
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from hf_dialog_models import InputError
from hf_dialog_models.core import drafts
from hf_dialog_models.core.turns import chunks
from hf_dialog_models.reporting import check_fits, check_output, write
from hf_dialog_models.reporting.destination import SUFFIXES
from tests.reporting.fakes import labelled, random_tickets, save

CHATS = labelled([{"id": name, "text": "hi"} for name in "abca"])


@pytest.fixture
def earlier(tmp_path, monkeypatch, suffix):
    """An output that a test must leave as it was, and alone in the folder that temporary files go to as well."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    path = tmp_path / f"out{suffix}"
    path.write_text("an earlier run")
    yield path
    assert {found: found.read_text() for found in tmp_path.iterdir()} == {path: "an earlier run"}


@contextmanager
def room_for(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_an_interrupted_run_leaves_the_folder_as_it_was(earlier):
    def interrupted():
        yield from chunks([CHATS], 1)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write(interrupted(), earlier, title="")


@pytest.mark.parametrize("by", [None, "conversation"])
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_full_disk_is_one_line(earlier, by):
    table = labelled(random_tickets(100))
    with pytest.raises(InputError, match=rf"\A{earlier.parent}.*: cannot write: File too large\Z"), room_for(2_000):
        save(table, earlier, by=by)


# Stands in for the package, whose `__init__` takes seconds to import.
STOPPED = """
import os, pathlib, sys, types
sys.modules["hf_dialog_models"] = package = types.ModuleType("hf_dialog_models")
package.__path__ = [sys.argv[1]]
from hf_dialog_models.core.drafts import draft_of, scratch_folder

with draft_of(pathlib.Path(sys.argv[2])) as draft, scratch_folder() as folder:
    for path in (draft, folder / "waiting"):
        path.write_text("a conversation")
    if not (worker := os.fork()):
        os.kill(os.getpid(), int(sys.argv[3]))
    os.waitpid(worker, 0)
    print(draft.read_text(), flush=True)
    os.kill(os.getpid(), int(sys.argv[3]))
"""


@pytest.mark.parametrize("suffix", [".csv"])
def test_sigterm_leaves_no_temporary_file_unless_only_a_worker_gets_it(earlier):
    command = [sys.executable, "-c", STOPPED, Path(drafts.__file__).parents[1], earlier, str(signal.SIGTERM.value)]
    done = subprocess.run(command, env=os.environ | {"TMPDIR": str(earlier.parent)}, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (-signal.SIGTERM, "a conversation\n", "")


def test_signal_handlers_are_left_as_they_were(tmp_path):
    before = signal.getsignal(signal.SIGTERM)
    save(CHATS, tmp_path / "o.csv")
    assert signal.getsignal(signal.SIGTERM) is before


def test_a_replaced_output_keeps_its_mode_and_a_link_stays_a_link(tmp_path):
    private, link = tmp_path / "kept" / "private", tmp_path / "latest.csv"
    private.parent.mkdir()
    private.touch(mode=0o600)
    link.symlink_to("kept/private")
    save(CHATS, link)
    assert link.is_symlink()
    assert "dialogue_id,turn" in private.read_text()
    assert stat.S_IMODE(private.stat().st_mode) == 0o600


def test_a_named_pipe_is_written_to(tmp_path):
    os.mkfifo(pipe := tmp_path / "o.jsonl")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        assert save(CHATS, pipe).is_fifo()
        assert len(reader.readlines()) == len(CHATS)


@pytest.mark.parametrize(
    ("output", "source", "message"),
    [
        ("o.txt", "in/a.csv", "must end in one of .jsonl, "),
        ("folder.csv", "in/a.csv", "this is a folder"),
        ("none/o.csv", "in/a.csv", "there is no folder"),
        ("in/a.csv", "in/a.csv", "would replace an input"),
        ("link.csv", "in/a.csv", "would replace an input"),
        ("link.csv", "in", "would replace an input"),
        ("in/o.xlsx", "in", "would be read as input next time"),
    ],
)
def test_a_harmful_or_impossible_output_is_refused(tmp_path, output, source, message):
    for folder in ("in", "folder.csv"):
        (tmp_path / folder).mkdir()
    (tmp_path / "in/a.csv").touch()
    (tmp_path / "link.csv").symlink_to("in/a.csv")
    for harmless in ("in/report.html", "in/.hidden.csv", "o.CSV"):
        check_output(tmp_path / harmless, tmp_path / source)
    with pytest.raises(InputError, match=message):
        check_output(tmp_path / output, tmp_path / source)


def test_a_misspelt_grouping_is_refused_before_all_is_labelled(tmp_path):
    tables = chunks([CHATS], 1)
    with pytest.raises(InputError, match="cannot summarize by"):
        write(tables, tmp_path / "o.csv", title="", by="colour")
    assert len(list(tables)) == 2


@pytest.mark.parametrize("by", ["day", "agent"])
def test_a_grouping_that_no_turn_allows_is_refused_before_any_is_labelled(by):
    check_fits([CHATS, labelled(random_tickets(3), {})], None, by)
    with pytest.raises(InputError, match=f"cannot summarize by {by}"):
        check_fits([CHATS, CHATS], None, by)

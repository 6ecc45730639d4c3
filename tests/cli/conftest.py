import os

import pytest

from hf_dialog_cli.main import main


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Runs a command that must succeed, in an empty folder, and returns its standard output."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("os.environ", os.environ.copy())

    def run(*words):
        capsys.readouterr()
        with pytest.raises(SystemExit) as end:
            main([str(word) for word in words])
        if end.value.code:
            raise end.value
        return capsys.readouterr().out

    return run


@pytest.fixture
def refusal(run, capsys):
    """The one line that a command fails with. Python prints such an exit value and ends with status 1."""

    def refusal(*words):
        with pytest.raises(SystemExit) as end:
            run(*words)
        assert end.value.code.startswith("hf-dialog: ")
        assert end.value.code.isprintable()
        assert capsys.readouterr().out == ""
        return end.value.code

    return refusal

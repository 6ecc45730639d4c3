import re
import sys

import pytest

from hf_dialog_models.inference.output import open_writer
from tests.inference.output.fakes import WINDOW, WordLabeller, make_results

COLOUR = re.compile(r"\x1b\[[\d;]*m")


@pytest.fixture
def show(capsys, monkeypatch):
    def show(results):
        monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
        monkeypatch.setattr("os.environ", {"TERM": "xterm", "COLUMNS": "200"})
        with open_writer(None, []) as write:
            write(results)
        return capsys.readouterr().out

    return show


def test_a_terminal_gets_a_coloured_table(show):
    printed = show(make_results([{"text": "such anger"}, {"text": ""}, {"text": "long " * WINDOW}]))
    assert "\x1b[1;31manger" in printed
    assert re.search(r"0 +Ana +such anger +inform 100% +anger 100%\s+1 +Ana\s+2 ", COLOUR.sub("", printed))
    assert "only the start" in printed


def test_markup_and_escape_sequences_are_shown_not_obeyed(show):
    text = "[red]:smile:\x1b[2J\x9b\u202e"
    results = make_results([{"id": text, "speaker": "[/b]\x07", "text": text}], WordLabeller(emotion=[text]))
    printed = COLOUR.sub("", show(results))
    assert printed.count(r"[red]:smile:\x1b[2J\x9b\u202e") == 3
    assert r"[/b]\x07" in printed
    assert printed.replace("\n", "").isprintable()

import re
import sys

import pytest

from tests.reporting.fakes import WINDOW, labelled, save

COLOUR = re.compile(r"\x1b\[[\d;]*m")
HOSTILE = "[red]:smile:\x1b[2J\x9b\u202e"
SPELT_OUT = r"[red]:smile:\x1b[2J\x9b\u202e"


@pytest.fixture
def show(capsys, monkeypatch):
    def show(table, **options):
        monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
        monkeypatch.setenv("TERM", "xterm")
        monkeypatch.setenv("COLUMNS", "250")
        monkeypatch.delenv("NO_COLOR", raising=False)
        save(table, None, **options)
        return capsys.readouterr().out

    return show


def test_a_terminal_gets_a_coloured_table(show):
    printed = show(labelled([{"text": "such anger"}, {"text": ""}, {"text": "long " * WINDOW}]))
    assert "\x1b[1;31manger" in printed
    assert re.search(r"0 +Ana +such anger +inform 100% +anger 100%\s+1 +Ana\s+2 ", COLOUR.sub("", printed))
    assert "only the start" in printed


def test_a_terminal_gets_a_summary_as_one_table(show):
    table = labelled([{"id": "calm", "text": "joy"}, {"id": "flare", "text": "anger"}, {"id": "flare", "text": "joy"}])
    printed = COLOUR.sub("", show(table, by="conversation"))
    assert re.search(r"flare +2 +100% +50% +0% .*0 +anger\s+calm +1 +0%", printed)


def test_a_long_ranking_shows_its_top_and_says_so(show):
    printed = show(labelled([{"id": f"chat{number}", "text": "hi"} for number in range(50)]), by="conversation")
    assert printed.count("chat") == 40 + 1  # And the title.
    assert "first 40 of 50" in printed


@pytest.mark.parametrize(("by", "times"), [(None, 4), ("conversation", 3), ("speaker", 2), (HOSTILE, 3)], ids=ascii)
def test_markup_and_escape_sequences_are_shown_not_obeyed(show, by, times):
    turn = {"id": HOSTILE, "speaker": HOSTILE, "text": f"{HOSTILE} anger", HOSTILE: HOSTILE}
    table = labelled([turn], {f"{HOSTILE}!": [HOSTILE], "mood": ["anger"]})
    printed = COLOUR.sub("", show(table, by=by, title=HOSTILE))
    assert printed.count(SPELT_OUT) == times
    assert printed.replace("\n", "").isprintable()

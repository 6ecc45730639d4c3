import json
from pathlib import Path

import pytest

CASES = Path(__file__).parent / "cases"
EXPECTED = json.loads((CASES / "expected.json").read_bytes())


@pytest.mark.parametrize("name", EXPECTED)
def test_an_export_reads_right_with_no_option(read, name):
    expected, conversations = EXPECTED[name], read(CASES / name)

    def column(name):
        return [
            [value for value, text in zip(turns[name], turns["text"], strict=True) if text] for turns in conversations
        ]

    assert column("text") == [[text for _, text in turns] for turns in expected["dialogues"]]
    assert column("speaker") == [
        [speaker or "AB"[number % 2] for number, (speaker, _) in enumerate(turns)] for turns in expected["dialogues"]
    ]
    for task in ("act", "emotion"):
        if f"{task}s" in expected:
            assert column(f"label:{task}") == expected[f"{task}s"]


def test_a_stray_quote_does_not_swallow_rows(refusal):
    assert "line 2: a quote opens a cell" in refusal(CASES / "stray-quote.csv")

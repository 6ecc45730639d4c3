import csv
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_dialog_models.core.errors import InputError
from hf_dialog_models.knowledge.atomic import join_reactions, read_atomic

EXPECTED = {'PersonX says "hi", twice': {"xReact": ["shy", "glad", "shy"], "oReact": ["none"]}}


def test_reads_atomic_2020(tmp_path):
    rows = ["xReact\tShy.", "xWant\tto leave", "xReact\tglad", "xReact\t", "oReact\tNone", "xReact\t shy"]
    path = tmp_path / "train.tsv"
    path.write_text("".join(f'PersonX says "hi", twice\t{row}\r\n' for row in rows) + "\nkettle\tObjectUse\tboil\n")
    assert read_atomic(path) == EXPECTED


def test_reads_atomic_v4(tmp_path):
    (head,) = EXPECTED
    rows = [(head, ["none"], [], ["Shy.", "glad"]), (head, [], [], ["shy"]), ("PersonX waits", [], ["to go"], [])]
    path = tmp_path / "v4.csv"
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.writer(file)
        writer.writerow(["event", "oReact", "xWant", "xReact"])
        writer.writerows([event, *map(json.dumps, cells)] for event, *cells in rows)
    assert read_atomic(path) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no xReact or oReact"),
        (b"kettle\tObjectUse\tboil\n", "no xReact or oReact"),
        (b"a\txReact\tglad\nb xReact sad\n", "line 2: expected a head"),
        (b"event,xReact,oReact\na,[],[]\nb,glad,[]\n", "line 3: .* 'xReact'"),
        (b"event,xReact\na,[]\n", "line 2: .* 'oReact'"),
        (b"\x1f\x8b\xff", "cannot read it"),
    ],
)
def test_a_bad_file_is_named(tmp_path, content, message):
    (tmp_path / "bad").write_bytes(content)
    with pytest.raises(InputError, match=f"bad.*{message}"):
        read_atomic(tmp_path / "bad")


def test_frequent_reactions_come_first():
    assert join_reactions(["none", "none", "none", "calm", "sad", "Glad.", "tired , glad"]) == "glad, calm, sad"


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.sampled_from(["none", "None.", "", "glad", "sad", "calm", "shy"])))
def test_none_is_the_answer_only_without_a_real_reaction(tails):
    real = set(tails) - {"none", "None.", ""}
    joined = join_reactions(tails).split(", ")
    assert set(joined) <= (real or {"none"})
    assert len(joined) == len(set(joined)) == min(3, max(1, len(real)))

import pytest

from hf_dialog_models import InputError
from hf_dialog_models.core.records import from_records, to_records
from hf_dialog_models.core.turns import MAX_TURN_CHARACTERS, MAX_TURNS


def test_what_a_record_leaves_out_is_filled_in():
    table = from_records([{"id": 7, "utterances": ("a", "", "c"), "acts": [1, None, "ask"]}], ["act"])
    [record] = to_records(table, ["act", "emotion"]).to_pylist()
    assert record == {
        "id": "7",
        "utterances": ["a", "", "c"],
        "speakers": ["A", "B", "A"],
        "acts": ["1", None, "ask"],
        "emotions": [None, None, None],
    }


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({}, "dialogue 0: 'utterances' must be a list"),
        ({"utterances": "hello"}, "dialogue 0: 'utterances' must be a list"),
        ({"utterances": []}, "dialogue 0: the dialogue has no turns"),
        ({"utterances": ["a\ud83d"]}, "dialogue 0, turn 0: character 1 is half of a surrogate pair"),
        ({"utterances": ["a", 5]}, "dialogue 0, turn 1: "),
        ({"utterances": ["a", "b"], "speakers": "AB"}, "dialogue 0: 'speakers' must be a list"),
        ({"utterances": ["a", "b"], "speakers": ["Ana", None]}, "dialogue 0, turn 1: no speaker"),
        ({"utterances": ["a", "b"], "emotions": ["joy"]}, "dialogue 0: 2 utterances but 1 emotions"),
        ({"utterances": ["a"] * (MAX_TURNS + 1)}, "dialogue 0: .*limit"),
        ({"utterances": ["a" * (MAX_TURN_CHARACTERS + 1)]}, "dialogue 0, turn 0: .*limit"),
    ],
)
def test_a_bad_record_names_the_cause_and_the_place(record, message):
    with pytest.raises(InputError, match=message):
        from_records([record], ["emotion"])

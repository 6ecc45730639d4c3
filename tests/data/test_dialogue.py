import pytest

from hf_dialog_models import InputError
from hf_dialog_models.data.dialogue import MAX_TURN_CHARACTERS, MAX_TURNS, make_dialogue


def test_what_a_record_leaves_out_is_filled_in():
    assert make_dialogue({"id": 7, "utterances": ("a", "", "c"), "acts": [1, None, "ask"]}, "here") == {
        "id": "7",
        "utterances": ["a", "", "c"],
        "speakers": ["A", "B", "A"],
        "acts": ["1", None, "ask"],
        "emotions": [None, None, None],
    }


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({}, "here: 'utterances' must be a list"),
        ({"utterances": "hello"}, "here: 'utterances' must be a list"),
        ({"utterances": []}, "here: the dialogue has no turns"),
        ({"utterances": ["a", 5]}, "here, turn 1: "),
        ({"utterances": ["a", "b"], "speakers": "AB"}, "here: 'speakers' must be a list"),
        ({"utterances": ["a", "b"], "speakers": ["Ana", None]}, "here, turn 1: no speaker"),
        ({"utterances": ["a", "b"], "emotions": ["joy"]}, "here: 2 utterances but 1 emotions"),
        ({"utterances": ["a"] * (MAX_TURNS + 1)}, "here: .*limit"),
        ({"utterances": ["a" * (MAX_TURN_CHARACTERS + 1)]}, "here, turn 0: .*limit"),
    ],
)
def test_a_bad_record_names_the_cause_and_the_place(record, message):
    with pytest.raises(InputError, match=message):
        make_dialogue(record, "here")

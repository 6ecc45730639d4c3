import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_dialog_models import InputError, forecast_targets
from hf_dialog_models.core.forecast import resolve_addressees, with_forecast_targets
from hf_dialog_models.core.records import from_records

DIALOGUE = {"utterances": [""] * 5, "speakers": list("ABBCA"), "emotions": ["e0", "e1", "e2", "e3", "e4"]}


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("replies", ["e1", None, "e3", "e4", None]),
        ("replies_after_two", [None, None, "e3", "e4", None]),
        ("turns_after_two", [None, "e2", "e3", "e4", None]),
        ("last_turn", [None, None, None, "e4", None]),
    ],
)
def test_each_rule_puts_its_samples_on_the_turn_before(rule, expected):
    assert forecast_targets(DIALOGUE, rule) == {"addressees": [*"BBCA", None], "next_emotions": expected}


def test_no_target_comes_from_the_next_conversation():
    table = from_records([{"utterances": ["", ""], "moods": [f"{name}0", f"{name}1"]} for name in "ab"], ["mood"])
    for rule in ("replies", "last_turn"):
        assert with_forecast_targets(table, rule)["label:next_mood"].to_pylist() == ["a1", None, "b1", None]


def test_one_turn_has_nothing_to_forecast():
    assert forecast_targets({"utterances": [""], "emotions": ["joy"]}, "last_turn")["next_emotions"] == [None]


def test_an_unknown_rule_lists_the_known_ones():
    with pytest.raises(InputError, match="unknown rule 'all'; choose from replies"):
        forecast_targets(DIALOGUE, "all")


@settings(derandomize=True)
@given(st.lists(st.tuples(st.sampled_from("ABC"), st.sampled_from([None, None, "A", "D"])), min_size=1))
def test_an_unnamed_addressee_is_found_by_searching_backwards(turns):
    speakers, named = zip(*turns, strict=True)
    expected = [
        name or next((other for other in reversed(speakers[:turn]) if other != speaker), None)
        for turn, (speaker, name) in enumerate(turns)
    ]
    assert resolve_addressees(speakers, named) == expected

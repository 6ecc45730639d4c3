from hypothesis import given, settings
from hypothesis import strategies as st

from hf_dialog_models.inference.output.rows import columns, rows
from tests.inference.output.fakes import WordLabeller, make_results


def test_a_row_is_place_turn_labels_then_other_columns():
    (row,) = rows(make_results([{"id": "7", "speaker": "Bo", "text": "joy", "sent": "09:00"}]))
    assert list(row.items()) == [
        ("dialogue_id", "7"),
        ("turn", 0),
        ("speaker", "Bo"),
        ("text", "joy"),
        ("act", "inform"),
        ("act_score", 1.0),
        ("emotion", "joy"),
        ("emotion_score", 1.0),
        ("sent", "09:00"),
    ]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from("abcd")))
def test_rows_keep_input_order_however_conversations_interleave(ids):
    found = rows(make_results([{"id": name, "text": str(position)} for position, name in enumerate(ids)]))
    assert [(row["dialogue_id"], row["turn"], row["text"]) for row in found] == [
        (name, ids[:position].count(name), str(position)) for position, name in enumerate(ids)
    ]


def test_rows_leave_before_the_last_conversation_is_labelled():
    results = make_results([{"id": name, "text": "hi"} for name in "abc"])
    assert next(rows(results))["dialogue_id"] == "a"
    assert [labelled.id for labelled in results.conversations] == ["c"]


def test_a_clashing_column_is_renamed_and_others_are_not():
    turns = [{"text": "joy", "Emotion": "gold", "act": "greet"}]
    (row,) = rows(make_results(turns, WordLabeller(emotion=["joy"])))
    assert (row["emotion"], row["input_Emotion"], row["act"]) == ("joy", "gold", "greet")


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["act", "Act", "input_act", "input_input_act", "turn", "truncated"]), unique=True))
def test_every_input_column_survives_under_a_name_of_its_own(names):
    results = make_results([{"text": "hi"} | {name: f"was {name}" for name in names}])
    (row,) = rows(results)
    assert [value for value in row.values() if str(value).startswith("was ")] == [f"was {name}" for name in names]
    assert len({column.casefold() for column in columns(results)}) == len(columns(results))

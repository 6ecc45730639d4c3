import numpy as np
import pytest

from hf_dialog_models.core.records import from_records, per_conversation
from hf_dialog_models.training.augmentation import excerpts, with_pasted_text, with_typing_errors, without_punctuation
from tests.tiny import make_dialogues

TABLE = from_records(make_dialogues(100), ["act"])


def test_excerpts_cut_conversations_and_change_nothing_else():
    cut = excerpts(TABLE, 3, np.random.default_rng(0))
    assert cut.drop_columns("turn") == TABLE.drop_columns("turn")
    assert {tuple(turns) for turns in per_conversation(cut, cut["turn"].to_pylist())} == {(0,), (0, 1), (0, 1, 2)}
    assert all(len(set(ids)) == 1 for ids in per_conversation(cut, cut["dialogue_id"].to_pylist()))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Well, is it late?!", "Well is it late"),
        ("¿Qué tal?", "Qué tal"),
        ("好吗？", "好吗"),
        ("It's 3.50 ;)", "It's 3.50 ;)"),
        ("Is it 5?", "Is it 5"),
        ("?", "?"),
    ],
)
def test_punctuation_goes_but_not_from_numbers_or_emoticons(text, expected):
    table = without_punctuation(from_records([{"utterances": [text]}]), 1, np.random.default_rng(0))
    assert table["text"].to_pylist() == [expected]


def test_a_share_of_turns_is_buried_anywhere_among_pastes():
    buried = with_pasted_text(TABLE, ["log"], 0.5, np.random.default_rng(0))
    lines = [text.split("\n") for text in buried["text"].to_pylist()]
    assert [[line for line in own if line != "log"] for own in lines] == [[text] for text in TABLE["text"].to_pylist()]
    assert np.mean([len(own) > 1 for own in lines]) == pytest.approx(0.5, abs=0.1)
    assert len({(own[0] == "log", own[-1] == "log") for own in lines}) == 4


def test_a_typing_error_spares_short_words_numbers_and_characters_that_are_words():
    table = from_records([{"utterances": ["not Later: 120345 我还没有收到"] * 40}])
    typed = set(with_typing_errors(table, 0.8, np.random.default_rng(0))["text"].to_pylist())
    assert typed == {f"not {word}: 120345 我还没有收到" for word in ("Later", "Laer", "Latter", "Laetr")}


def test_a_turn_gets_up_to_the_most_pastes():
    buried = with_pasted_text(TABLE, ["log"], 1, np.random.default_rng(0), most=5)
    assert {text.count("\n") for text in buried["text"].to_pylist()} == {1, 2, 3, 4, 5}

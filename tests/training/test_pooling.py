from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_dialog_models import InputError
from hf_dialog_models.core.records import from_records, per_conversation
from hf_dialog_models.core.turns import join
from hf_dialog_models.training.pooling import check_labels, cuts_conversations, near_labels, pool, with_folds
from tests.tiny import make_dialogues


def test_a_conversation_its_copies_and_its_other_stretches_are_held_out_together():
    copies = [chat | {"id": f"copy of {chat['id']}"} for chat in make_dialogues(20)]
    stretches = [chat | {"id": f"may/second sheet.xlsx/{chat['id']}"} for chat in make_dialogues(20, seed=1)]
    table = with_folds(from_records(make_dialogues(20) + copies + stretches, ["act"]), seed=0)
    folds = [set(own) for own in per_conversation(table, table["fold"].to_pylist())]
    assert folds[:20] == folds[20:40] == folds[40:]
    assert Counter(fold for (fold,) in folds) == dict.fromkeys(range(5), 12)
    assert not cuts_conversations(table)


def test_ids_that_only_end_alike_are_different_conversations():
    chats = [chat | {"id": f"{chat['id']}/transcript.txt"} for chat in make_dialogues(20)]
    table = with_folds(from_records(chats, ["act"]), seed=0)
    assert len(set(table["group"].to_pylist())) == 20
    assert not cuts_conversations(table)


def test_lone_turns_put_each_class_in_each_fold():
    table = with_folds(from_records([{"utterances": [str(n)], "acts": [n % 7]} for n in range(35)], ["act"]), seed=0)
    assert len(set(zip(table["fold"].to_pylist(), table["label:act"].to_pylist(), strict=True))) == 35


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.lists(st.sampled_from([None, None, None, "a"]), min_size=1, max_size=12), max_size=4))
def test_trimming_leaves_each_label_its_context_and_nothing_else(labels):
    records = [
        {"utterances": [f"{n} {turn}" for turn in range(len(own))], "acts": own}
        for n, own in enumerate([*labels, ["a"]])
    ]

    def contexts(table):
        texts, rows = table["text"].to_pylist(), enumerate(table.to_pylist())
        return [texts[at - min(2, row["turn"]) : at + 1] for at, row in rows if row["label:act"]]

    whole = from_records(records, ["act"])
    trimmed = near_labels(whole, 2)
    assert contexts(trimmed) == contexts(whole)
    assert set(trimmed["text"].to_pylist()) == {text for context in contexts(whole) for text in context}


def one_conversation(name, turns, label):
    return from_records([{"id": name, "utterances": list(map(str, range(turns))), "acts": [label] * turns}], ["act"])


@pytest.mark.parametrize(
    ("first", "second", "turns", "kept"),
    [("1.xlsx/17", "17", 2, {"new"}), ("may", "may-mended", 30, {"new"}), ("17", "18", 2, {"old", "new"})],
    ids=["first in a folder", "ids from the files' names", "alike by chance"],
)
def test_a_later_file_corrects_the_same_conversation_under_another_id(first, second, turns, kept):
    table = pool([one_conversation(first, turns, "old"), one_conversation(second, turns, "new")])
    assert Counter(table["label:act"].drop_null().to_pylist()) == dict.fromkeys(kept, turns)


def test_copies_of_a_conversation_that_must_be_cut_are_cut_alike():
    table = with_folds(join(one_conversation(name, 50, "a") for name in ("ana.csv", "bo.csv")), seed=0)
    first, second = per_conversation(table, table["fold"].to_pylist())
    assert first == second
    assert Counter(first) == dict.fromkeys(range(5), 10)


def test_rows_sorted_by_label_are_refused_only_as_one_conversation():
    def check(*conversations):
        records = [{"utterances": ["so"] * len(labels), "acts": list(labels)} for labels in conversations]
        check_labels(from_records(records, ["act"]), "act", {}, "list.csv")

    with pytest.raises(InputError, match=r"sorted by act.*add a column 'conversation'"):
        check("a" * 15 + "b" * 15)
    check(*"a" * 15, *"b" * 15)
    check("a" * 15, "b" * 15)
    check("aabb" * 8)


@pytest.mark.parametrize(("other", "aliases"), [("glad", {"glad": "joy"}), ("joy|", {})])
def test_one_class_under_two_spellings_is_refused(other, aliases):
    table = from_records([{"utterances": ["so"] * 4, "acts": ["joy", other] * 2}], ["act"])
    with pytest.raises(InputError, match="every label of act is 'joy'"):
        check_labels(table, "act", aliases, "list.csv")

import pandas
import pytest
from datasets import Dataset

from hf_dialog_models.core.errors import InputError
from hf_dialog_models.core.turns import SCHEMA, join
from hf_dialog_models.reading import stream_dialogues

TEXTS = ["is it late", " ", "it is"]
SAID = list(zip("ABA", TEXTS, strict=True))
MESSAGES = [{"role": who, "content": text} for who, text in SAID]
ROWS = {"chat_id": [7, 8, 7], "speaker": ["Al", "Bo", "Cy"], "text": ["a", "b", "c"]}


def streamed(inputs, *columns):
    tables, is_single = stream_dialogues(inputs)
    table = join(tables)
    assert table.select(SCHEMA.names).schema == SCHEMA
    return list(zip(*(table[name].to_pylist() for name in columns), strict=True)), is_single


class Keyed:
    """Like transformers' `KeyDataset`, it has a length and items, and no `__iter__`."""

    def __init__(self, dataset, key):
        self.dataset, self.key = dataset, key

    def __len__(self):
        return len(self.dataset)

    def __getitem__(self, index):
        return self.dataset[index][self.key]


@pytest.mark.parametrize(
    "dialogue",
    [
        TEXTS,
        tuple(TEXTS),
        iter(TEXTS),
        [{"text": text} for text in TEXTS],
        [{"speaker": who, "text": text, "author": "x", "body": "y", "turn": "z"} for who, text in SAID],
        [{"role": who, "text": text, "chat_id": 1} for who, text in SAID],
        [{"role": "system", "content": "Be kind"}, *MESSAGES],
        [{"speaker": "A", "text": TEXTS[0]}, *MESSAGES[1:]],
        [{"role": who, "content": [{"type": "text", "text": text}]} for who, text in SAID],
        {"utterances": TEXTS, "acts": ["too few"], "timestamps": [3, 2, 1]},
        {"utterances": tuple(TEXTS), "speakers": tuple("ABA")},
        {"messages": MESSAGES},
        {"conversation": MESSAGES},
        Dataset.from_dict({"text": TEXTS})["text"],
    ],
)
def test_each_shape_of_one_dialogue_stays_as_given(dialogue):
    assert streamed(dialogue, "speaker", "text") == (SAID, True)


@pytest.mark.parametrize(
    "collect",
    [
        list,
        iter,
        Dataset.from_list,
        lambda records: Dataset.from_list(records).to_iterable_dataset(),
        lambda records: Dataset.from_list(records).with_format("numpy"),
        lambda records: Dataset.from_list(records)["messages"],
        lambda records: Keyed(Dataset.from_list(records), "messages"),
        lambda records: Dataset.from_list(records)[:],
        lambda records: [record["messages"] for record in records],
        pandas.DataFrame,
    ],
)
def test_many_dialogues_keep_their_order(collect):
    found = streamed(collect([{"messages": MESSAGES[:1]}, {"messages": MESSAGES[::2]}]), "dialogue_id", "text", "row")
    assert found == ([("0", TEXTS[0], 0), ("1", TEXTS[0], 1), ("1", TEXTS[2], 2)], False)


def test_a_batch_of_map_is_its_dialogues():
    def count(batch):
        tables, is_single = stream_dialogues(batch)
        assert not is_single
        return {"last": [turn for turn in join(tables)["text"].to_pylist() if turn != "a"]}

    dataset = Dataset.from_dict({"id": ["x", "y"], "utterances": [["a", "b"], ["a", "c"]]})
    assert dataset.map(count, batched=True, new_fingerprint="a")["last"] == ["b", "c"]


@pytest.mark.parametrize(
    "collect",
    [
        dict,
        pandas.DataFrame,
        Dataset.from_dict,
        lambda rows: Dataset.from_dict(rows).to_list(),
        lambda rows: Dataset.from_dict(rows).to_iterable_dataset(),
    ],
)
def test_rows_of_turns_are_grouped_by_their_conversation(collect):
    found = streamed(collect(ROWS), "dialogue_id", "text", "row")
    assert found == ([("7", "a", 0), ("7", "c", 2), ("8", "b", 1)], False)


def test_a_generator_is_read_as_tables_are_asked_for():
    dialogues = iter([TEXTS] * 10)
    assert len(next(stream_dialogues(dialogues)[0])) == 3
    assert len(list(dialogues)) == 9


def test_roles_names_and_addressees_come_along():
    chat = [{"role": "user", "name": "Al", "content": "a", "addressee": "Bo"}, {"role": "assistant", "content": "b"}]
    assert streamed(chat, "speaker", "role", "addressee")[0] == [("Al", "customer", "Bo"), ("assistant", "agent", None)]
    record = {"utterances": ["a"], "speakers": ["Al"], "roles": ["agent"], "addressees": ["Bo"]}
    assert streamed(record, "speaker", "role", "addressee")[0] == [("Al", "agent", "Bo")]


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ([], "dialogue 0: the dialogue has no turns"),
        ([TEXTS, []], "dialogue 1: the dialogue has no turns"),
        ("it is", "not a str"),
        (7, "not a int"),
        (Keyed(Dataset.from_dict(ROWS), "text"), "pass the whole Dataset"),
        (Dataset.from_dict(ROWS)["text"], "pass the whole Dataset"),
        ([TEXTS, "it is"], "dialogue 1: expected a list of turns"),
        (["it is", None], "dialogue 0, turn 1: expected a string"),
        (["it is", 7], "dialogue 0, turn 1: expected text"),
        ([{"speaker": "Ana", "said": "it is"}], "dialogue 0, turn 0: expected a string"),
        ([{"text": "a"}, {"said": "it is"}], "dialogue 0, turn 1: expected a string"),
        ([{1: 2}], "dialogue 0, turn 0: expected a string"),
        ([{"speaker": "Ana", "text": "is it"}, {"text": "it is"}], "dialogue 0, turn 1: no speaker"),
        ({"id": "x", "utterances": TEXTS, "speakers": ["Ana"]}, "dialogue x: 3 turns but 1 speakers"),
        ({"utterances": "a"}, "expected a list under 'utterances'"),
        (["a", "\ud83d"], "dialogue 0, turn 1: character 0 is half of a surrogate pair"),
        ([{"speaker": "\ud83d", "text": "a"}], "half of a surrogate pair"),
        ({"id": "\ud83d", "utterances": ["a"]}, "half of a surrogate pair"),
        (pandas.DataFrame({"speaker": ["Al"], "text": ["a"]}), "got a DataFrame with a row a turn and no conversation"),
    ],
)
def test_bad_input_names_the_cause_and_the_place(inputs, message):
    with pytest.raises(InputError, match=message):
        list(stream_dialogues(inputs)[0])

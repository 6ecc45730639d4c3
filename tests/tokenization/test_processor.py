import pytest
from datasets import Dataset
from datasets.fingerprint import Hasher
from transformers import AutoProcessor

from hf_dialog_models import DialogueProcessor, InputError
from tests.tiny import ACTS, EMOTIONS, WINDOW, make_dialogues, tiny_tokenizer

DIALOGUE = {
    "id": "tea",
    "utterances": ["is it lovely ?", "it is", "so awful"],
    "speakers": ["Bo", "Ana", "Ana"],
    "acts": ["question", None, " Inform "],
    "emotions": ["JOY", "neutral", "anger"],
}


def make_processor(**settings):
    return DialogueProcessor(tiny_tokenizer(), **{"act_labels": ACTS, "emotion_labels": EMOTIONS} | settings)


def test_one_dialogue():
    row = make_processor()(DIALOGUE)
    assert row["input_ids"] == tiny_tokenizer()(DIALOGUE["utterances"])["input_ids"]
    assert row["speaker_ids"] == [0, 1, 1]
    assert row["labels"] == [[1, 1], [-100, 2], [0, 0]]


def test_two_turns_are_not_a_sentence_pair_and_need_no_labels():
    batch = make_processor()({"utterances": ["it is", "so"]}, return_tensors="pt")
    assert batch["attention_mask"].tolist() == [[[1, 1, 1, 1], [1, 1, 1, 0]]]
    assert sorted(batch) == ["attention_mask", "input_ids", "speaker_ids"]


def test_a_forecasts_labels_are_the_replys_with_the_turns_own_apart():
    row = make_processor(forecast=True, act_labels=None)(DIALOGUE)
    assert row["labels"] == [[2], [-100], [-100]]
    assert row["own_class_ids"] == [[[1]], [[2]], [[0]]]
    assert row["addressee_ids"] == [1, 1, 0]


def test_an_empty_addressee_column_does_not_change_who_a_label_belongs_to():
    processor = make_processor(forecast=True)
    assert processor(DIALOGUE | {"addressees": None}) == processor(DIALOGUE)


def test_a_batch_is_padded():
    batch = make_processor()(
        {"utterances": [["so"], ["it is", "so"]], "acts": [["inform"], ["request", None]]}, return_tensors="pt"
    )
    assert batch["speaker_ids"].tolist() == [[0, -1], [0, 1]]
    assert batch["attention_mask"].sum(-1).tolist() == [[3, 0], [4, 3]]
    assert batch["labels"][..., 0].tolist() == [[0, -100], [2, -100]]


def test_a_batch_of_labelled_and_unlabelled_records_keeps_its_labels():
    processor = make_processor()
    rows = processor.process([{"utterances": ["so"]}, DIALOGUE])
    for order in (rows, rows[::-1]):
        assert (processor.collator(order)["labels"] != -100).sum() == 5


@pytest.mark.parametrize("forecast", [False, True])
@pytest.mark.parametrize("options", [{}, {"batched": True, "batch_size": 3}, {"batched": True, "num_proc": 2}])
def test_datasets_map_equals_one_call_a_dialogue(forecast, options):
    processor, dialogues = make_processor(forecast=forecast), make_dialogues(7)
    mapped = Dataset.from_list(dialogues).map(processor, **options)
    assert mapped.to_list() == [dialogue | processor(dialogue) for dialogue in dialogues]


def test_the_map_cache_key_follows_the_settings_and_not_use():
    processor = make_processor(max_length=4)
    before = Hasher.hash(processor)
    processor(DIALOGUE)
    assert Hasher.hash(processor) == before != Hasher.hash(make_processor(max_length=5))


def test_typography_does_not_change_the_tokens():
    first, second = make_processor()({"utterances": ["It ’ s lovely …", "it's lovely..."]})["input_ids"]
    assert first == second


@pytest.mark.parametrize(("asked", "length"), [(5, 5), (1000, WINDOW)])
def test_long_turns_are_cut_and_marked(asked, length):
    row = make_processor(max_length=asked)({"utterances": ["so " * (length - 2), "so " * 100]})
    assert [len(turn) for turn in row["input_ids"]] == [length, length]
    assert row["truncated"] == [False, True]


def test_a_length_that_only_special_tokens_fit_is_refused():
    with pytest.raises(InputError, match="no room"):
        make_processor(max_length=2)


def test_aliases_name_known_labels():
    processor = make_processor(label_aliases={"Happiness": "joy"})
    assert processor({"utterances": ["so"], "emotions": ["happiness"]})["labels"] == [[-100, 1]]


def test_a_partial_label_allows_each_of_its_parts():
    row = make_processor(label_aliases={"glad": "joy"})({"utterances": ["so"] * 2, "emotions": ["Neutral | glad", "|"]})
    assert row["class_ids"] == [[[-100], [1, 2]], [[-100], [-100]]]
    assert row["labels"] == [[-100, 1], [-100, -100]]


@pytest.mark.parametrize(
    ("label", "right", "votes"),
    [
        ("anger*3|Neutral * 7", [2], [300, 0, 700]),
        ("anger*.25|joy*0.5|glad*0.25", [1], [250, 750, 0]),
        ("joy*1|anger*1|neutral*0", [0, 1], [500, 500, 0]),
        ("joy*0.99|anger*1e-05|neutral*1E-2", [1], [0, 990, 10]),
        ("anger*3|neutral", [0], [750, 0, 250]),
        ("joy*0", [-100], [0]),
    ],
)
def test_votes_become_shares_and_the_most_voted_class_is_right(label, right, votes):
    row = make_processor(label_aliases={"glad": "joy"})({"utterances": ["so"], "emotions": [label]})
    assert (row["class_ids"][0][1], row["class_votes"][0][1]) == (right, votes)


def test_a_class_of_an_older_model_may_hold_a_bar():
    assert make_processor(act_labels=["a", "b", "a|b"])({"utterances": ["so"], "acts": ["a|b"]})["labels"] == [
        [2, -100]
    ]


def test_tasks_take_any_name_and_stand_in_name_order():
    processor = DialogueProcessor(tiny_tokenizer(), {"v1.2": ["a", "b"], "type": ["c", "d"]}, mood_labels=["e", "f"])
    assert processor({"utterances": ["so"], "v1.2s": ["b"], "types": ["c"]})["labels"] == [[-100, 0, 1]]
    assert processor.type_labels == ["c", "d"]


def test_no_max_length_keeps_every_token():
    row = make_processor(max_length=None)({"utterances": ["so " * 100]})
    assert (len(row["input_ids"][0]), row["truncated"]) == (102, [False])


def test_settings_survive_saving(tmp_path):
    settings = {"forecast": True, "max_length": 9, "label_aliases": {"glad": "joy"}, "emotion_labels": ["joy"]}
    settings |= {"text_rules": []}
    make_processor(**settings).save_pretrained(tmp_path)
    loaded = AutoProcessor.from_pretrained(tmp_path, trust_remote_code=False)
    assert {key: getattr(loaded, key) for key in settings} == settings


@pytest.mark.parametrize(
    ("dialogues", "message"),
    [
        (["it is"], "expected a mapping with 'utterances'"),
        (DIALOGUE | {"emotions": ["joy", "glee", None]}, "dialogue tea, turn 1: unknown label 'glee'.*anger, joy"),
        (DIALOGUE | {"emotions": ["joy|glee", None, None]}, "dialogue tea, turn 0: unknown label 'glee'"),
        ({"utterances": [["so"], []]}, "dialogue 1: the dialogue has no turns"),
        ({"utterances": [["so"], ["so"]], "speakers": [["A"]]}, "2 dialogues, but 1 entries in 'speakers'"),
    ],
)
def test_bad_input_names_the_cause_and_the_place(dialogues, message):
    with pytest.raises(InputError, match=message):
        make_processor()(dialogues)


def test_an_unknown_forecast_label_is_reported_at_its_own_turn():
    with pytest.raises(InputError, match="turn 1: unknown label 'glee'"):
        make_processor(forecast=True)(DIALOGUE | {"emotions": ["joy", "glee", None]})

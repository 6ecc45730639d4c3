from collections import Counter

import pytest
import torch

from hf_dialog_models import InputError
from hf_dialog_models.core.records import from_records
from hf_dialog_models.training.recipe import Recipe
from hf_dialog_models.training.run_data import RunData
from hf_dialog_models.training.sources import Split
from hf_dialog_models.training.splitting import hold_out
from tests.tiny import make_dialogues, tiny_model, write_dialogues
from tests.training.runs import records


@pytest.fixture
def load(settings):
    return lambda **changes: RunData(Recipe.from_settings(settings | changes), torch.device("cpu"))


def split_up(dialogues):
    return map(records, hold_out(Split("chats", "", from_records(dialogues, ["act", "emotion"]))))


def test_a_file_is_split_by_whole_conversations():
    train, validation = split_up(make_dialogues(20))
    assert (len(train), len(validation)) == (17, 3)
    assert sorted(train + validation, key=str) == sorted(make_dialogues(20), key=str)


def test_a_class_of_one_conversation_is_always_trained_on():
    for number in range(20):
        dialogues = make_dialogues(20)
        dialogues[number]["emotions"][0] = "awe"
        train, validation = split_up(dialogues)
        assert dialogues[number] in train and len(validation) == 3


def test_extra_data_is_trained_on_and_credited_but_never_validated_on(load, tmp_path):
    extra = make_dialogues(3, seed=1)
    data = load(extra_train=[str(write_dialogues(tmp_path / "extra.jsonl", extra))])
    assert records(data.train[1]) == extra
    assert data.validation == load().validation
    assert [source["credit"] for source in data.provenance] == ["chats.jsonl", "extra.jsonl"]


def test_a_teacher_fills_only_the_gaps_and_passes_on_its_licence(load, tmp_path):
    source = {"credit": "Some corpus", "licence": "gpl-3.0"}
    model, processor = tiny_model("mirer", provenance={"data": [source]})
    model.save_checkpoint(teacher := str(tmp_path / "teacher"), processor)
    dialogues = make_dialogues(3, seed=1)
    file = str(write_dialogues(tmp_path / "extra.jsonl", [dialogue | {"acts": None} for dialogue in dialogues]))
    data = load(extra_train=[file], unlabelled=[file], teacher=teacher)

    for dialogue, partly, wholly in zip(dialogues, *map(records, data.train[1:]), strict=True):
        outputs = model(**processor(dialogue, return_tensors="pt"))
        assert partly | {"acts": None} == dialogue | {"acts": None}
        assert wholly["acts"] == partly["acts"]
        shares = processor(wholly, return_tensors="pt")["class_votes"][0] / 1000
        for column, logits in enumerate((outputs.act_logits[0], outputs.emotion_logits[0])):
            assert (shares[:, column, : logits.shape[-1]] - logits.softmax(-1)).abs().max() < 0.02
    assert source in data.provenance


def test_a_teacher_votes_among_the_classes_that_a_partial_label_allows(load, tmp_path):
    model, processor = tiny_model("mirer", calibration={"emotion": {"shift": [90, 30, 60], "temperature": 1}})
    model.save_checkpoint(teacher := str(tmp_path / "teacher"), processor)
    dialogue = {"utterances": ["so"] * 5, "emotions": ["joy|neutral", "joy", None, "glee|awe", "joy*2|neutral*1"]}
    data = load(extra_train=str(write_dialogues(tmp_path / "extra.jsonl", [dialogue])), teacher=teacher)
    assert records(data.train[1])[0]["emotions"] == ["neutral", "joy", "anger", "glee|awe", "joy*2|neutral*1"]


def test_a_forecaster_cannot_teach(load, checkpoints):
    with pytest.raises(InputError, match="must be a MIRER model"):
        load(teacher=str(checkpoints["ceicg"]))


def test_file_options_apply_to_extra_data(load, tmp_path):
    (extra := tmp_path / "extra.csv").write_text("ticket,text,mood\n1,hi,calm\n1,no,cross\n2,so,calm\n")
    data = load(dataset=str(extra), extra_train=str(extra), emotion_column="mood")
    assert records(data.train[1])[0]["emotions"] == ["calm", "cross"]


@pytest.mark.parametrize("with_emotions", [1, 2, 5])
def test_a_task_labelled_in_few_conversations_is_still_learnt(with_emotions):
    dialogues = make_dialogues(20)
    for dialogue in dialogues[with_emotions:]:
        dialogue["emotions"] = None
    for dialogue in dialogues[:with_emotions]:
        dialogue["emotions"] = ["joy"] * len(dialogue["utterances"])
    kept, held_out = split_up(dialogues)
    assert len(kept) + len(held_out) == 20
    assert any(any(dialogue["emotions"]) for dialogue in kept)
    assert any(any(dialogue["emotions"]) for dialogue in held_out) == (with_emotions > 1)


def test_the_model_s_kind_follows_the_one_it_starts_from(checkpoints):
    assert Recipe.from_settings({"dataset": "meld", "start_from": str(checkpoints["ceicg"])}).run.model == "ceicg"


def test_each_thread_is_validated_on_in_exactly_one_fold(load, tmp_path):
    dialogues = make_dialogues(18)
    for index, dialogue in enumerate(dialogues):
        dialogue["utterances"][0] = f"thread {index // 2}"
    file = str(write_dialogues(tmp_path / "threads.jsonl", dialogues))
    held_out = []
    for seed in (1, 2, 3):
        data = load(dataset=file, folds=3, seed=seed)
        train, validation = records(data.train[0]), records(data.validation[0])
        assert sorted(train + validation, key=str) == sorted(dialogues, key=str)
        assert not {record["utterances"][0] for record in train} & {record["utterances"][0] for record in validation}
        held_out += validation
    assert sorted(held_out, key=str) == sorted(dialogues, key=str)


def test_extra_data_does_not_bring_a_held_out_fold_back(load, labelled_file):
    data = load(folds=3, extra_train=str(labelled_file))
    assert sorted(records(data.train[1]), key=str) == sorted(records(data.train[0]), key=str)


@pytest.mark.parametrize("folds", [0, 1, 500])
def test_an_impossible_number_of_folds_is_refused(load, folds):
    with pytest.raises(InputError, match="folds must be from 2 to"):
        load(folds=folds)


def test_an_entry_fills_gaps_repeats_and_states_its_terms(load, tmp_path):
    dialogue = {"id": "a", "utterances": ["so", "be"], "acts": ["inform", None]}
    entry = {"data": str(write_dialogues(tmp_path / "extra.jsonl", [dialogue])), "credit": "Ana", "licence": "mit"}
    data = load(extra_train=[entry | {"assume": {"act": "question", "emotion": "joy|neutral"}, "copies": 2}])
    filled = dialogue | {"speakers": ["A", "B"], "acts": ["inform", "question"], "emotions": ["joy|neutral"] * 2}
    assert records(data.train[1]) == [filled] * 2
    assert data.provenance[1] == {"credit": "Ana", "licence": "mit"}


def test_stored_labels_choose_and_label_conversations_before_any_is_held_out(load, tmp_path):
    dialogues = [{"id": f"0{number}", "utterances": ["so", "be"], "acts": ["inform"] * 2} for number in range(9)]
    rows = "".join(f"0{number},1,{'n/a' if number else 'question'},{number % 2}\n" for number in range(8))
    (tmp_path / "labels.csv").write_text(f"dialogue_id,turn,act,emotion\n{rows}")
    entry = {"data": str(write_dialogues(tmp_path / "raw.jsonl", dialogues)), "labels": str(tmp_path / "labels.csv")}
    data = load(dataset=entry)
    found = sorted(records(data.train[0]) + records(data.validation[0]), key=str)
    assert [dialogue["emotions"] for dialogue in found] == [[None, str(number % 2)] for number in range(8)]
    assert [dialogue["acts"][1] for dialogue in found] == ["question"] + ["inform"] * 7


def test_trimming_keeps_the_stretch_that_stored_labels_name(load, tmp_path):
    dialogues = [{"id": name, "utterances": [f"{name}{turn}" for turn in range(6)]} for name in "abc"]
    (tmp_path / "labels.csv").write_text("dialogue_id,turn,act\nc,5,inform\na,3,question\na,1,inform\n")
    entry = {"data": str(write_dialogues(tmp_path / "raw.jsonl", dialogues)), "labels": str(tmp_path / "labels.csv")}
    found = records(load(extra_train=[entry | {"trim": True}]).train[1])
    assert [dialogue["utterances"] for dialogue in found] == [["a1", "a2", "a3"], ["c5"]]
    assert [dialogue["acts"] for dialogue in found] == [["inform", None, "question"], ["inform"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dialogue_id,turn,act\n", "names no turn"),
        ("dialogue_id,act\nchat-0,a", "has no column 'turn'"),
        ("dialogue_id,turn,act\nchat-0,99,a", "no turn 99 in a dialogue 'chat-0'"),
        ("dialogue_id,turn,act\nchat-0,first,a", "first"),
    ],
)
def test_bad_stored_labels_are_named(load, labelled_file, tmp_path, text, message):
    (tmp_path / "labels.csv").write_text(text)
    with pytest.raises(InputError, match=f"labels.csv: .*{message}"):
        load(dataset={"data": str(labelled_file), "labels": str(tmp_path / "labels.csv")})


def test_a_sample_caps_each_label_skips_repeats_and_ignores_other_entries(load, labelled_file, tmp_path):
    texts = {"inform": [f"it is {number}" for number in range(30)], "question": ["how", "HOW"], "request": ["be", "do"]}
    dialogues = [{"utterances": [text], "acts": [act]} for act, own in texts.items() for text in own]
    entry = {"data": str(write_dialogues(tmp_path / "extra.jsonl", dialogues))}
    capped = load(extra_train=[entry | {"per_label": 3}]).train[1]
    assert Counter(dialogue["acts"][0] for dialogue in records(capped)) == {"inform": 3, "question": 1, "request": 2}
    later = load(extra_train=[{"data": str(labelled_file), "turns": 10}, entry | {"per_label": 3}]).train
    assert later[2] == capped
    assert 10 <= len(later[1].table) < 16


def test_an_entry_may_name_its_validation_data_which_is_never_varied(load, labelled_file, tmp_path):
    own = write_dialogues(tmp_path / "own.jsonl", make_dialogues(3, seed=1))
    varied = {"excerpt_turns": 1, "pasted_share": 1, "paste_from": str(own)}
    data = load(dataset={"data": str(labelled_file), "validation": str(own)}, **varied)
    assert records(data.validation[0]) == make_dialogues(3, seed=1)
    assert len(records(data.train[0])) == sum(len(dialogue["utterances"]) for dialogue in make_dialogues(20))
    assert all("\n" in dialogue["utterances"][0] for dialogue in records(data.train[0]))


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"data": "meld", "copies": 0}, "copies must be at least 1"),
        ({"data": "meld", "weight": 2}, "weight"),
        ({"data": "meld", "assume": {"act": ["a", "b"]}}, "assume"),
        ({"data": "meld", "validation": "x.csv"}, "only an entry of `dataset`"),
        ("maia/train", "for evaluation only"),
    ],
)
def test_a_bad_entry_is_named(load, entry, message):
    with pytest.raises(InputError, match=message):
        load(extra_train=[entry])

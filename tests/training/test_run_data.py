import pytest
import torch
from transformers import pipeline

from hf_dialog_models import InputError
from hf_dialog_models.training.recipe import Recipe
from hf_dialog_models.training.run_data import RunData
from hf_dialog_models.training.sources import hold_out
from tests.tiny import make_dialogues, tiny_model, write_dialogues


@pytest.fixture
def load(settings):
    return lambda **changes: RunData(Recipe.from_settings(settings | changes), torch.device("cpu"))


def test_extra_data_is_trained_on_and_credited_but_never_validated_on(load, tmp_path):
    extra = make_dialogues(3, seed=1)
    data = load(extra_train=[str(write_dialogues(tmp_path / "extra.jsonl", extra))])
    assert data.train[1].records == extra
    assert data.validation == load().validation
    assert [source["credit"] for source in data.provenance] == ["chats.jsonl", "extra.jsonl"]


def test_a_teacher_fills_only_the_gaps_and_passes_on_its_licence(load, tmp_path):
    source = {"credit": "Some corpus", "licence": "gpl-3.0"}
    model, processor = tiny_model("mirer", provenance={"data": [source]})
    model.save_checkpoint(teacher := str(tmp_path / "teacher"), processor)
    dialogues = make_dialogues(3, seed=1)
    file = str(write_dialogues(tmp_path / "extra.jsonl", [dialogue | {"acts": None} for dialogue in dialogues]))
    data = load(extra_train=[file], unlabelled=[file], teacher=teacher)

    answers = pipeline("dialogue-classification", model=teacher, device="cpu")(dialogues)
    for dialogue, turns, partly, wholly in zip(dialogues, answers, *(s.records for s in data.train[1:]), strict=True):
        assert partly == dialogue | {"acts": [turn["act"] for turn in turns]}
        assert wholly == partly | {"emotions": [turn["emotion"] for turn in turns]}
    assert source in data.provenance


def test_a_forecaster_cannot_teach(load, checkpoints):
    with pytest.raises(InputError, match="must be a MIRER model"):
        load(teacher=str(checkpoints["ceicg"]))


def test_file_options_apply_to_extra_data(load, tmp_path):
    (extra := tmp_path / "extra.csv").write_text("ticket,text,mood\n1,hi,calm\n1,no,cross\n2,so,calm\n")
    data = load(dataset=str(extra), extra_train=str(extra), emotion_column="mood")
    assert data.train[1].records[0]["emotions"] == ["calm", "cross"]


@pytest.mark.parametrize("with_emotions", [1, 2, 5])
def test_a_task_labelled_in_few_conversations_is_still_learnt(with_emotions):
    dialogues = make_dialogues(20)
    for dialogue in dialogues[with_emotions:]:
        dialogue["emotions"] = [None] * len(dialogue["utterances"])
    kept, held_out = hold_out(dialogues, "chats")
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
        train, validation = data.train[0].records, data.validation[0].records
        assert sorted(train + validation, key=str) == sorted(dialogues, key=str)
        assert not {record["utterances"][0] for record in train} & {record["utterances"][0] for record in validation}
        held_out += validation
    assert sorted(held_out, key=str) == sorted(dialogues, key=str)


def test_extra_data_does_not_bring_a_held_out_fold_back(load, labelled_file):
    data = load(folds=3, extra_train=str(labelled_file))
    assert sorted(data.train[1].records, key=str) == sorted(data.train[0].records, key=str)


@pytest.mark.parametrize("folds", [0, 1, 500])
def test_an_impossible_number_of_folds_is_refused(load, folds):
    with pytest.raises(InputError, match="folds must be from 2 to"):
        load(folds=folds)

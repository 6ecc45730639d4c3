import json
import warnings

import pytest
import torch
from datasets import Dataset
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoModel, AutoProcessor, pipeline

from hf_dialog_models import InputError
from hf_dialog_models.inference.pipelines import DialogueClassificationPipeline
from tests.tiny import ACTS, EMOTIONS, WINDOW, make_dialogues, tiny_model

TASKS = {"mirer": "dialogue-classification", "ceicg": "emotion-inference"}
TEXTS = ["is it awful", "it is quite lovely", "please be ordinary"]


@pytest.fixture(scope="module")
def pipelines(checkpoints):
    return {kind: pipeline(task, model=str(checkpoints[kind]), device="cpu") for kind, task in TASKS.items()}


@pytest.fixture(params=TASKS)
def read(request, pipelines):
    return pipelines[request.param]


def as_turns(dialogue):
    return [
        {"speaker": who, "text": text} for who, text in zip(dialogue["speakers"], dialogue["utterances"], strict=True)
    ]


def close_to(turns):
    return [pytest.approx(turn, abs=1e-5) for turn in turns]


def test_each_turn_has_the_documented_keys(pipelines):
    assert list(pipelines["mirer"](TEXTS)[0]) == ["speaker", "text", "act", "act_score", "emotion", "emotion_score"]
    assert list(pipelines["ceicg"](TEXTS)[0]) == ["speaker", "text", "next_emotion", "next_emotion_score"]


@pytest.mark.parametrize("kind", TASKS)
def test_scores_are_the_softmax_of_a_plain_forward_pass(kind, pipelines, checkpoints):
    model, processor = AutoModel.from_pretrained(checkpoints[kind]), AutoProcessor.from_pretrained(checkpoints[kind])
    outputs = model(**processor({"utterances": TEXTS}, return_tensors="pt"))
    turns = pipelines[kind](TEXTS)
    for task, labels in model.config.tasks.items():
        scores, ids = outputs[f"{task}_logits"][0].softmax(-1).max(-1)
        assert [turn[task] for turn in turns] == [labels[index] for index in ids]
        assert [turn[f"{task}_score"] for turn in turns] == pytest.approx(scores.tolist(), abs=1e-5)


def test_every_shape_of_one_dialogue_gives_the_same_turns(read):
    expected = read(TEXTS)
    assert [(turn["speaker"], turn["text"]) for turn in expected] == list(zip("ABA", TEXTS, strict=True))
    said = list(zip("ABA", TEXTS, strict=True))
    for dialogue in (
        tuple(TEXTS),
        [{"text": text} for text in TEXTS],
        [{"speaker": who, "text": text} for who, text in said],
        [{"role": who, "content": text} for who, text in said],
        [{"role": who, "content": [{"type": "text", "text": text}]} for who, text in said],
        {"utterances": TEXTS},
    ):
        assert read(dialogue) == expected


def test_system_and_tool_messages_are_not_turns(read):
    chat = [{"role": role, "content": "it is so"} for role in ("system", "user", "tool", "assistant")]
    assert [turn["speaker"] for turn in read(chat)] == ["user", "assistant"]


@pytest.mark.parametrize(
    "collect",
    [
        lambda dialogues: [as_turns(dialogue) for dialogue in dialogues],
        lambda dialogues: (as_turns(dialogue) for dialogue in dialogues),
        list,
        Dataset.from_list,
        lambda dialogues: Dataset.from_list(dialogues).to_iterable_dataset(),
        lambda dialogues: Dataset.from_list([{"turns": as_turns(dialogue)} for dialogue in dialogues])["turns"],
    ],
    ids=["list", "generator", "records", "dataset", "stream", "column"],
)
def test_many_dialogues_give_each_ones_own_result_in_order(read, collect, monkeypatch):
    monkeypatch.setattr("hf_dialog_models.inference.pipelines.TURNS_AT_ONCE", 12)
    dialogues = make_dialogues(7)
    assert list(read(collect(dialogues), batch_size=3)) == [close_to(read(as_turns(one))) for one in dialogues]


def test_a_generator_is_read_as_results_are_asked_for(read, monkeypatch):
    monkeypatch.setattr("hf_dialog_models.inference.pipelines.TURNS_AT_ONCE", 6)
    dialogues = iter([TEXTS] * 10)
    assert len(next(read(dialogues))) == 3
    assert len(list(dialogues)) == 7


def test_top_k_adds_the_best_labels_scores(pipelines):
    plain, best_two, everything = (pipelines["mirer"](TEXTS, top_k=k)[1] for k in (1, 2, None))
    assert everything.items() > plain.items()
    for task, labels in (("act", ACTS), ("emotion", EMOTIONS)):
        scores = everything[f"{task}_scores"]
        assert sorted(scores) == labels
        assert sum(scores.values()) == pytest.approx(1)
        assert list(best_two[f"{task}_scores"]) == sorted(scores, key=scores.get, reverse=True)[:2]


def test_top_k_can_be_the_pipelines_default(checkpoints):
    forecast = pipeline(TASKS["ceicg"], model=str(checkpoints["ceicg"]), top_k=None)
    assert "next_emotion_scores" in forecast(TEXTS)[0]
    assert "next_emotion_scores" not in forecast(TEXTS, top_k=1)[0]


def test_a_blank_turn_keeps_its_place_with_no_labels(read):
    before, blank, after = read(["is it so", " ", "it is"])
    assert blank == {"speaker": "B", "text": " "} | dict.fromkeys(read.output_keys)
    assert None not in (*before.values(), *after.values())


def test_a_turn_longer_than_the_window_is_reported(read):
    with warnings.catch_warnings(action="error"):
        assert "truncated" not in read(["so " * (WINDOW - 2)])[0]
    with pytest.warns(UserWarning, match=rf"dialogue 0, turn 1 \({WINDOW} tokens\)"):
        turns = read(["it is", "so " * (WINDOW - 1)])
    assert [turn.get("truncated") for turn in turns] == [None, True]


@settings(derandomize=True, max_examples=20, deadline=None)
@given(texts=st.lists(st.text(max_size=8), min_size=1, max_size=4))
@pytest.mark.filterwarnings("ignore:Only the start")
def test_any_text_comes_back_as_typed_in_valid_json(pipelines, texts):
    turns = pipelines["mirer"](texts)
    assert [turn["text"] for turn in json.loads(json.dumps(turns, allow_nan=False))] == texts


def test_the_addressee_is_the_last_other_speaker_unless_named(pipelines):
    turns = as_turns({"speakers": ["Ana", "Bo", "Cy"], "utterances": TEXTS})

    def last_forecast(**addressee):
        return pipelines["ceicg"]([*turns[:2], turns[2] | addressee], top_k=None)[2]["next_emotion_scores"]

    assert last_forecast() == last_forecast(addressee="Bo") != last_forecast(addressee="Ana")


def test_later_turns_do_not_change_a_forecast(pipelines):
    turns = as_turns({"speakers": ["Ana", "Bo", "Cy"], "utterances": TEXTS})
    turns[1]["addressee"] = "Cy"
    assert pipelines["ceicg"](turns)[:2] == close_to(pipelines["ceicg"](turns[:2]))


def test_a_task_without_labels_is_not_predicted():
    model, processor = tiny_model("mirer", act_labels=None)
    turn = DialogueClassificationPipeline(model, processor=processor)(TEXTS)[0]
    assert list(turn) == ["speaker", "text", "emotion", "emotion_score"]


def test_a_model_loaded_in_half_precision_runs(checkpoints, pipelines):
    for kind, task in TASKS.items():
        turn = pipeline(task, model=str(checkpoints[kind]), dtype=torch.bfloat16)(TEXTS)[0]
        key = pipelines[kind].output_keys[1]
        assert turn[key] == pytest.approx(pipelines[kind](TEXTS)[0][key], abs=0.02)


def test_a_saved_pipeline_keeps_its_processors_settings(read, tmp_path):
    read.save_pretrained(tmp_path)
    again = pipeline(read.task, model=str(tmp_path), device="cpu")
    assert again(TEXTS) == read(TEXTS)
    assert (again.processor.emotion_labels, again.processor.forecast) == (EMOTIONS, read.processor.forecast)
    assert "custom_pipelines" not in json.loads((tmp_path / "config.json").read_bytes())


@pytest.mark.parametrize(
    ("inputs", "options", "message"),
    [
        ([], {}, "dialogue 0: the dialogue has no turns"),
        ([TEXTS, []], {}, "dialogue 1: the dialogue has no turns"),
        ("it is", {}, "not a str"),
        ([TEXTS, "it is"], {}, "dialogue 1: expected a list of turns"),
        (["it is", None], {}, "dialogue 0, turn 1: expected a string"),
        ([{"speaker": "Ana", "message": "it is"}], {}, "dialogue 0, turn 0: expected a string"),
        ([{"speaker": "Ana", "text": "is it"}, {"text": "it is"}], {}, "dialogue 0, turn 1: no speaker"),
        ({"id": "x", "utterances": TEXTS, "speakers": ["Ana"]}, {}, "dialogue x: 3 utterances but 1 speakers"),
        (TEXTS, {"top_k": 0}, "top_k must be"),
        (TEXTS, {"topk": 2}, "unknown pipeline argument 'topk'"),
    ],
)
def test_bad_input_names_the_cause_and_the_place(pipelines, inputs, options, message):
    with pytest.raises(InputError, match=message):
        pipelines["mirer"](inputs, **options)


def test_the_wrong_kind_of_model_is_refused(checkpoints):
    with pytest.raises(InputError, match="it is for 'emotion-inference'"):
        pipeline(TASKS["mirer"], model=str(checkpoints["ceicg"]))


@pytest.mark.parametrize("option", [{"return_knowledge": True}, {"atomic": "atomic.tsv"}])
def test_knowledge_options_need_a_model_with_knowledge(checkpoints, option):
    with pytest.raises(InputError, match="uses no knowledge"):
        pipeline(TASKS["ceicg"], model=str(checkpoints["ceicg"]), **option)


def test_a_data_frame_is_not_read_as_its_column_names(read):
    with pytest.raises(InputError, match="got a DataFrame"):
        read(Dataset.from_dict({"speaker": ["Ana"], "text": ["hello"]}).to_pandas())


def test_a_role_beside_a_text_is_the_speaker(read):
    assert [turn["speaker"] for turn in read([{"role": "user", "text": "hello"}] * 2)] == ["user", "user"]

import json
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from datasets import Dataset
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoModel, AutoProcessor, pipeline
from transformers.pipelines.pt_utils import KeyDataset

from hf_dialog_models import DialogueProcessor, InputError
from hf_dialog_models.inference.pipelines import DialogueClassificationPipeline
from tests.tiny import ACTS, EMOTIONS, WINDOW, make_dialogues, tiny_model, tiny_tokenizer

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


def as_messages(dialogue):
    return [{"role": turn["speaker"], "content": turn["text"]} for turn in as_turns(dialogue)]


def close_to(turns):
    return [pytest.approx(turn, abs=1e-5) for turn in turns]


def test_each_turn_has_the_documented_keys(pipelines):
    assert " ".join(pipelines["mirer"](TEXTS)[0]) == "speaker text act act_score emotion emotion_score negativity"
    keys = "speaker text next_emotion next_emotion_score next_negativity addressee"
    assert " ".join(pipelines["ceicg"](TEXTS)[0]) == keys


@pytest.mark.parametrize("kind", TASKS)
def test_scores_are_the_softmax_of_a_plain_forward_pass(kind, pipelines, checkpoints):
    model, processor = AutoModel.from_pretrained(checkpoints[kind]), AutoProcessor.from_pretrained(checkpoints[kind])
    outputs = model(**processor({"utterances": TEXTS}, return_tensors="pt"))
    turns = pipelines[kind](TEXTS)
    for task, labels in model.config.predicted.items():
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
        lambda dialogues: Dataset.from_list([{"messages": as_messages(dialogue)} for dialogue in dialogues]),
        lambda dialogues: KeyDataset(Dataset.from_list([{"chat": as_turns(one)} for one in dialogues]), "chat"),
        lambda dialogues: Dataset.from_list(
            [{"ticket_id": one["id"]} | row for one in dialogues for row in as_turns(one)]
        ),
    ],
    ids=["list", "generator", "records", "dataset", "stream", "column", "messages", "key", "a row a turn"],
)
def test_many_dialogues_give_each_ones_own_result_in_order(read, collect, monkeypatch):
    monkeypatch.setattr("hf_dialog_models.inference.pipelines.TURNS_AT_ONCE", 12)
    dialogues = make_dialogues(7)
    assert list(read(collect(dialogues))) == [close_to(read(as_turns(one))) for one in dialogues]


def test_a_generator_is_read_as_results_are_asked_for(read, monkeypatch):
    monkeypatch.setattr("hf_dialog_models.inference.pipelines.TURNS_AT_ONCE", 6)
    dialogues = iter([TEXTS] * 10)
    assert len(next(read(dialogues))) == 3
    assert len(list(dialogues)) == 8


@pytest.mark.parametrize("size", [1, 3, 100])
def test_batch_size_is_how_many_dialogues_are_read_at_a_time(read, size):
    dialogues = make_dialogues(7)
    waiting = iter(dialogues)
    results = read(waiting, batch_size=size)
    first = next(results)
    assert waiting.__length_hint__() == max(0, 7 - size)
    assert [first, *results] == list(map(close_to, read(dialogues)))


@pytest.mark.parametrize("folders", ["checkpoints", "exports"])
@pytest.mark.parametrize("column", [None, "messages"])
def test_it_runs_inside_a_batched_map(folders, column, request, caplog):
    read = pipeline(TASKS["mirer"], model=str(request.getfixturevalue(folders)["mirer"]))
    dialogues = make_dialogues(5)
    dataset = Dataset.from_list([{"messages": as_messages(dialogue)} for dialogue in dialogues])
    mapped = dataset.map(lambda batch: {"turns": read(batch[column] if column else batch)}, batched=True, batch_size=2)
    assert list(mapped["turns"]) == list(map(close_to, read(dialogues, truncation=None if column else True)))
    assert "couldn't be hashed" not in caplog.text


@pytest.mark.filterwarnings("ignore:Only the start")
def test_a_map_may_meet_its_first_long_turn_in_a_later_batch(read):
    dataset = Dataset.from_dict({"utterances": [TEXTS, ["so", "so " * WINDOW]]})
    for label in (read, lambda batch: read(batch["utterances"], truncation=True)):
        mapped = dataset.map(lambda batch, label=label: {"turns": label(batch)}, batched=True, batch_size=1)
        assert [[turn["truncated"] for turn in turns] for turns in mapped["turns"]] == [[False] * 3, [False, True]]


@pytest.mark.parametrize("kind", TASKS)
def test_without_a_model_it_takes_the_starter(kind, checkpoints, pipelines, monkeypatch):
    monkeypatch.setattr("hf_dialog_models.registration.starter", lambda name: str(checkpoints[name]))
    assert pipeline(TASKS[kind], device="cpu")(TEXTS) == pipelines[kind](TEXTS)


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
    assert list(blank) == list(before)
    assert {key for key in blank if blank[key] is not None} - {"addressee"} == {"speaker", "text"}
    assert None not in (*before.values(), *after.values())


def test_a_turn_longer_than_the_window_is_reported(read):
    with warnings.catch_warnings(action="error"):
        assert "truncated" not in read(["so " * (WINDOW - 2)])[0]
    with pytest.warns(UserWarning, match=rf"dialogue 0, turn 1 \({WINDOW} tokens\)"):
        turns = read(["it is", "so " * (WINDOW - 1)])
    assert [turn.get("truncated") for turn in turns] == [None, True]


@pytest.mark.filterwarnings("error")
def test_max_length_and_truncation(checkpoints, pipelines):
    read, long = pipelines["mirer"], ["it is so very awful"]
    expected = close_to([read(["it is so"])[0] | {"text": long[0], "truncated": True}])
    assert read(long, max_length=5, truncation=True, padding=True) == expected
    assert "truncated" not in read(long, truncation=False)[0]
    short = pipeline(TASKS["mirer"], model=str(checkpoints["mirer"]), max_length=5, batch_size=2)
    assert (short(long), short(long, max_length=9)) == (expected, close_to(read(long, truncation=True)))
    assert read(["so " * WINDOW], max_length=10_000)[0]["truncated"]
    with pytest.raises(InputError, match=f"dialogue 0, turn 1: longer than {WINDOW} tokens"):
        read(["so", "so " * WINDOW], truncation=False)


@pytest.mark.parametrize("text", ["\u200d".join("😀" * 49_000), "a" + "\u0315" * 49_000 + "\u0316" * 49_000], ids=len)
def test_endless_emoji_and_accents_cost_few_tokens_even_when_read_whole(text, encoded):
    model, _ = tiny_model("mirer", token_window=WINDOW)
    processor = DialogueProcessor(tiny_tokenizer(), model.config.tasks, max_length=None)
    (turn,) = DialogueClassificationPipeline(model, processor=processor)([f"{text} awful"])
    assert (turn["text"], turn["act"] in ACTS) == (f"{text} awful", True)
    assert len(encoded[0]) < 2000
    assert processor.tokenizer.decode(encoded[0]).endswith("awful [SEP]")


def test_threads_share_a_pipeline(pipelines):
    read, calls = pipelines["mirer"], [(make_dialogues(30, seed), 3 + seed % 5) for seed in range(40)]

    def call(arguments):
        return read(arguments[0], max_length=arguments[1])

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(call, calls)) == list(map(call, calls))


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
    assert [turn["addressee"] for turn in pipelines["ceicg"](turns)] == ["Bo", "Ana", "Bo"]
    assert pipelines["ceicg"](turns[:1])[0]["addressee"] is None


def test_later_turns_do_not_change_a_forecast(pipelines):
    turns = as_turns({"speakers": ["Ana", "Bo", "Cy"], "utterances": TEXTS})
    turns[1]["addressee"] = "Cy"
    assert pipelines["ceicg"](turns)[:2] == close_to(pipelines["ceicg"](turns[:2]))


def test_a_task_without_labels_is_not_predicted():
    model, processor = tiny_model("mirer", act_labels=None)
    turn = DialogueClassificationPipeline(model, processor=processor)(TEXTS)[0]
    assert list(turn) == ["speaker", "text", "emotion", "emotion_score", "negativity"]


@pytest.mark.parametrize("kind", TASKS)
def test_half_precision_answers_as_its_own_forward_pass(kind, checkpoints, pipelines):
    half = pipeline(TASKS[kind], model=str(checkpoints[kind]), dtype=torch.bfloat16, device="cpu")
    task, texts = next(iter(half.model.config.predicted)), ["is it awful", "it is lovely", "please be ordinary"]
    logits = half.model(**half.processor({"utterances": texts}, return_tensors="pt"))[f"{task}_logits"]
    found, full = ([turn[f"{task}_score"] for turn in read(texts)] for read in (half, pipelines[kind]))
    assert found == pytest.approx(logits[0].float().softmax(-1).amax(-1).tolist(), abs=1e-6)
    assert found != pytest.approx(full, abs=1e-6)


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
        ([{"speaker": "Ana", "age": 3}], {}, "dialogue 0, turn 0: .*text"),
        ([{"speaker": "Ana", "text": "is it"}, {"text": "it is"}], {}, "dialogue 0, turn 1: no speaker"),
        ({"id": "x", "utterances": TEXTS, "speakers": ["Ana"]}, {}, "dialogue x: 3 turns but 1 speakers"),
        (["it is", "so \ud83d"], {}, "dialogue 0, turn 1: .*surrogate"),
        ([{"speaker": "\ud83d", "text": "so"}], {}, "dialogue 0.*surrogate"),
        (TEXTS, {"max_length": 2}, "leaves no room"),
        (TEXTS, {"batch_size": -1}, "batch_size must be"),
        (TEXTS, {"truncation": "end"}, "truncation must be"),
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
        list(read(Dataset.from_dict({"speaker": ["Ana"], "text": ["hello"]}).to_pandas()))


def test_a_role_beside_a_text_is_the_speaker(read):
    assert [turn["speaker"] for turn in read([{"role": "user", "text": "hello"}] * 2)] == ["user", "user"]

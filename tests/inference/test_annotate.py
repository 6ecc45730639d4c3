import json
import os
import re
import shutil

import pandas as pd
import pytest
from datasets import Dataset
from transformers import pipeline

import hf_dialog_models
from hf_dialog_models import DialogueProcessor, InputError, LiveConversation, annotate, summarize
from hf_dialog_models.inference import loading
from hf_dialog_models.inference.onnx.export import export
from tests.tiny import WINDOW, make_dialogues, tiny_model, tiny_tokenizer

DIALOGUES = make_dialogues(6)


@pytest.fixture
def frame():
    """Interleaved conversations, under an index that repeats."""
    rows = [
        {"ticket_id": dialogue["id"], "speaker": speaker, "body": text, "place": place}
        for dialogue in DIALOGUES
        for place, (speaker, text) in enumerate(zip(dialogue["speakers"], dialogue["utterances"], strict=True))
    ]
    return pd.DataFrame(rows, index=[f"row {row % 7}" for row in range(len(rows))]).sort_values("place", kind="stable")


def test_a_frame_keeps_its_order_and_index_and_gets_the_pipelines_answers(frame, checkpoints, monkeypatch):
    monkeypatch.setattr("hf_dialog_models.inference.annotate.TURNS_AT_ONCE", 7)
    before = frame.copy()
    turns = annotate(frame, checkpoints["mirer"], checkpoints["ceicg"], text_column="body")
    pd.testing.assert_frame_equal(frame, before)
    assert (list(turns.index), list(turns["text"])) == (list(frame.index), list(frame["body"]))
    for task, kind in (("dialogue-classification", "mirer"), ("emotion-inference", "ceicg")):
        answers = pipeline(task, model=str(checkpoints[kind]))(DIALOGUES)
        for turn in turns.to_dict("records"):
            expected = answers[int(turn["dialogue_id"].removeprefix("chat-"))][turn["place"]]
            assert {key: turn[key] for key in expected} == pytest.approx(expected, abs=1e-5)
    assert len(summarize(turns)) == len(DIALOGUES)


def test_a_path_a_dataset_and_a_frame_give_the_same(frame, checkpoints, tmp_path):
    frame = frame.reset_index(drop=True)
    frame.to_parquet(tmp_path / "chats.parquet")
    expected = annotate(frame, checkpoints["mirer"])
    for source in (tmp_path / "chats.parquet", str(tmp_path / "chats.parquet"), Dataset.from_pandas(frame)):
        pd.testing.assert_frame_equal(annotate(source, checkpoints["mirer"]), expected, check_index_type=False)


def test_rows_that_are_no_turns_take_their_index_with_them(checkpoints):
    frame = pd.DataFrame({"role": ["system", "user", "assistant"], "content": ["be", "so", "it is"]}, index=[7, 8, 9])
    assert annotate(frame, checkpoints["mirer"])["text"].to_dict() == {8: "so", 9: "it is"}


def test_a_model_is_loaded_once_unless_its_folder_changes(frame, checkpoints, tmp_path, monkeypatch):
    folder, loads, load = shutil.copytree(checkpoints["mirer"], tmp_path / "model"), [], loading.load_model
    monkeypatch.setattr(loading, "load_model", lambda name, _: loads.append(name) or load(name))
    annotate(frame, folder), annotate(frame, str(folder))
    assert len(loads) == 1
    os.utime(folder / "model.safetensors", (0, 0))
    annotate(frame, folder)
    assert len(loads) == 2


def test_the_default_models_are_the_starters(frame, checkpoints, monkeypatch, request):
    load = loading.load_model
    monkeypatch.setattr(loading, "load_model", lambda name, _: load(str(checkpoints[name])))
    monkeypatch.setattr("hf_dialog_models.inference.annotate._version", lambda name: request.node.name)
    assert {"act", "negativity", "next_negativity", "addressee"} <= set(annotate(frame, forecast=True))
    assert "next_emotion" not in annotate(frame)


def test_a_misspelt_option_is_named(frame):
    with pytest.raises(InputError, match="no option 'text_colum'"):
        annotate(frame, text_colum="body")


def test_any_tasks_and_a_whole_long_turn_reach_every_output(tmp_path):
    tasks = {"is urgent?": ["no", "yes"], "type": ["a.b", "", "0"], "Größe/v1.2": ["só"], "items": ["calm", "upset"]}
    unnamed = {"act_labels": None, "emotion_labels": None}
    texts = ["it is", "so " * 3 * WINDOW + "awful"]
    for kind, task, prefix in (("mirer", "dialogue-classification", ""), ("ceicg", "emotion-inference", "next_")):
        model, _ = tiny_model(kind, tasks=tasks, token_window=8, **unnamed)
        processor = DialogueProcessor(tiny_tokenizer(), tasks, forecast=bool(prefix), max_length=None)
        model.save_checkpoint(tmp_path / kind, processor)
        export(model, processor, tmp_path / f"{kind}-onnx")
        outputs = model(**processor({"utterances": texts}, return_tensors="pt"))
        expected = {}
        for name, labels in model.config.predicted.items():
            score, best = outputs[f"{name}_logits"][0, -1].softmax(-1).max(-1)
            expected |= {name: labels[best], f"{name}_score": score.item()}
        for folder in (tmp_path / kind, tmp_path / f"{kind}-onnx"):
            read = pipeline(task, model=str(folder), top_k=None)
            chat, rows = LiveConversation(read), annotate(pd.DataFrame({"text": texts}), folder)
            for turn in (read(texts)[-1], [*map(chat.add, texts)][-1], json.loads(rows.iloc[-1].to_json())):
                assert {key: turn[key] for key in expected} == pytest.approx(expected, abs=1e-5)
                assert not turn.get("truncated")
                assert 0 < turn[f"{prefix}negativity"] < 1


def test_the_package_has_a_version():
    assert re.fullmatch(r"\d+\.\d+\.\d+", hf_dialog_models.__version__)

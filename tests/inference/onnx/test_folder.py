"""The exported folder: how it is written, and who can load it."""

import json
import shutil
import sys
from pathlib import Path

import pytest
import torch
from transformers import AutoModel, AutoProcessor, pipeline

import hf_dialog_models
from hf_dialog_models import InputError
from hf_dialog_models.hub.loading import load_model
from hf_dialog_models.inference.onnx.export import export
from tests.tiny import WINDOW, tiny_model

TASKS = {"mirer": "dialogue-classification", "ceicg": "emotion-inference"}
TEXTS = ["is it awful", "it is" + " very" * (WINDOW - 5) + " lovely", "", "please be ordinary"]


@pytest.mark.parametrize("kind", TASKS)
def test_pipelines_answer_as_before(kind, checkpoints, exports, tmp_path):
    pipeline(TASKS[kind], model=str(exports[kind])).save_pretrained(tmp_path)
    expected = [pytest.approx(turn, abs=1e-3) for turn in pipeline(TASKS[kind], model=str(checkpoints[kind]))(TEXTS)]
    for folder in (exports[kind], tmp_path):
        assert pipeline(TASKS[kind], model=str(folder))(TEXTS) == expected


def test_auto_classes_load_it(checkpoints, exports):
    batch = AutoProcessor.from_pretrained(exports["mirer"])({"utterances": TEXTS}, return_tensors="pt")
    expected = AutoModel.from_pretrained(checkpoints["mirer"])(**batch).act_logits
    torch.testing.assert_close(AutoModel.from_pretrained(exports["mirer"])(**batch)["act_logits"], expected)
    remote_classes = json.loads((exports["mirer"] / "config.json").read_text())["auto_map"].values()
    assert {name.partition(".")[2] for name in remote_classes} <= set(hf_dialog_models.__all__)


@pytest.mark.parametrize("int8", [False, True])
def test_it_holds_no_paths_and_leaves_nothing_else(int8, checkpoints, tmp_path):
    export(*load_model(str(checkpoints["mirer"])), tmp_path / "out", int8=int8)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert {path.name for path in tmp_path.glob("out/*.onnx*")} == {"encoder.onnx", "head.onnx"}
    for place in (tmp_path.parent, Path(hf_dialog_models.__file__).parent, sys.prefix):
        assert not [path for path in tmp_path.glob("out/*") if str(place).encode() in path.read_bytes()]


def test_an_encoder_that_traces_wrongly_is_refused(tmp_path):
    model, processor = tiny_model("mirer")
    encode = model.turn_encoder.encode_group
    model.turn_encoder.encode_group = lambda input_ids, attention_mask: (
        encode(input_ids, attention_mask) + torch.arange(16) * int(attention_mask.sum() % 5)
    )
    with pytest.raises(InputError, match="bert encoder, cannot be exported: ONNX Runtime's answers differ"):
        export(model, processor, tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_models_that_are_not_ready_are_refused(exports, tmp_path):
    model, processor = tiny_model("mirer")
    with pytest.raises(InputError, match="eval mode"):
        export(model.train(), processor, tmp_path / "out")
    with pytest.raises(InputError, match="already exported"):
        export(*load_model(str(exports["mirer"])), tmp_path / "out")


def test_it_cannot_be_trained(exports):
    with pytest.raises(InputError, match="cannot be trained"):
        AutoModel.from_pretrained(exports["mirer"]).train()


def test_a_damaged_graph_is_named(exports, tmp_path):
    head = shutil.copytree(exports["mirer"], tmp_path / "copy") / "head.onnx"
    head.write_bytes(head.read_bytes()[:100])
    with pytest.raises(InputError, match=r"head\.onnx: ONNX Runtime cannot load it"):
        load_model(str(head.parent))


def test_a_missing_runtime_names_the_extra(exports, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(InputError, match=r"onnx extra"):
        load_model(str(exports["mirer"]))


def test_the_runtime_follows_torchs_thread_count(exports, monkeypatch):
    read = pipeline(TASKS["mirer"], model=str(exports["mirer"]))
    for threads in (2, 1):
        monkeypatch.setattr("torch.get_num_threads", lambda threads=threads: threads)
        read(TEXTS)
        assert read.model.head._runtime.get_session_options().intra_op_num_threads == threads

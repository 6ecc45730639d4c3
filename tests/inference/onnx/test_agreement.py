"""Exported models against torch, at shapes that were not traced."""

import pytest
import torch

from hf_dialog_models import CeicgConfig, DialogueProcessor
from hf_dialog_models.hub.loading import load_model
from hf_dialog_models.inference.onnx.export import export
from hf_dialog_models.modeling.predict import predict_logits
from tests.modeling.tiny import BOTH_PATHS, ENCODERS, ceicg, dialogue, mirer
from tests.tiny import tiny_tokenizer

CALIBRATION = {"act": {"shift": [0.5, 0.0, -1.0, 2.0], "temperature": 2.0}}
MODELS = {
    **{f"mirer, {name}": (mirer, {"encoder": name}) for name in ENCODERS},
    "mirer, narrow window": (mirer, {"window": 4, "hgt_kernel": "scatter", "calibration": CALIBRATION}),
    "mirer, token windows": (mirer, {"encoder": "bert", "token_window": 4}),
    "mirer, shortcut": (mirer, {"use_shortcut": True}),
    "mirer, one task": (mirer, {"act_labels": None, "use_speaker_graph": False}),
    "mirer, context": (mirer, {"linear_head": True, "context_turns": 3}),
    "mirer, linear head": (mirer, {"linear_head": True}),
    "ceicg": (ceicg, {}),
    "ceicg, addressee": (ceicg, {"window": 4, "use_addressee": True}),
    "ceicg, knowledge": (ceicg, {"encoder": "bert", "knowledge": BOTH_PATHS}),
    "ceicg, no graph": (ceicg, {"use_graph": False, "knowledge": {"query": {}}}),
}
SHAPES = [([1], 1), ([4], 1), ([6, 5], 2), ([7, 1, 4, 2, 7], 3), ([30], 12), ([530, 515], 2)]  # Lengths, speakers.


def exported(model, folder, **options):
    export(
        model, DialogueProcessor(tiny_tokenizer(), forecast=isinstance(model.config, CeicgConfig)), folder, **options
    )
    return load_model(str(folder))[0]


def rows_for(model, lengths, speakers):
    forecast, texts = isinstance(model.config, CeicgConfig), getattr(model.config, "knowledge_texts", 0)
    return [dialogue(turns, seed, speakers, forecast, texts) for seed, turns in enumerate(lengths)]


@pytest.mark.parametrize("name", MODELS)
def test_logits_equal_torchs(name, tmp_path):
    build, settings = MODELS[name]
    model = build(**settings)
    onnx_model = exported(model, tmp_path / "out")
    for lengths, speakers in SHAPES:
        rows = rows_for(model, lengths, speakers)
        found, expected = predict_logits(onnx_model, rows, 0), predict_logits(model, rows, 0)
        torch.testing.assert_close(found, expected, atol=1e-5, rtol=0)


@pytest.mark.parametrize("encoder", ENCODERS)
@pytest.mark.parametrize("token_window", [None, 5])
def test_int8_is_close_to_torch(encoder, token_window, tmp_path):
    model = mirer(encoder, linear_head=True, token_window=token_window)
    rows = rows_for(model, [7, 1, 20], 3)
    found = predict_logits(exported(model, tmp_path / "out", int8=True), rows, 0)
    assert 1e-5 < (found["act"] - predict_logits(model, rows, 0)["act"]).abs().max() < 0.1

"""Configs, initialisation and loading: most faults here would be silent."""

import json

import pytest
import torch
from huggingface_hub.errors import StrictDataclassError
from safetensors.torch import load_file, save_file
from torch.testing import assert_close
from transformers import AutoConfig, AutoModel

from hf_dialog_models import CeicgConfig, InputError, MirerConfig, MirerForJointDialogueClassification
from tests.modeling.tiny import BOTH_PATHS, ENCODERS, ODD_TASKS, batch_for, ceicg, encoder_config, mirer


@pytest.fixture
def unset_memory_is_nan():
    torch.use_deterministic_algorithms(True)
    yield
    torch.use_deterministic_algorithms(False)


def trained(model):
    with torch.no_grad():
        for weight in model.parameters():
            weight += 0.1 * torch.randn_like(weight)
    return model


@pytest.mark.parametrize(
    ("build", "options"),
    [(mirer, {"encoder": name}) for name in ENCODERS]
    + [
        (mirer, {"encoder": "bert", "lora_rank": 2}),
        (mirer, {"freeze_word_vectors": True}),
        (mirer, {"encoder": "bert", "token_window": 4, "frozen_layers": 1, "tasks": ODD_TASKS}),
        (ceicg, {"tasks": ODD_TASKS, "own_emotion_weight": 1}),
        (ceicg, {"encoder": "roberta", "freeze_encoder": True, "knowledge": BOTH_PATHS, "use_addressee": True}),
    ],
)
def test_loading_restores_weights_outputs_and_what_is_frozen(build, options, tmp_path, unset_memory_is_nan):
    model = trained(build(**options))
    model.save_pretrained(tmp_path)
    loaded = AutoModel.from_pretrained(tmp_path)
    assert_close(loaded.state_dict(), model.state_dict(), rtol=0, atol=0)
    assert_close(dict(loaded(**batch_for(model))), dict(model(**batch_for(model))))
    assert [weight.requires_grad for weight in loaded.parameters()] == [w.requires_grad for w in model.parameters()]


def test_weights_missing_from_a_checkpoint_are_initialised_and_their_neighbours_kept(tmp_path, unset_memory_is_nan):
    model = trained(mirer())
    model.save_pretrained(tmp_path)
    weights = load_file(tmp_path / "model.safetensors")
    kept = {name: weight for name, weight in weights.items() if not name.endswith(("prior", "bias", "bias_hh_l0"))}
    save_file(kept, tmp_path / "model.safetensors")
    loaded = AutoModel.from_pretrained(tmp_path).state_dict()
    assert_close({name: loaded[name] for name in kept}, kept, rtol=0, atol=0)
    assert all(weight.isfinite().all() for weight in loaded.values())
    assert (loaded["reasoning.hgt.prior"] == 1).all()


def test_a_new_head_has_torch_s_scale_and_not_the_stock_one(unset_memory_is_nan):
    model = mirer()
    assert all(weight.isfinite().all() for weight in model.parameters())
    matrices = [weight for name, weight in model.reasoning.named_parameters() if "weight" in name]
    assert all(weight.std() > 0.1 for weight in matrices)


@pytest.mark.parametrize("name", ["dialogue-bilstm", "bert"])
def test_a_pretrained_encoder_keeps_its_weights_in_float32_and_trains(name, tmp_path):
    source = trained(AutoModel.from_config(encoder_config(name))).bfloat16()
    source.save_pretrained(tmp_path)
    model = MirerForJointDialogueClassification.from_encoder(str(tmp_path), act_labels=["a", "b"], hidden_size=8)
    expected = {key: weight.float() for key, weight in source.state_dict().items() if "pooler" not in key}
    assert_close(model.turn_encoder.text_model.state_dict(), expected, rtol=0, atol=0)
    assert all(module.training for module in model.modules())


def test_a_truncated_checkpoint_is_named(tmp_path):
    mirer().save_pretrained(tmp_path)
    path = tmp_path / "model.safetensors"
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(InputError, match=f"{tmp_path}.*truncated"):
        AutoModel.from_pretrained(tmp_path)


def test_a_config_reloads_with_its_encoder_and_with_whole_numbers_for_rates(tmp_path):
    options = {"dropout": 0, "hinge_weight": 1, "calibration": {"act": {"shift": [0.5], "temperature": 2}}}
    MirerConfig(encoder_config=encoder_config("xlnet"), act_labels=["a"], **options).save_pretrained(tmp_path)
    loaded = AutoConfig.from_pretrained(tmp_path)
    assert {key: getattr(loaded, key) for key in options} == options
    assert (loaded.encoder_config.model_type, loaded.encoder_config.hidden_size) == ("xlnet", 12)
    assert (loaded.tasks, loaded.format_version) == ({"act": ["a"]}, 4)


@pytest.mark.parametrize(
    ("config_class", "options"),
    [
        (MirerConfig, {"num_heads": 3}),
        (MirerConfig, {"window": 0}),
        (MirerConfig, {"hgt_kernel": "dense"}),
        (MirerConfig, {"use_cnn": "no"}),
        (MirerConfig, {"reasoning_steps": -1}),
        (MirerConfig, {"lora_rank": 2, "freeze_encoder": True}),
        (MirerConfig, {"frozen_layers": -1}),
        (MirerConfig, {"token_window": 3}),
        (MirerConfig, {"token_window": 513, "encoder_config": encoder_config("bert")}),
        (CeicgConfig, {"hidden_size": 7}),
        (CeicgConfig, {"edge_threshold": -0.1}),
    ],
)
def test_a_bad_setting_is_named(config_class, options):
    with pytest.raises((InputError, StrictDataclassError), match=next(iter(options))):
        config_class(**options)


def test_a_shortcut_saved_as_format_1_opens_whole(tmp_path):
    model = mirer(use_shortcut=True)
    model.save_pretrained(tmp_path)
    config = tmp_path / "config.json"
    config.write_text(json.dumps(json.loads(config.read_bytes()) | {"format_version": 1}))
    assert_close(AutoModel.from_pretrained(tmp_path).state_dict(), model.state_dict())


def test_a_newer_format_is_refused():
    with pytest.raises(InputError, match="upgrade"):
        MirerConfig(format_version=99)

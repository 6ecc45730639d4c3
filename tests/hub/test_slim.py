import json
import shutil

import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModel, BertTokenizer

from hf_dialog_models import InputError, MirerForJointDialogueClassification
from hf_dialog_models.hub import slim, starters
from hf_dialog_models.hub.loading import load_model
from hf_dialog_models.hub.slim import base_of, load_slim, save_slim
from tests.modeling.hub_journey import logits
from tests.tiny import ACTS, tiny_encoder, tiny_model, tiny_tokenizer


@pytest.fixture
def encoder(tmp_path):
    """The folder of a BERT with two layers."""
    config = tiny_encoder().config
    config.num_hidden_layers = 2
    AutoModel.from_config(config).save_pretrained(tmp_path / "encoder")
    tiny_tokenizer().save_pretrained(tmp_path / "encoder")
    return tmp_path / "encoder"


def trained(encoder, layers=2, **settings):
    """Its trained weights fit half precision, so that nothing is lost in saving."""
    text_model = AutoModel.from_pretrained(encoder, num_hidden_layers=layers)
    model = MirerForJointDialogueClassification.from_encoder(
        text_model, encoder_name=str(encoder), act_labels=ACTS, hidden_size=8, **settings
    )
    return nudged(model.eval()), model.fitted_processor(tiny_model("mirer")[1])


def nudged(model):
    for weight in model.parameters():
        if weight.requires_grad:
            weight.data = (weight + 0.3 * torch.randn_like(weight)).half().float()
    return model


def assert_same_answers(one, other):
    torch.testing.assert_close(logits(*one), logits(*other), atol=1e-5, rtol=0)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"freeze_encoder": True},
        {"freeze_encoder": True, "layers": 1},
        {"lora_rank": 2, "frozen_layers": 1, "token_window": 5},
    ],
    ids=str,
)
def test_a_slim_checkpoint_holds_only_what_was_trained_and_answers_the_same(encoder, tmp_path, settings):
    model, processor = trained(encoder, **settings)
    save_slim((model, processor), tmp_path / "slim")
    stored = load_file(tmp_path / "slim/trained.safetensors")
    assert stored.keys() == {name for name, weight in model.named_parameters() if weight.requires_grad}
    assert_same_answers(load_model(str(tmp_path / "slim")), (model, processor))


def test_a_child_shares_its_parent_starters_encoder_and_follows_it(encoder, tmp_path, monkeypatch):
    monkeypatch.setattr(starters, "SHIPPED", tmp_path)
    save_slim(trained(encoder, token_window=5), tmp_path / "parent")
    parent, (child, processor) = load_model("parent"), tiny_model("ceicg")
    settings = {"tasks": child.config.tasks, "freeze_encoder": True, "token_window": 5}
    child = nudged(type(child).from_encoder(parent[0].turn_encoder.text_model, **settings).eval())
    child.turn_encoder.take_pooling(parent[0].turn_encoder)
    save_slim((child, processor), tmp_path / "child", ("parent", parent))
    assert not any("encoder" in name for name in load_file(tmp_path / "child/trained.safetensors"))
    assert_same_answers(load_model("child"), (child, processor))

    built = starters.starter("child")
    save_slim(trained(encoder, token_window=5), tmp_path / "parent")
    assert starters.starter("child") != built


@pytest.mark.parametrize("change", ["weights", "words"])
def test_an_encoder_that_has_changed_is_refused(encoder, tmp_path, change):
    save_slim(trained(encoder, freeze_encoder=True), tmp_path / "slim")
    if change == "weights":
        nudged(AutoModel.from_pretrained(encoder)).save_pretrained(encoder)
    else:
        vocabulary = tiny_tokenizer().get_vocab()
        swapped = vocabulary | {"awful": vocabulary["lovely"], "lovely": vocabulary["awful"]}
        BertTokenizer(vocab=swapped).save_pretrained(encoder)
    with pytest.raises(InputError, match="not those that slim was trained on"):
        load_model(str(tmp_path / "slim"))


def test_an_encoder_from_the_hub_is_pinned_to_its_commit(encoder, tmp_path, monkeypatch):
    repository, old, new = tmp_path / "cache/models--bo--encoder", "a" * 40, "b" * 40
    for commit in (old, new):
        shutil.copytree(encoder, repository / "snapshots" / commit)
    nudged(AutoModel.from_pretrained(encoder)).save_pretrained(repository / "snapshots" / new)
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text(old)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(repository.parent))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)

    model, processor = trained(encoder, freeze_encoder=True)
    model.config.encoder_name = "bo/encoder"
    save_slim((model, processor), tmp_path / "slim")
    (repository / "refs/main").write_text(new)
    assert base_of(tmp_path / "slim")["revision"] == old
    assert_same_answers(load_slim(tmp_path / "slim"), (model, processor))


@pytest.mark.parametrize("name", starters.starter_names())
def test_each_starter_pins_its_base(name):
    base = json.loads((starters.SHIPPED / name / slim.BASE_FILE).read_bytes())
    assert base.get("starter") in starters.starter_names() or (len(base["revision"]), len(base["sha256"])) == (40, 64)


def test_a_missing_weight_is_named(encoder, tmp_path):
    save_slim(trained(encoder), tmp_path / "slim")
    path = tmp_path / "slim/trained.safetensors"
    save_file({name: weight for name, weight in load_file(path).items() if name != "decoders.act.bias"}, path)
    with pytest.raises(InputError, match=r"missing, such as decoders\.act\.bias"):
        load_slim(tmp_path / "slim")

import pytest
import torch
from torch.testing import assert_close

from hf_dialog_models import InputError, MirerConfig
from hf_dialog_models.modeling import encoder as encoder_module
from hf_dialog_models.modeling.encoder import TurnEncoder, TurnNorm
from tests.modeling.tiny import (
    ENCODERS,
    WORDS,
    batch_for,
    ceicg,
    dialogues_for,
    encoder_config,
    mirer,
    untrained_weights,
)

EACH_ENCODER = pytest.mark.parametrize("name", ENCODERS)
TRANSFORMERS = [name for name in ENCODERS if name != "dialogue-bilstm"]


@EACH_ENCODER
@pytest.mark.parametrize("group_tokens", [16, 1024])
def test_each_turn_gets_the_vector_it_would_get_alone(name, group_tokens, monkeypatch):
    monkeypatch.setattr(encoder_module, "CPU_GROUP_TOKENS", group_tokens)
    model = mirer(name)
    batch = batch_for(model)
    real = batch["speaker_ids"] >= 0
    pool = torch.amax if name == "dialogue-bilstm" else torch.mean
    turns = [torch.tensor([turn]) for row in dialogues_for(model) for turn in row["input_ids"]]
    alone = [pool(model.turn_encoder.text_model(ids, torch.ones_like(ids))[0], 1) for ids in turns]
    assert_close(model.turn_encoder(batch["input_ids"][real], batch["attention_mask"][real]), torch.cat(alone))


@EACH_ENCODER
def test_every_trainable_encoder_weight_is_used(name):
    """Distributed training stalls on one that is not."""
    model = mirer(name).train()
    model(**batch_for(model)).loss.backward()
    assert [key for key, weight in model.named_parameters() if weight.requires_grad and weight.grad is None] == []


@pytest.mark.parametrize("build", [mirer, ceicg])
def test_real_turns_are_encoded_once_and_padding_never(build):
    model, seen = build(), []

    def record(_, args, kwargs):
        rows = zip(kwargs["input_ids"], kwargs["attention_mask"], strict=True)
        seen.extend(ids[mask == 1].tolist() for ids, mask in rows)

    model.turn_encoder.text_model.register_forward_pre_hook(record, with_kwargs=True)
    model(**batch_for(model))
    assert sorted(seen) == sorted(turn for row in dialogues_for(model) for turn in row["input_ids"])


def test_turn_vectors_stand_in_for_tokens():
    model = mirer()
    batch = batch_for(model)
    speakers = batch["speaker_ids"]
    vectors = model.read_turns(batch["input_ids"], batch["attention_mask"], None, speakers)
    assert_close(model(turn_vectors=vectors, speaker_ids=speakers).act_logits, model(**batch).act_logits)
    with pytest.raises(InputError, match="or turn_vectors"):
        model(speaker_ids=speakers)


@pytest.mark.parametrize(
    ("options", "frozen"),
    [({"freeze_encoder": True}, "model.encoder"), ({"freeze_word_vectors": True}, "embed_tokens")],
)
def test_freezing_stops_just_those_gradients(options, frozen):
    model = mirer(**options)
    assert all(weight.requires_grad != (frozen in name) for name, weight in model.named_parameters())
    assert untrained_weights(model) == []


def test_the_norm_subtracts_its_centre_and_then_standardises():
    norm = TurnNorm(4)
    norm.load_state_dict({"centre": torch.tensor([100.0, -50.0, 0.0, 7.0])})
    assert_close(norm(norm.centre + torch.tensor([8.0, 2.0, 2.0, 8.0])), torch.tensor([1.0, -1.0, -1.0, 1.0]))


def test_a_frozen_encoder_has_no_dropout():
    model = mirer("bert", freeze_encoder=True).train()
    ids = torch.tensor([[7, 8, 9]])
    assert_close(*(model.turn_encoder(ids, torch.ones_like(ids)) for _ in range(2)), rtol=0, atol=0)


@pytest.mark.parametrize("name", TRANSFORMERS)
def test_merging_a_trained_adapter_leaves_outputs_equal(name):
    model = mirer(name, lora_rank=2)
    batch = batch_for(model)
    trainable = {key: weight for key, weight in model.turn_encoder.named_parameters() if weight.requires_grad}
    assert trainable and all("lora_" in key for key in trainable)
    untrained = model(**batch).act_logits
    for weight in trainable.values():
        torch.nn.init.normal_(weight)
    adapted = model(**batch).act_logits
    assert not torch.allclose(adapted, untrained)

    model.turn_encoder.merge_lora()
    assert_close(model(**batch).act_logits, adapted)
    assert model.config.lora_rank == 0
    assert model.state_dict().keys() == mirer(name).state_dict().keys()


@pytest.mark.parametrize("lora_rank", [0, 2])
def test_frozen_layers_are_the_input_table_and_the_lowest(lora_rank):
    config = MirerConfig(encoder_config=encoder_config("bert"), frozen_layers=2, lora_rank=lora_rank)
    config.encoder_config.num_hidden_layers = 3
    trained = {name for name, weight in TurnEncoder(config).named_parameters() if weight.requires_grad}
    assert trained and all(".layer.2." in name and ("lora_" in name) == bool(lora_rank) for name in trained)


def test_an_adapter_with_no_layer_left_is_refused():
    with pytest.raises(InputError, match="no linear layer to adapt"):
        mirer("bert", frozen_layers=1, lora_rank=2)


def test_early_groups_keep_no_activations_and_give_the_same_gradients(monkeypatch):
    monkeypatch.setattr(encoder_module, "CPU_GROUP_TOKENS", 16)
    encoder = mirer("bert").turn_encoder.train()

    def step(turns, kept_groups):
        monkeypatch.setattr(encoder_module, "KEPT_GROUPS", kept_groups)
        torch.manual_seed(0)  # The same dropout.
        ids, kept = torch.randint(WORDS, (turns, 8)), []
        with torch.autograd.graph.saved_tensors_hooks(lambda saved: kept.append(saved) or saved, lambda saved: saved):
            vectors = encoder(ids, torch.ones_like(ids))
        activations = sum(saved.numel() for saved in kept if saved.is_floating_point())
        return activations, torch.autograd.grad(vectors[:, 0].sum(), [*encoder.parameters()])

    (few, _), (bounded, gradients), (everything, expected) = step(4, 2), step(16, 2), step(16, 100)
    assert step(18, 2)[0] < few == bounded <= everything / 4
    assert_close(gradients, expected)

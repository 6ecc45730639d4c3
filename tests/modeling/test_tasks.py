"""Tasks by name, partial labels, and what both models' `forward` promises."""

import pickle

import pytest
import torch
from torch.testing import assert_close
from transformers import AutoConfig, AutoModel

from hf_dialog_models import DialogueProcessor, InputError
from hf_dialog_models.modeling.negativity import negativity
from hf_dialog_models.modeling.predict import predict_logits
from tests.modeling.tiny import ODD_TASKS, batch_for, ceicg, dialogues_for, mirer
from tests.tiny import EMOTIONS, make_dialogues, tiny_model, tiny_tokenizer

BOTH_BUILDS = pytest.mark.parametrize("build", [mirer, ceicg])
BOTH_KINDS = pytest.mark.parametrize("kind", ["mirer", "ceicg"])


def test_names_that_torch_uses_or_would_confuse_stay_apart(tmp_path):
    names = ["type", "type%", "training", "a.b", "a%2eb", "weight", "0", "loss", "ánimo"]
    model = mirer(tasks={name: list("abc") for name in names}, reasoning_steps=1)
    model.save_pretrained(tmp_path)
    loaded, batch = AutoModel.from_pretrained(tmp_path), batch_for(model)
    assert_close(dict(loaded(**batch)), dict(model(**batch)))
    assert len({loaded.decoders[name] for name in names}) == len(names)


def test_labels_and_logits_go_by_the_tasks_name():
    model = mirer(tasks=None, mood_labels=["calm", "cross", "glad"], type_labels=list("abcd"))
    outputs = pickle.loads(pickle.dumps(model(**batch_for(model))))
    assert model.config.mood_labels == ["calm", "cross", "glad"]
    assert (outputs.mood_logits.shape[-1], outputs["type_logits"].shape[-1]) == (3, 4)
    assert not hasattr(model.config, "act_labels")


def test_labels_given_while_loading_replace_the_saved_ones(tmp_path):
    mirer().config.save_pretrained(tmp_path)
    assert AutoConfig.from_pretrained(tmp_path, act_labels=["q"]).tasks == {"act": ["q"], "emotion": list("xyz")}
    assert list(AutoConfig.from_pretrained(tmp_path, tasks={"z": ["a"], "b": ["c"]}).tasks) == ["b", "z"]


@BOTH_KINDS
def test_a_partial_labels_loss_is_that_of_its_classes_together(kind):
    model, processor = tiny_model(kind, tasks={"emotion": EMOTIONS}, **{"linear_head": True} if kind == "mirer" else {})
    dialogue = {"utterances": ["so", "it is", "how", "be"], "emotions": [None, "anger|neutral", "joy", None]}
    outputs = model(**processor(dialogue, return_tensors="pt"))
    shares = outputs[1][0].softmax(-1)[0 if kind == "ceicg" else 1 :]
    assert_close(outputs.loss, -((shares[0, 0] + shares[0, 2]).log() + shares[1, 1].log()) / 2)


@BOTH_KINDS
def test_the_loss_of_votes_is_cross_entropy_with_their_shares(kind):
    model, processor = tiny_model(kind, tasks={"emotion": EMOTIONS}, **{"linear_head": True} if kind == "mirer" else {})
    dialogue = {"utterances": ["so", "it is", "how", "be"], "emotions": [None, "anger*1|neutral*3", "joy", None]}
    outputs = model(**processor(dialogue, return_tensors="pt"))
    logits = outputs[1][0][0 if kind == "ceicg" else 1 :][:2]
    assert_close(outputs.loss, torch.nn.functional.cross_entropy(logits, torch.tensor([[0.25, 0, 0.75], [0, 1, 0]])))


def test_a_label_that_allows_every_class_teaches_nothing():
    model, processor = tiny_model("mirer")
    loss = model(**processor({"utterances": ["so"], "emotions": ["|".join(EMOTIONS)]}, return_tensors="pt")).loss
    assert max(gradient.abs().max() for gradient in torch.autograd.grad(loss, [*model.parameters()])) < 1e-6


def test_a_caller_may_mask_or_change_the_labels():
    model, processor = tiny_model("mirer")
    batch = processor(
        {"utterances": ["so", "be"] * 2, "emotions": ["anger|joy", "joy|neutral"] + ["joy*2|anger*1"] * 2},
        return_tensors="pt",
    )
    batch["labels"][0, :, 1] = torch.tensor([-100, 0] * 2)
    plain = processor({"utterances": ["so", "be"] * 2, "emotions": [None, "anger"] * 2}, return_tensors="pt")
    assert_close(model(**batch).loss, model(**plain).loss)


@pytest.mark.parametrize(
    ("kind", "tasks", "forecast"),
    [
        ("mirer", {"emotion": EMOTIONS[::-1]}, False),
        ("mirer", {"emotion": EMOTIONS, "act": ["inform", "question", "request"]}, False),
        ("ceicg", {"emotion": EMOTIONS[::-1]}, True),
        ("ceicg", {"emotion": EMOTIONS}, False),
    ],
)
def test_a_processor_that_disagrees_is_refused_and_never_saved(kind, tasks, forecast, tmp_path):
    model, right = tiny_model(kind, tasks={"emotion": EMOTIONS})
    wrong, [dialogue] = DialogueProcessor(tiny_tokenizer(), tasks, forecast), make_dialogues(1)
    with pytest.raises(InputError, match=f"labels are not this model's.*forecast={kind == 'ceicg'}"):
        model(**wrong(dialogue, return_tensors="pt"))
    model.save_checkpoint(tmp_path, wrong)
    assert DialogueProcessor.from_pretrained(tmp_path)(dialogue) == right(dialogue)
    assert (wrong.tasks, wrong.forecast) == (tasks, forecast)


@BOTH_BUILDS
def test_a_tuple_has_the_same_parts(build):
    model = build(tasks=ODD_TASKS)
    batch, rows = batch_for(model), dialogues_for(model)
    outputs, logits = model(**batch), predict_logits(model, rows, 0)
    assert_close(model(**batch, return_dict=False), tuple(outputs.values()))
    model.config.return_dict = model.config.encoder_config.return_dict = False
    assert_close(model(**batch), tuple(outputs.values()))
    assert_close(predict_logits(model, rows, 0), logits)


@BOTH_BUILDS
def test_hidden_states_run_from_each_turn_alone_to_it_in_context(build):
    model = build()
    batch = batch_for(model)
    inputs = {key: batch[key] for key in ("input_ids", "attention_mask", "speaker_ids")}
    assert "hidden_states" not in model(**batch)
    alone, *_, in_context = model(**batch, output_hidden_states=True).hidden_states
    last = model.base_model(**{key: value[:1, -1:] for key, value in inputs.items()}, output_hidden_states=True)
    assert_close(alone[0, -1], last.hidden_states[0][0, 0])
    assert_close(in_context, model.base_model(**inputs).last_hidden_state)
    assert not torch.allclose(in_context[0, -1], last.last_hidden_state[0, 0])


@pytest.mark.parametrize(("build", "prefix"), [(mirer, ""), (ceicg, "next_")])
def test_negativity_is_the_negative_labels_share_and_then_its_own_fit(build, prefix):
    config = build(tasks={"act": ["ask", "disapproval"], "mood": ["Anger", "joy", "sad", "neutral"]}).config
    logits = {f"{prefix}act": torch.zeros(1, 2), f"{prefix}mood": torch.tensor([[0.1, 0.3, 0.1, 0.5]]).log()}
    assert_close(negativity(config, logits), {f"{prefix}negativity": torch.tensor([0.2])})
    config.calibration = {f"{prefix}negativity": {"shift": torch.tensor(36.0).log().item(), "temperature": 2}}
    assert_close(negativity(config, logits), {f"{prefix}negativity": torch.tensor([0.75])})  # Odds of (36 / 4) ** 0.5.


@pytest.mark.parametrize("labels", [["yes", "no"], ["anger", "fear"]])
def test_there_is_no_negativity_without_labels_on_both_sides(labels):
    assert negativity(mirer(tasks={"mood": labels}).config, {"mood": torch.zeros(1, 2)}) == {}

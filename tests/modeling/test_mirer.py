import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.nn.functional import conv1d, pad
from torch.testing import assert_close

from hf_dialog_models import InputError
from hf_dialog_models.modeling.mirer import modeling
from hf_dialog_models.modeling.mirer.understanding import hlu
from tests.kernels import reference
from tests.modeling.tiny import ODD_TASKS, batch_for, collate, dialogue, dialogues_for, mirer, untrained_weights

# Each configuration, and the weights that it must lack.
VARIANTS = {
    "full": ({}, None),
    "no label embeddings": ({"use_label_embeddings": False}, "label_embeddings"),
    "no speaker graph": ({"use_speaker_graph": False}, "understanding.hgt"),
    "no cnn": ({"use_cnn": False}, "understanding.cnn"),
    "no task graph": ({"use_task_graph": False}, "reasoning.hgt"),
    "no steps": ({"reasoning_steps": 0}, "step_lstms"),
    "linear head": ({"linear_head": True}, "understanding"),
    "context": ({"linear_head": True, "context_turns": 2}, "understanding"),
    "context in the shortcut": ({"use_shortcut": True, "context_turns": 9}, None),
    "acts only": ({"emotion_labels": None}, "emotion"),
    "emotions only": ({"act_labels": None}, ".act"),
    "three tasks": ({"tasks": ODD_TASKS, "use_shortcut": True}, None),
    "shortcut": ({"use_shortcut": True, "reasoning_steps": 2}, None),
    "windowed": ({"window": 2}, None),
    "scatter": ({"hgt_kernel": "scatter"}, None),
}
EACH_VARIANT = pytest.mark.parametrize("options", [options for options, _ in VARIANTS.values()], ids=list(VARIANTS))


def by_the_paper(model, vectors, speakers):
    """Eq. 1-19 for one dialogue with no padding: each task's logits at every step."""
    config, understanding, reasoning = model.config, model.model.understanding, model.reasoning
    vectors = model.model.norm(vectors)  # Not in the paper.
    features = vectors
    if config.context_turns:  # Nor is this.
        shares = torch.zeros(2, len(speakers), len(speakers))
        for turn, speaker in enumerate(speakers):
            for earlier in range(max(0, turn - config.context_turns), turn):
                shares[int(speakers[earlier] != speaker), turn, earlier] = 0.7 ** (turn - earlier - 1)
        features = torch.cat([vectors, *(shares / shares.sum(2, keepdim=True).clamp(min=1)).to(vectors) @ vectors], 1)
    if config.linear_head:
        return {task: decode(features).unsqueeze(0) for task, decode in model.decoders.items()}

    def bilstm(lstm, states):
        return torch.cat([lstm.forwards(states), lstm.backwards(states.flip(0)).flip(0)], -1)

    local = context = understanding.projection(vectors)
    for group in understanding.cnn:
        convolved = conv1d(local.T, group.convolution.weight, group.convolution.bias, padding=1).T
        pooled = torch.stack([convolved[max(0, turn - 1) : turn + 2].mean(0) for turn in range(len(speakers))])
        local = torch.where(pooled > 0, pooled, config.hlu_slope * pooled / (1 - pooled))
    if config.use_speaker_graph:
        graph = reference.speaker_nodes(speakers), reference.speaker_relation, config.window
        context = reference.reference_hgt(understanding.hgt, context, *graph)
    states = context + local if config.use_cnn else context

    def estimate(task):
        shortcut = features @ reasoning.shortcut_decoders[task].weight.T if config.use_shortcut else 0  # Ours.
        return model.decoders[task](hidden[task]) + shortcut

    hidden = {task: bilstm(reasoning.first_lstms[task], states) for task in config.tasks}
    steps = {task: [estimate(task)] for task in config.tasks}
    for _ in range(config.reasoning_steps):
        nodes = torch.stack(list(hidden.values()), 1)
        if config.use_label_embeddings:
            labels = sum(steps[task][-1].softmax(-1) @ reasoning.label_embeddings[task].weight for task in steps)
            nodes = nodes + labels.unsqueeze(1)
        if config.use_task_graph:
            graph = reference.task_nodes(len(speakers), len(steps)), reference.task_relation, config.window
            nodes = reference.reference_hgt(reasoning.hgt, nodes.flatten(0, 1), *graph).view_as(nodes)
        for index, task in enumerate(steps):
            hidden[task] = bilstm(reasoning.step_lstms[task], nodes[:, index])
            steps[task].append(estimate(task))
    return {task: torch.stack(logits) for task, logits in steps.items()}


@EACH_VARIANT
@torch.no_grad()
def test_every_step_in_a_padded_batch_follows_the_paper(options):
    model = mirer(**options).double()
    rows = dialogues_for(model)
    outputs = model(**collate(rows))
    for index, row in enumerate(rows):
        alone = collate([row])
        vectors = model.turn_encoder(alone["input_ids"][0], alone["attention_mask"][0])
        for task, steps in by_the_paper(model, vectors, row["speaker_ids"]).items():
            assert_close(outputs[f"{task}_step_logits"][:, index, : len(vectors)], steps)
            assert_close(outputs[f"{task}_logits"][index, : len(vectors)], steps[-1])


@EACH_VARIANT
def test_every_trainable_weight_gets_a_gradient(options):
    assert untrained_weights(mirer(**options)) == []


@pytest.mark.parametrize("variant", [name for name, (_, part) in VARIANTS.items() if part])
def test_a_switch_removes_its_weights(variant):
    options, part = VARIANTS[variant]
    assert any(part in name for name in mirer().state_dict())
    assert not any(part in name for name in mirer(**options).state_dict())


@settings(derandomize=True, max_examples=15, deadline=None)
@given(lengths=st.lists(st.integers(1, 15), min_size=1, max_size=4), extra=st.integers(0, 3), window=st.integers(1, 6))
def test_padding_changes_neither_logits_nor_gradients(lengths, extra, window):
    model = mirer(window=window).double()
    rows = dialogues_for(model, lengths)
    batch = collate(rows)
    mask = pad(batch["attention_mask"], (0, extra, 0, extra))
    together = model(
        pad(batch["input_ids"], (0, extra, 0, extra)).masked_fill(mask == 0, 9),
        mask,
        speaker_ids=pad(batch["speaker_ids"], (0, extra), value=-1),
        labels=pad(batch["labels"], (0, 0, 0, extra), value=-100),
    )
    alone = [model(**collate([row]), num_items_in_batch=2 * sum(lengths)) for row in rows]
    for index, turns in enumerate(lengths):
        assert_close(together.act_logits[index, :turns], alone[index].act_logits[0])
        assert_close(together.emotion_logits[index, :turns], alone[index].emotion_logits[0])
    losses = together.loss, sum(outputs.loss for outputs in alone)
    assert_close(*(torch.autograd.grad(loss, list(model.parameters())) for loss in losses), atol=1e-6, rtol=1e-5)


@pytest.mark.parametrize("kernel", ["fused", "scatter"])
@pytest.mark.parametrize(("stretch", "window"), [(4, 2), (3, 5), (7, 1)])
def test_a_long_dialogue_read_in_stretches_equals_it_read_whole(kernel, stretch, window, monkeypatch):
    model = mirer(tasks=ODD_TASKS, window=window, hgt_kernel=kernel).double()
    batch = collate(dialogues_for(model, [22, 3, 12, 40]))
    batch = {key: value[:3] for key, value in batch.items()}  # So that whole stretches are padding.

    def results():
        outputs = model(**batch)
        return outputs.type_logits[batch["speaker_ids"] >= 0], torch.autograd.grad(outputs.loss, [*model.parameters()])

    whole = results()
    monkeypatch.setattr(modeling, "TURNS_A_STRETCH", stretch)
    widths = []
    model.reasoning.hgt.qkv.register_forward_pre_hook(lambda _, inputs: widths.append(inputs[0].shape[1]))
    assert_close(results(), whole)
    assert max(widths) <= 3 * (stretch + 2 * window)


def test_how_speakers_are_numbered_does_not_matter():
    model, row = mirer(), dialogue(9, speakers=5)
    renumbered = row | {"speaker_ids": [7 - speaker for speaker in row["speaker_ids"]]}
    assert_close(model(**collate([row])).act_logits, model(**collate([renumbered])).act_logits)


@pytest.mark.parametrize("missing", [[], [(0, 2, 0), (0, 3, 1), (1, 0, 0), (1, 0, 1)], [(..., 1)]], ids=str)
def test_the_loss_is_eq_20_to_25_over_the_labels_that_exist(missing):
    model = mirer(hinge_weight=0.7)
    batch = batch_for(model)
    for place in missing:
        batch["labels"][place] = -100
    outputs = model(**batch)
    terms = []
    for row, turn, column in (batch["labels"] != -100).nonzero().tolist():
        steps = (outputs.act_step_logits, outputs.emotion_step_logits)[column][:, row, turn]
        gold = steps.softmax(-1)[:, batch["labels"][row, turn, column]]
        terms.append(-gold.log().sum() + 0.7 * sum(max(0, 1 - gold[step - 1] * gold[step]) for step in (1, 2)))
    assert_close(outputs.loss, sum(terms) / len(terms))
    assert_close(model(**batch, num_items_in_batch=100).loss, sum(terms) / 100)


def test_a_batch_with_no_labels_teaches_nothing():
    model = mirer()
    batch = batch_for(model)
    loss = model(**batch | {"labels": torch.full_like(batch["labels"], -100)}).loss
    assert loss == 0
    assert not any(gradient.any() for gradient in torch.autograd.grad(loss, list(model.parameters())))


def test_a_task_without_labels_is_not_predicted():
    model = mirer(act_labels=None)
    assert list(model(**batch_for(model))) == ["loss", "emotion_logits", "emotion_step_logits"]
    with pytest.raises(InputError, match="needs `tasks`"):
        mirer(act_labels=None, emotion_labels=[])


def test_calibration_moves_the_logits_and_not_the_loss():
    plain, calibrated = mirer(), mirer(calibration={"emotion": {"shift": [1.0, 0.0, -1.0], "temperature": 2.0}})
    before, after = plain(**batch_for(plain)), calibrated(**batch_for(plain))
    assert_close(after.emotion_logits, (before.emotion_logits + torch.tensor([1.0, 0.0, -1.0])) / 2)
    assert_close((after.loss, after.act_logits), (before.loss, before.act_logits))


def test_hlu_is_eq_4_and_has_no_pole_at_one():
    x = torch.tensor([-9.0, -1.0, 1.0, 2.5], requires_grad=True)
    y = hlu(x, 0.5)
    assert_close(y, torch.tensor([-0.45, -0.25, 1.0, 2.5]))
    assert_close(torch.autograd.grad(y.sum(), x)[0], torch.tensor([0.005, 0.125, 1.0, 1.0]))

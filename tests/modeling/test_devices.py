from collections import defaultdict

import pytest
import torch

from tests.modeling.tiny import BOTH_PATHS, batch_for, ceicg, mirer

GPU = pytest.param(
    "cuda", marks=[pytest.mark.gpu, pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")]
)
pytestmark = pytest.mark.parametrize(
    ("build", "options"),
    [
        (mirer, {}),
        (mirer, {"encoder": "bert", "hgt_kernel": "scatter"}),
        (ceicg, {"knowledge": BOTH_PATHS, "use_addressee": True, "own_emotion_weight": 0.5, "edge_threshold": 0}),
    ],
)


def gradients(loss, model):
    """One vector for each part, such as `model.encoder`, so that a large part cannot hide a small one."""
    names, weights = zip(*model.named_parameters(), strict=True)
    parts = defaultdict(list)
    for name, gradient in zip(names, torch.autograd.grad(loss, weights), strict=True):
        parts[".".join(name.split(".")[:2])].append(gradient.flatten().cpu())
    return {part: torch.cat(vectors) for part, vectors in parts.items()}


def assert_runs_like_the_cpu(model, device, bf16, tolerance):
    for module in model.train().modules():  # cuDNN's LSTM has gradients only in training mode.
        if isinstance(module, torch.nn.Dropout):
            module.p = 0
    with torch.no_grad():
        for name, weight in model.named_parameters():
            if "bias" in name:
                weight.zero_()
    batch = batch_for(model)
    real, expected = batch["speaker_ids"] >= 0, model(**batch)
    expected_gradients = gradients(expected.loss, model)
    batch = {key: value.to(device) for key, value in batch.items()}
    with torch.autocast(device, torch.bfloat16, enabled=bf16):
        actual = model.to(device)(**batch)
    for key in (f"{task}_logits" for task in model.config.predicted):
        wanted = expected[key][real]
        # Against what differs between turns, which is tiny in a random model: a constant answer must fail.
        assert (actual[key].float().cpu()[real] - wanted).norm() < tolerance * (wanted - wanted.mean(0)).norm()
    for part, gradient in gradients(actual.loss, model).items():
        assert (gradient - expected_gradients[part]).norm() < tolerance * expected_gradients[part].norm(), part


@pytest.mark.parametrize("device", ["cpu", GPU])
def test_a_model_trains_under_bf16_autocast(build, options, device):
    assert_runs_like_the_cpu(build(**options), device, bf16=True, tolerance=0.1)


@pytest.mark.parametrize("device", [GPU])
def test_a_gpu_gives_the_cpu_s_logits(build, options, device):
    assert_runs_like_the_cpu(build(**options), device, bf16=False, tolerance=0.01)  # cuDNN uses TF32.

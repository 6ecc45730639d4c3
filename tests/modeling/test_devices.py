import pytest
import torch
from torch.testing import assert_close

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


def assert_runs_like_the_cpu(model, device, bf16, tolerance):
    batch = batch_for(model)
    real, expected = batch["speaker_ids"] >= 0, model(**batch)
    batch = {key: value.to(device) for key, value in batch.items()}
    with torch.autocast(device, torch.bfloat16, enabled=bf16):
        actual = model.to(device)(**batch)
        loss = model.train()(**batch).loss
    for key in (f"{task}_logits" for task in model.config.tasks):
        assert_close(actual[key].float().cpu()[real], expected[key][real], atol=tolerance, rtol=0)
    assert all(gradient.isfinite().all() for gradient in torch.autograd.grad(loss, list(model.parameters())))


@pytest.mark.parametrize("device", ["cpu", GPU])
def test_a_model_trains_under_bf16_autocast(build, options, device):
    assert_runs_like_the_cpu(build(**options), device, bf16=True, tolerance=0.02)


@pytest.mark.parametrize("device", [GPU])
def test_a_gpu_gives_the_cpu_s_logits(build, options, device):
    assert_runs_like_the_cpu(build(**options), device, bf16=False, tolerance=2e-3)  # cuDNN uses TF32.

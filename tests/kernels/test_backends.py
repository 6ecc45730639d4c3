import os
import subprocess
import sys

import pytest
import torch
from torch.testing import assert_close

from hf_dialog_models.kernels.backends import OneDnnLinear, without_cudnn_attention

IMPORT_BESIDE_A_BROKEN_SCATTER = """
import os, sys
sys.path.insert(0, sys.argv[1])
import hf_dialog_models
from hf_dialog_models.kernels import scatter
assert scatter.torch_scatter is None
assert not [name for name in os.environ if name.endswith("CACHE_CAPACITY")]
"""


@pytest.mark.parametrize("was_on", [True, False])
def test_overlapping_calls_leave_cudnn_attention_as_they_found_it(was_on):
    cuda = torch.backends.cuda
    cuda.enable_cudnn_sdp(was_on)
    first, second = (without_cudnn_attention(torch.device("cuda")) for _ in range(2))
    seen = []
    for step in (first.__enter__, second.__enter__, lambda: first.__exit__(), lambda: second.__exit__()):
        step()  # In an order that only threads reach.
        seen.append(cuda.cudnn_sdp_enabled())
    cuda.enable_cudnn_sdp(True)
    assert seen == [False, False, False, was_on]


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="needs oneDNN")
@pytest.mark.parametrize("bias", [True, False])
@torch.no_grad()
def test_onednn_gives_the_stock_linear_layers_result(bias):
    layer, inputs = torch.nn.Linear(8, 5, bias), torch.randn(7, 3, 8).transpose(0, 1)
    with OneDnnLinear(), torch.profiler.profile() as profile:
        outputs = layer(inputs)
    assert_close(outputs, layer(inputs))
    assert "aten::mkldnn_linear" in {event.name for event in profile.events()}


def test_an_import_sets_no_onednn_variable_and_survives_a_broken_torch_scatter(tmp_path):
    (tmp_path / "torch_scatter.py").write_text("raise OSError('undefined symbol')")
    environment = {name: value for name, value in os.environ.items() if not name.endswith("CACHE_CAPACITY")}
    command = [sys.executable, "-c", IMPORT_BESIDE_A_BROKEN_SCATTER, tmp_path]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr

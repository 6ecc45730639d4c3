import pytest
import torch

from hf_dialog_models.inference.onnx.quantization import quantize
from hf_dialog_models.inference.onnx.session import Session
from hf_dialog_models.inference.onnx.tracing import OPSET


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_an_outlying_or_empty_token_costs_the_others_no_precision(tmp_path):
    torch.manual_seed(0)
    layer, path = torch.nn.Linear(32, 32, bias=False), tmp_path / "layer.onnx"
    tokens = torch.randn(1, 3, 32) * torch.tensor([1.0, 1000.0, 0.0]).unsqueeze(1)
    torch.onnx.export(layer, (tokens,), path, input_names=["x"], output_names=["y"], opset_version=OPSET, dynamo=False)
    quantize(path)
    found = Session(path)({"x": tokens})["y"]
    torch.testing.assert_close(found[:, ::2], layer(tokens)[:, ::2], atol=0.05, rtol=0)

"""Dynamic int8 quantisation of the encoder. The head is a small share of the time, and stays as it is."""

from pathlib import Path

from .session import import_extra


def quantize(path: Path) -> None:
    """Rewrite the graph at `path` with int8 matrices, scaled column by column."""
    quantization = import_extra("onnxruntime.quantization")
    quantization.quant_pre_process(path, path, skip_optimization=True, skip_symbolic_shape=True)
    # With all eight bits of the weights in use, sums saturate on x86 CPUs that lack VNNI.
    quantization.quantize_dynamic(
        path, path, op_types_to_quantize=["MatMul", "LSTM"], per_channel=True, reduce_range=True
    )

"""Dynamic int8 quantisation of the encoder. The head is a small share of the time, and stays as it is."""

from pathlib import Path
from typing import Any

import numpy as np

from ...core.extras import import_extra
from .session import import_runtime


def quantize(path: Path) -> None:
    """Rewrite the graph at `path` with int8 matrices: a scale for each of their columns, and one for each token."""
    onnx, quantization = import_extra("onnx"), import_runtime("onnxruntime.quantization")
    model = onnx.load(path)
    _scale_tokens_apart(model.graph)
    quantization.quant_pre_process(model, path, skip_optimization=True, skip_symbolic_shape=True)
    # With all eight bits of the weights in use, sums saturate on x86 CPUs that lack VNNI.
    quantization.quantize_dynamic(
        path, path, op_types_to_quantize=["MatMul", "LSTM"], per_channel=True, reduce_range=True
    )


def _scale_tokens_apart(graph: Any) -> None:
    """Turn each `x @ W` into `(x / peak) @ W * peak`, where `peak` is each token's largest magnitude.

    The runtime gives a whole batch one scale, so a few tokens with outliers would cost all others their precision.
    """
    onnx = import_extra("onnx")
    make, weights = onnx.helper.make_node, {weight.name for weight in graph.initializer}
    constants = {"last_axis": np.array([-1], np.int64), "least_peak": np.array(1e-12, np.float32)}
    graph.initializer.extend(onnx.numpy_helper.from_array(value, name) for name, value in constants.items())
    nodes, scaled = [], set()
    for node in graph.node:
        if node.op_type != "MatMul" or node.input[1] not in weights:
            nodes.append(node)
            continue
        (x, weight), (result,) = node.input, node.output
        if x not in scaled:  # Queries, keys and values share their input.
            scaled.add(x)
            nodes += [
                make("Abs", [x], [f"{x}.abs"]),
                make("ReduceMax", [f"{x}.abs", "last_axis"], [f"{x}.max"]),
                make("Max", [f"{x}.max", "least_peak"], [f"{x}.peak"]),
                make("Div", [x, f"{x}.peak"], [f"{x}.unit"]),
            ]
        nodes += [
            make("MatMul", [f"{x}.unit", weight], [f"{result}.unit_product"], node.name),
            make("Mul", [f"{result}.unit_product", f"{x}.peak"], [result]),
        ]
    graph.ClearField("node")
    graph.node.extend(nodes)

"""A torch model's own code, traced into the two ONNX graphs."""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from ...modeling.base import DialoguePreTrainedModel
from .nested import by_name, map_tensors

OPSET = 20  # The first with GELU.
TURN_AXES = {0: "dialogues", 1: "turns"}


def trace_encoder(model: DialoguePreTrainedModel, batch: dict[str, Tensor], path: Path) -> None:
    """Nothing of the head gets into the file, so equal encoders give equal bytes."""
    encoder, real, width = model.turn_encoder, batch["speaker_ids"] >= 0, model.config.token_window
    tokens = {name: batch[name][real][:, :width] for name in ("input_ids", "attention_mask")}
    axes = {name: {0: "turns", 1: "tokens"} for name in tokens} | {"turn_vectors": {0: "turns"}}
    _trace(encoder, lambda inputs: [encoder.encode_group(**inputs)], tokens, ["turn_vectors"], axes, path)


def trace_head(model: DialoguePreTrainedModel, batch: dict[str, Tensor], path: Path) -> None:
    turns = {name: tensor for name, tensor in batch.items() if name not in ("input_ids", "attention_mask")}
    turns["turn_vectors"] = model.read_turns(batch["input_ids"], batch["attention_mask"], None, batch["speaker_ids"])
    inputs = turns | model.untraceable_inputs(model.config, batch["speaker_ids"])
    outputs = [f"{task}_logits" for task in model.config.predicted]
    axes = {name: {axis: f"{name}:{axis}" for axis in range(tensor.ndim)} for name, tensor in by_name(inputs).items()}
    axes |= dict.fromkeys((*turns, *outputs), TURN_AXES)
    axes["knowledge_ids"] = TURN_AXES | {3: "tokens"}

    def logits(inputs: dict[str, Any]) -> list[Tensor]:
        results = model(**inputs)
        return [results[name] for name in outputs]

    _trace(model, logits, inputs, outputs, axes, path)


def _trace(
    model: nn.Module,
    function: Callable[[dict[str, Any]], list[Tensor]],
    inputs: dict[str, Any],
    outputs: list[str],
    dynamic_axes: dict[str, dict[int, str]],
    path: Path,
) -> None:
    class Graph(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = model  # The exporter finds weights among a module's children.

        def forward(self, *tensors: Tensor) -> list[Tensor]:
            traced = dict(zip(named, tensors, strict=True))
            return function(map_tensors(lambda name, _: traced[name], inputs))

    named = by_name(inputs)
    with warnings.catch_warnings(action="ignore"):  # They warn of frozen shapes, which `export` tests for instead.
        torch.onnx.export(
            Graph().eval(),
            tuple(named.values()),
            path,
            input_names=list(named),
            output_names=outputs,
            dynamic_axes=dynamic_axes,
            opset_version=OPSET,
            dynamo=False,
        )

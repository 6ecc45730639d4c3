"""Write a checkpoint folder for ONNX Runtime."""

import os
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from ...core.drafts import draft_of
from ...core.errors import InputError
from ...core.extras import import_extra
from ...modeling.base import DialoguePreTrainedModel
from ...tokenization.processor import DialogueProcessor
from .modeling import ENCODER_FILE, EXPORTED, HEAD_FILE, OnnxDialogueModel
from .quantization import quantize
from .session import import_runtime
from .tracing import trace_encoder, trace_head

TRACED_TURNS, CHECKED_TURNS = (5, 3), (9, 1, 6)
LOGIT_TOLERANCE = 1e-3
ONNX_FILE_LIMIT = 2**31


@torch.no_grad()
def export(
    model: DialoguePreTrainedModel, processor: DialogueProcessor, folder: str | os.PathLike, *, int8: bool = False
) -> None:
    """Export a float32 model on the CPU to a new folder, which appears whole or not at all."""
    folder = Path(folder)
    check_destination(folder)
    _check_model(model)
    import_extra("onnx")
    import_runtime()
    with draft_of(folder) as draft:
        draft.mkdir()
        exported = _traced(model, processor, draft)
        if int8:
            quantize(draft / ENCODER_FILE)
        exported.save_checkpoint(draft, processor)
        check_destination(folder)


def check_destination(folder: Path) -> None:
    if os.path.lexists(folder):
        raise InputError(f"{folder}: already exists; choose a new folder")
    if not folder.parent.is_dir():
        raise InputError(f"{folder}: there is no folder {folder.parent}")


def _check_model(model: DialoguePreTrainedModel) -> None:
    if isinstance(model, OnnxDialogueModel):
        raise InputError(f"{model.name_or_path}: is already exported; export the original checkpoint")
    if model.training or model.dtype != torch.float32 or model.device.type != "cpu":
        raise InputError("only a float32 model in eval mode on the CPU is exported: call model.float().cpu().eval()")
    if model.get_memory_footprint() >= ONNX_FILE_LIMIT:
        raise InputError(f"{model.name_or_path}: has more than the 2 GB of weights that fit in an ONNX file")


def _traced(model: DialoguePreTrainedModel, processor: DialogueProcessor, folder: Path) -> OnnxDialogueModel:
    """Trace the model, and test it on other shapes: a trace silently freezes whatever the code branches on."""
    model_class: Any = EXPORTED[model.config.model_type]
    settings = {key: value for key, value in model.config.to_dict().items() if key != "model_type"}
    config = model_class.config_class.from_dict(settings | {"architectures": [model_class.__name__]})
    traced, checked = (_example(model, processor, turns) for turns in (TRACED_TURNS, CHECKED_TURNS))
    refusal = f"this model, with its {config.encoder_config.model_type} encoder, cannot be exported"
    try:
        trace_encoder(model, traced, folder / ENCODER_FILE)
        trace_head(model, traced, folder / HEAD_FILE)
        exported = model_class(config, folder / ENCODER_FILE, folder / HEAD_FILE)
        found = exported(**checked)
    except Exception as error:  # Neither the exporter's errors nor the runtime's share a narrower base.
        raise InputError.at(refusal, error) from error
    expected, real = model(**checked), checked["speaker_ids"] >= 0
    if not all(torch.allclose(found[name][real], expected[name][real], atol=LOGIT_TOLERANCE) for name in found):
        raise InputError(f"{refusal}: ONNX Runtime's answers differ from torch's")
    return exported


def _example(model: DialoguePreTrainedModel, processor: DialogueProcessor, turns: tuple[int, ...]) -> dict[str, Tensor]:
    """A batch of dialogues with so many turns, of uneven lengths, among three speakers."""
    records = []
    for count in turns:
        texts = [" ".join(["how", "is", "it", "?"][: 1 + turn % 4] * (1 + turn)) for turn in range(count)]
        records.append({"utterances": texts, "speakers": ["ABC"[turn % 3] for turn in range(count)]})
        if knowledge_texts := model.config.knowledge_texts:
            records[-1]["knowledge"] = [[text] * knowledge_texts for text in texts]  # type: ignore[misc]
    return processor.collator(processor.process(records))

"""Make every kind of model, and its export, known to transformers' Auto classes and to `pipeline`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from transformers import AutoConfig, AutoModel, AutoProcessor
from transformers.pipelines import PIPELINE_REGISTRY

from .hub.starters import starter
from .inference.onnx.modeling import EXPORTED
from .inference.pipelines import PIPELINES
from .modeling.bilstm import BiLstmEncoder
from .modeling.kinds import MODELS
from .tokenization.processor import DialogueProcessor


@dataclass(frozen=True)
class DefaultModel:
    """`pipeline` unpacks this into a name and a revision, and only then is the starter built."""

    name: str

    def __iter__(self) -> Iterator[str | None]:
        return iter((starter(self.name), None))


def register() -> dict[str, type]:
    """Result: the classes that a checkpoint's `auto_map` may name."""
    models: list[Any] = [*MODELS.values(), *EXPORTED.values()]
    model: Any
    for model in (BiLstmEncoder, *models):
        AutoConfig.register(model.config_class.model_type, model.config_class)
        AutoModel.register(model.config_class, model)
    for model in models:
        AutoProcessor.register(model.config_class, DialogueProcessor)
    for task, kind in PIPELINES.items():
        default = {"model": DefaultModel(kind.default_starter)}
        PIPELINE_REGISTRY.register_pipeline(task, kind, pt_model=AutoModel, default=default, type="text")
    return {each.__name__: each for model in models for each in (model, model.config_class)}

"""A labeller or a pipeline by its models' names: starters', folders or Hub ids."""

from typing import Any

import torch
from transformers import PreTrainedTokenizerBase

from ..core.errors import InputError
from ..hub.loading import load_model
from .labeller import Labeller
from .pipelines import PIPELINES, DialoguePipeline, EmotionInferencePipeline


def load_pipeline(
    name: str,
    device: torch.device | None = None,
    known: PreTrainedTokenizerBase | None = None,
    **knowledge_options: Any,
) -> DialoguePipeline:
    """The pipeline that suits the model, on an accelerator if there is one. A forecast takes `knowledge_options`."""
    model, processor = load_model(name, known)
    device = device or torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    task, options = model.config.pipeline_task, knowledge_options if model.config.forecasts else {}
    return PIPELINES[task](model.to(device), processor=processor, device=model.device, task=task, **options)


def load_labeller(model: str, forecast: bool | str = False, **knowledge_options: Any) -> Labeller:
    """`forecast` names a second model. `True` stands for the starter, unless `model` itself forecasts."""
    pipelines = [load_pipeline(model, **knowledge_options)]
    if forecast is True:
        forecast = not pipelines[0].model.config.forecasts and EmotionInferencePipeline.default_starter
    if forecast:
        pipelines.append(load_pipeline(forecast, known=pipelines[0].predictor.processor.tokenizer, **knowledge_options))
        if [pipeline.model.config.forecasts for pipeline in pipelines] != [False, True]:
            raise InputError("--forecast-model takes a CEICG model, and --model then a MIRER one")
    if any(knowledge_options.values()) and not pipelines[-1].model.config.forecasts:
        raise InputError("--atomic, --comet and --show-knowledge need --forecast")
    labeller = Labeller(*(pipeline.predictor for pipeline in pipelines))
    if len(labeller.encoders) < len(pipelines):
        pipelines[1].predictor.take_encoder(pipelines[0].predictor)
    return labeller

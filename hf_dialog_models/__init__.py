"""Dialogue acts, emotions and next-turn emotion forecasts, as Hugging Face models.

Importing the package registers its Auto classes and pipelines.
"""

from transformers import AutoConfig, AutoModel, AutoProcessor
from transformers.pipelines import PIPELINE_REGISTRY

from .core.errors import InputError
from .core.forecast import forecast_targets
from .corpora import load_corpus
from .hub.starters import starter
from .inference.live import LiveConversation
from .inference.onnx.modeling import OnnxCeicg, OnnxCeicgConfig, OnnxMirer, OnnxMirerConfig
from .inference.pipelines import PIPELINES, DialogueClassificationPipeline, EmotionInferencePipeline
from .knowledge import Knowledge
from .modeling.bilstm import BiLstmEncoder, BiLstmEncoderConfig
from .modeling.ceicg.configuration import CeicgConfig
from .modeling.ceicg.modeling import CeicgForEmotionInference, CeicgModel
from .modeling.mirer.configuration import MirerConfig
from .modeling.mirer.modeling import MirerForJointDialogueClassification, MirerModel
from .reading import read_dialogues
from .reporting import summarize
from .tokenization.collator import DialogueCollator
from .tokenization.processor import DialogueProcessor

__all__ = [
    "CeicgConfig",
    "CeicgForEmotionInference",
    "CeicgModel",
    "DialogueClassificationPipeline",
    "DialogueCollator",
    "DialogueProcessor",
    "EmotionInferencePipeline",
    "InputError",
    "Knowledge",
    "LiveConversation",
    "MirerConfig",
    "MirerForJointDialogueClassification",
    "MirerModel",
    "OnnxCeicg",
    "OnnxCeicgConfig",
    "OnnxMirer",
    "OnnxMirerConfig",
    "forecast_targets",
    "load_corpus",
    "read_dialogues",
    "starter",
    "summarize",
]


def _register() -> None:
    for config, model in (
        (BiLstmEncoderConfig, BiLstmEncoder),
        (MirerConfig, MirerForJointDialogueClassification),
        (CeicgConfig, CeicgForEmotionInference),
        (OnnxMirerConfig, OnnxMirer),
        (OnnxCeicgConfig, OnnxCeicg),
    ):
        AutoConfig.register(config.model_type, config)
        AutoModel.register(config, model)
    for config in (MirerConfig, CeicgConfig, OnnxMirerConfig, OnnxCeicgConfig):
        AutoProcessor.register(config, DialogueProcessor)
    for task, pipeline_class in PIPELINES.items():
        PIPELINE_REGISTRY.register_pipeline(task, pipeline_class, pt_model=AutoModel, type="text")


_register()

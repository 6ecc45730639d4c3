"""Dialogue acts, emotions and next-turn emotion forecasts, as Hugging Face models.

Importing the package registers its Auto classes and pipelines.
"""

from .core.errors import InputError
from .core.forecast import forecast_targets
from .corpora import load_corpus
from .hub.starters import starter
from .inference.annotate import annotate
from .inference.live import LiveConversation
from .inference.pipelines import DialogueClassificationPipeline, EmotionInferencePipeline
from .knowledge import Knowledge
from .modeling.ceicg.configuration import CeicgConfig
from .modeling.ceicg.modeling import CeicgForEmotionInference, CeicgModel
from .modeling.mirer.configuration import MirerConfig
from .modeling.mirer.modeling import MirerForJointDialogueClassification, MirerModel
from .reading import read_dialogues
from .registration import register
from .reporting import summarize
from .tokenization.collator import DialogueCollator
from .tokenization.processor import DialogueProcessor

__version__ = "0.1.0"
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
    "annotate",
    "forecast_targets",
    "load_corpus",
    "read_dialogues",
    "starter",
    "summarize",
]

# A checkpoint's remote code finds its classes among these names, whatever its kind and exported or not.
_registered = register()
globals().update(_registered)
__all__ += sorted(_registered.keys() - __all__)

"""The kinds of model. A new one is a folder beside these and a line here."""

from .base import DialoguePreTrainedModel
from .ceicg.modeling import CeicgForEmotionInference
from .mirer.modeling import MirerForJointDialogueClassification

MODELS: dict[str, type[DialoguePreTrainedModel]] = {
    "mirer": MirerForJointDialogueClassification,
    "ceicg": CeicgForEmotionInference,
}

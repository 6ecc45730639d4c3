"""The settings that both models share."""

import copy
import os
from pathlib import Path
from typing import Any, ClassVar

from huggingface_hub.dataclasses import strict
from huggingface_hub.errors import StrictDataclassError
from transformers import AutoConfig, PreTrainedConfig
from transformers.configuration_utils import SubConfigSpec

from ..core.errors import InputError
from ..remote_code import PointsAtPackage
from .bilstm import BiLstmEncoderConfig

NEWEST_FORMAT = 2


@strict
class DialogueConfig(PointsAtPackage, PreTrainedConfig):
    """
    Args:
        encoder_config: The text encoder's config; by default, the BiLSTM's.
        encoder_name: Where the encoder's weights, or the BiLSTM's word vectors, first came from.
        freeze_encoder: Leave the encoder untrained.
        freeze_word_vectors: Leave only its input table untrained.
        lora_rank: Train the encoder through a LoRA adapter of this rank; 0 for none.
        window: How many turns away a graph edge may reach. It keeps cost linear in a dialogue's length.
        calibration: For each task, a `shift` added to the logits and a `temperature` that then divides them.
        provenance: The training data, its licence and the scores, for the model card.
        format_version: The oldest checkpoint format that can hold this model.
    """

    sub_configs_defaults: ClassVar = {"encoder_config": SubConfigSpec(AutoConfig, BiLstmEncoderConfig.model_type)}
    head_class: ClassVar[str]
    pipeline_task: ClassVar[str]

    encoder_config: Any = None
    encoder_name: str | None = None
    freeze_encoder: bool = False
    freeze_word_vectors: bool = False
    lora_rank: int = 0
    emotion_labels: list[str] | None = None
    hidden_size: int = 128
    dropout: float | int = 0.2
    window: int = 64
    calibration: dict | None = None
    provenance: dict | None = None
    format_version: int = 1

    def __post_init__(self, **kwargs: Any) -> None:
        if self.format_version > NEWEST_FORMAT:
            raise InputError(
                f"this checkpoint has format {self.format_version}, and this release reads up to {NEWEST_FORMAT}: "
                "upgrade hf-dialog-models"
            )
        if self.window < 1 or self.hidden_size < 2 or self.hidden_size % 2:
            raise InputError(f"window ({self.window}) must be positive, and hidden_size ({self.hidden_size}) even")
        if self.lora_rank and self.freeze_encoder:
            raise InputError("lora_rank trains the encoder and freeze_encoder forbids it: choose one")
        super().__post_init__(**kwargs)

    @property
    def tasks(self) -> dict[str, list[str]]:
        """The labels of each task that the model predicts."""
        raise NotImplementedError

    @property
    def public_encoder_name(self) -> str | None:
        """`encoder_name`, unless it is a path on this machine, which a checkpoint should not publish."""
        name = self.encoder_name
        return None if name is None or Path(name).is_absolute() or Path(name).exists() else name

    @classmethod
    def from_dict(cls, config_dict: dict[str, Any], **kwargs: Any) -> Any:
        try:
            return super().from_dict(config_dict, **kwargs)
        except (StrictDataclassError, InputError) as error:
            raise InputError.at(kwargs.get("name_or_path", "config"), error) from error

    def save_pretrained(self, save_directory: str | os.PathLike, push_to_hub: bool = False, **kwargs: Any) -> None:
        saved = copy.deepcopy(self)
        saved.encoder_name, saved.encoder_config.name_or_path = self.public_encoder_name, ""
        saved.point_at_package(save_directory, AutoConfig=type(self).__name__, AutoModel=self.head_class)
        PreTrainedConfig.save_pretrained(saved, save_directory, push_to_hub, **kwargs)

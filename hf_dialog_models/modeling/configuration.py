"""The settings that both models share."""

import copy
import os
from pathlib import Path
from typing import Any, ClassVar

from huggingface_hub.dataclasses import strict
from huggingface_hub.errors import StrictDataclassError
from torch import Tensor
from transformers import AutoConfig, PreTrainedConfig
from transformers.configuration_utils import SubConfigSpec

from ..core.errors import InputError
from ..core.tasks import LABELS_SUFFIX, NamesLabels, Tasks, checked_tasks, pop_tasks, predicted_tasks
from ..remote_code import PointsAtPackage
from .bilstm import BiLstmEncoderConfig

FORMAT = 4
MIN_TOKEN_WINDOW = 4


@strict
class DialogueConfig(NamesLabels, PointsAtPackage, PreTrainedConfig):
    """
    Args:
        tasks: The classes of each task, by its name; or give each as `NAME_labels=[...]`.
        encoder_config: The text encoder's config; by default, the BiLSTM's.
        encoder_name: Where the encoder's weights, or the BiLSTM's word vectors, first came from.
        freeze_encoder: Leave the encoder untrained.
        freeze_word_vectors: Leave only its input table untrained.
        frozen_layers: Leave its input table and this many of its lowest layers untrained.
        lora_rank: Train the encoder through a LoRA adapter of this rank; 0 for none.
        token_window: Read a turn in windows of this many tokens, and pool by attention in place of the mean.
        window: How many turns away a graph edge may reach. It keeps cost linear in a dialogue's length.
        calibration: For each answer, a `shift` added to the logits and a `temperature` that then divides them.
        provenance: The training data, its licence and the scores, for the model card.
        format_version: The checkpoint format. Older ones are brought up to it as they load.
    """

    sub_configs_defaults: ClassVar = {"encoder_config": SubConfigSpec(AutoConfig, BiLstmEncoderConfig.model_type)}
    head_class: ClassVar[str]
    pipeline_task: ClassVar[str]
    forecasts: ClassVar[bool] = False  # Whether its answers are about the next turn.

    tasks: Any = None
    encoder_config: Any = None
    encoder_name: str | None = None
    freeze_encoder: bool = False
    freeze_word_vectors: bool = False
    frozen_layers: int = 0
    lora_rank: int = 0
    token_window: int | None = None
    hidden_size: int = 128
    dropout: float | int = 0.2
    window: int = 64
    calibration: dict | None = None
    provenance: dict | None = None
    format_version: int = FORMAT

    def __post_init__(self, **kwargs: Any) -> None:
        if self.format_version > FORMAT:
            raise InputError(
                f"this checkpoint has format {self.format_version}, and this release reads up to {FORMAT}: "
                "upgrade hf-dialog-models"
            )
        self.format_version = FORMAT
        self.tasks = checked_tasks((self.tasks or {}) | pop_tasks(kwargs))
        if self.token_window is not None and self.token_window < MIN_TOKEN_WINDOW:
            raise InputError(f"token_window ({self.token_window}) must be at least {MIN_TOKEN_WINDOW}")
        if min(self.frozen_layers, self.lora_rank) < 0:
            raise InputError(
                f"frozen_layers ({self.frozen_layers}) and lora_rank ({self.lora_rank}) cannot be negative"
            )
        if self.window < 1 or self.hidden_size < 2 or self.hidden_size % 2:
            raise InputError(f"window ({self.window}) must be positive, and hidden_size ({self.hidden_size}) even")
        if self.lora_rank and self.freeze_encoder:
            raise InputError("lora_rank trains the encoder and freeze_encoder forbids it: choose one")
        super().__post_init__(**kwargs)
        if 0 < (positions := getattr(self.encoder_config, "max_position_embeddings", 0)) < (self.token_window or 0):
            raise InputError(f"token_window ({self.token_window}) is more than the encoder reads ({positions})")

    @classmethod
    def default_tasks(cls, found: list[str]) -> list[str]:
        """Which of a corpus's tasks to learn, when a recipe does not say."""
        return found

    @property
    def predicted(self) -> Tasks:
        """The labels of each answer: a task's name, after `next_` for a forecast."""
        return predicted_tasks(self.tasks, self.forecasts)

    @property
    def knowledge_texts(self) -> int:
        """How many short texts of commonsense come with each turn."""
        return 0

    @property
    def keys_to_ignore_at_inference(self) -> list[str]:
        return ["hidden_states", *(f"{task}_step_logits" for task in self.predicted)]

    def calibrated(self, answer: str, logits: Tensor) -> Tensor:
        """Apply the checkpoint's shift and temperature. The loss never sees them."""
        fitted = (self.calibration or {}).get(answer)
        return logits if fitted is None else (logits + logits.new_tensor(fitted["shift"])) / fitted["temperature"]

    def forget_fit(self) -> None:
        """Drop what was measured on the weights, once they change. The data's licences still bind them."""
        self.calibration = None
        self.provenance = self.provenance and {"data": self.provenance.get("data", [])}

    @property
    def public_encoder_name(self) -> str | None:
        """`encoder_name`, unless it is a path on this machine, which a checkpoint should not publish."""
        name = self.encoder_name
        return None if name is None or Path(name).is_absolute() or Path(name).exists() else name

    @classmethod
    def from_dict(cls, config_dict: dict[str, Any], **kwargs: Any) -> Any:
        try:
            renamed = {task + LABELS_SUFFIX: labels for task, labels in pop_tasks(kwargs).items()}
            if "tasks" in kwargs:  # The stock method would set it afterwards, unchecked and unsorted.
                config_dict = config_dict | {"tasks": kwargs.pop("tasks")}
                pop_tasks(config_dict)
            return super().from_dict(config_dict | renamed, **kwargs)
        except (StrictDataclassError, InputError) as error:
            raise InputError.at(kwargs.get("name_or_path", "config"), error) from error

    def save_pretrained(self, save_directory: str | os.PathLike, push_to_hub: bool = False, **kwargs: Any) -> None:
        saved = copy.deepcopy(self)
        saved.encoder_name, saved.encoder_config.name_or_path = self.public_encoder_name, ""
        saved.point_at_package(save_directory, AutoConfig=type(self).__name__, AutoModel=self.head_class)
        PreTrainedConfig.save_pretrained(saved, save_directory, push_to_hub, **kwargs)

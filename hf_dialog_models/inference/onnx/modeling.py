"""Exported models. They stand in for the torch ones wherever nothing is trained."""

import os
import shutil
from pathlib import Path
from typing import Any, ClassVar, NoReturn, Self

import numpy as np
import torch
from huggingface_hub.dataclasses import strict
from torch import Tensor
from transformers import AutoConfig
from transformers.utils import cached_file

from ...core.errors import InputError
from ...modeling.base import DialoguePreTrainedModel
from ...modeling.configuration import DialogueConfig
from ...modeling.encoder import encode_turn_tokens
from ...modeling.kinds import MODELS
from ...tokenization.processor import HUB_OPTIONS
from .nested import by_name
from .session import Session

ENCODER_FILE, HEAD_FILE = "encoder.onnx", "head.onnx"
NOT_TRAINABLE = "an exported model cannot be trained; use its original checkpoint"


class OnnxTurnEncoder:
    """Stands in for `TurnEncoder`."""

    def __init__(self, session: Session, token_window: int | None) -> None:
        self.session, self.token_window = session, token_window

    def __call__(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        return encode_turn_tokens(self.encode_group, input_ids, attention_mask, self.token_window)

    def encode_group(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        return self.session({"input_ids": input_ids, "attention_mask": attention_mask})["turn_vectors"]

    def state_dict(self) -> dict[str, Tensor]:
        """The graph's file holds its weights."""
        return {"graph": torch.from_numpy(np.memmap(self.session.path, mode="c"))}

    @property
    def text_model(self) -> NoReturn:
        raise InputError(f"{self.session.path.parent}: {NOT_TRAINABLE}")


class OnnxDialogueModel(DialoguePreTrainedModel):
    """An encoder graph, from tokens to turn vectors, and a head graph, from those to logits."""

    original: ClassVar[type[DialoguePreTrainedModel]]
    device = torch.device("cpu")
    dtype = torch.float32

    def __init__(self, config: DialogueConfig, encoder: Path, head: Path) -> None:
        super().__init__(config)
        self.encoder, self.head = Session(encoder), Session(head)

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        name = pretrained_model_name_or_path
        location = {key: kwargs[key] for key in HUB_OPTIONS & kwargs.keys()}
        config: Any = kwargs.get("config") or AutoConfig.from_pretrained(name, trust_remote_code=False, **location)
        config.name_or_path = str(name)
        files = (Path(str(cached_file(name, file, **location))) for file in (ENCODER_FILE, HEAD_FILE))
        model = cls(config, *files).eval()
        return (model, {"missing_keys": []}) if kwargs.get("output_loading_info") else model

    def save_pretrained(self, save_directory: str | os.PathLike, *args: Any, **kwargs: Any) -> None:
        self.config.save_pretrained(save_directory)
        for session in (self.encoder, self.head):
            if not (copy := Path(save_directory, session.path.name)).exists() or not copy.samefile(session.path):
                shutil.copyfile(session.path, copy)

    def train(self, mode: bool = True) -> Self:
        if mode:
            raise InputError(f"{self.name_or_path}: {NOT_TRAINABLE}")
        return super().train(False)

    @property
    def turn_encoder(self) -> Any:
        return OnnxTurnEncoder(self.encoder, self.config.token_window)

    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        *,
        speaker_ids: Tensor,
        turn_vectors: Tensor | None = None,
        **other_inputs: Tensor,
    ) -> dict[str, Tensor]:
        """Inputs as for the torch model. Result: `{task}_logits` for each task, (dialogues, turns, classes)."""
        vectors = self.read_turns(input_ids, attention_mask, turn_vectors, speaker_ids)
        inputs = {"turn_vectors": vectors, "speaker_ids": speaker_ids} | other_inputs
        return self.head(by_name(inputs | self.original.untraceable_inputs(self.config, speaker_ids)))


def _exported_class(original: Any) -> type[OnnxDialogueModel]:
    """`OnnxMirer` for MIRER, and so on. Its config has the original's fields under a type of its own."""
    kind = original.config_class.model_type
    name = f"Onnx{kind.title()}"
    common = {"__module__": __name__, "__doc__": f"An exported `{original.__name__}`."}
    names = {"model_type": f"{kind}-onnx", "head_class": name}
    config_class: Any = strict(type(f"{name}Config", (original.config_class,), common | names))
    model_class = type(name, (OnnxDialogueModel,), common | {"config_class": config_class, "original": original})
    globals().update({name: model_class, config_class.__name__: config_class})  # Where pickle looks for them.
    return model_class


EXPORTED = {kind: _exported_class(original) for kind, original in MODELS.items()}

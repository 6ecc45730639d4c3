"""Exported models. They stand in for the torch ones wherever nothing is trained."""

import os
import shutil
from pathlib import Path
from typing import Any, NoReturn, Self

import torch
from huggingface_hub.dataclasses import strict
from torch import Tensor
from torch.utils._pytree import keystr, tree_leaves_with_path
from transformers import AutoConfig
from transformers.utils import cached_file

from ...core.errors import InputError
from ...modeling.base import DialoguePreTrainedModel
from ...modeling.ceicg.configuration import CeicgConfig
from ...modeling.configuration import DialogueConfig
from ...modeling.encoder import encode_turn_tokens
from ...modeling.mirer.configuration import MirerConfig
from ...modeling.mirer.modeling import build_graphs
from ...tokenization.processor import HUB_OPTIONS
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

    @property
    def text_model(self) -> NoReturn:
        raise InputError(f"{self.session.path.parent}: {NOT_TRAINABLE}")


class OnnxDialogueModel(DialoguePreTrainedModel):
    """An encoder graph, from tokens to turn vectors, and a head graph, from those to logits."""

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
        return self.head(by_name(with_graphs(self.config, inputs)))


@strict
class OnnxMirerConfig(MirerConfig):
    model_type = "mirer-onnx"
    head_class = "OnnxMirer"


@strict
class OnnxCeicgConfig(CeicgConfig):
    model_type = "ceicg-onnx"
    head_class = "OnnxCeicg"


class OnnxMirer(OnnxDialogueModel):
    config: OnnxMirerConfig


class OnnxCeicg(OnnxDialogueModel):
    config: OnnxCeicgConfig


def with_graphs(config: DialogueConfig, inputs: dict[str, Tensor]) -> dict[str, Any]:
    """Add MIRER's graphs. Building them branches on the data, which a traced head cannot do."""
    if isinstance(config, MirerConfig):
        return {**inputs, "graphs": build_graphs(config, inputs["speaker_ids"], "fused")}
    return inputs


def by_name(inputs: dict[str, Any]) -> dict[str, Tensor]:
    """Nested tensors under flat names, such as `graphs.speakers.node_rows`."""
    leaves = tree_leaves_with_path(inputs)
    return {keystr(path).replace("['", ".").replace("']", "")[1:]: tensor for path, tensor in leaves}

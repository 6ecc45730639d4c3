"""Turns to vectors, with any `AutoModel` text encoder."""

import re
from functools import partial
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm
from torch.utils.checkpoint import checkpoint
from transformers import AutoModel, PreTrainedModel
from transformers.pytorch_utils import Conv1D

from ..core.errors import InputError
from ..kernels.backends import without_cudnn_attention
from ..tokenization.batching import length_groups
from .bilstm import BiLstmEncoder
from .configuration import DialogueConfig
from .windows import Encode, attentive_pool, encode_in_windows

# A CPU is fastest on groups that fit its cache; an accelerator on few, large calls.
CPU_GROUP_TOKENS = 1024
ACCELERATOR_GROUP_TOKENS = 131_072
# In training, only the last groups keep their activations: their turns are shortest, and their gradients come first.
# The others are computed again, so that memory stays bounded.
KEPT_GROUPS = 8
LINEAR = (nn.Linear, Conv1D)
# They serve pretraining and sentence pairs. Left trainable, they would stall distributed training.
UNUSED_XLNET_WEIGHTS = (".r_s_bias", ".seg_embed", "mask_emb")


class TurnEncoder(nn.Module):
    """A text encoder and its pooling: attention with `token_window`, else the BiLSTM's maximum or the mean."""

    def __init__(self, config: DialogueConfig) -> None:
        super().__init__()
        self.config = config
        self.salience = Salience(config.encoder_config.hidden_size) if config.token_window else None
        self.adopt(AutoModel.from_config(config.encoder_config))

    def adopt(self, text_model: PreTrainedModel) -> None:
        """Encode with `text_model`, adapted and frozen as the config says."""
        self.text_model: Any = text_model
        if getattr(text_model, "pooler", None) is not None:
            text_model.register_module("pooler", None)  # Unused weights would stall distributed training.
        if self.config.lora_rank:
            from peft import LoraConfig, get_peft_model  # Slow to import, and only training needs it.

            rank, modules = self.config.lora_rank, text_model.named_modules()
            adapted = [name for name, module in modules if isinstance(module, LINEAR) and self._above_frozen(name)]
            if not adapted:
                raise InputError("lora_rank finds no linear layer to adapt in this encoder, above frozen_layers")
            self.text_model = get_peft_model(text_model, LoraConfig(r=rank, lora_alpha=rank, target_modules=adapted))
        self.freeze()
        self.train(self.training)

    def take_pooling(self, other: "TurnEncoder") -> None:
        """Pool as `other` has learnt to, if both pool by attention."""
        if self.salience is not None and other.salience is not None:
            self.salience.load_state_dict(other.salience.state_dict())

    def freeze(self) -> None:
        """Turn off the gradients of whatever the config says is not trained."""
        for name, weight in self.text_model.named_parameters():
            trained = "lora_" in name if self.config.lora_rank else not self.config.freeze_encoder
            weight.requires_grad_(trained and self._above_frozen(name) and not name.endswith(UNUSED_XLNET_WEIGHTS))
        if self.config.freeze_word_vectors:
            self.word_vectors.requires_grad_(False)
        if self.salience is not None:
            self.salience.requires_grad_(not self.config.freeze_encoder)

    def _above_frozen(self, name: str) -> bool:
        layer = re.search(r"\.(\d+)\.", name)
        return (int(layer[1]) if layer else 0) >= self.config.frozen_layers

    def merge_lora(self) -> None:
        """Fold the adapter into the encoder's own weights."""
        if self.config.lora_rank:
            self.config.lora_rank = 0
            self.adopt(self.text_model.merge_and_unload())

    @property
    def word_vectors(self) -> nn.Embedding:
        return self.text_model.get_input_embeddings()

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.text_model.train(mode and not self.config.freeze_encoder)  # No dropout, so features can be reused.
        return self

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        """(turns, tokens), right-padded -> (turns, encoder size)."""
        return encode_turn_tokens(self.encode_group, input_ids, attention_mask, self.config.token_window)

    def encode_group(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        with without_cudnn_attention(input_ids.device):
            states = self.text_model(input_ids=input_ids, attention_mask=attention_mask)[0]
        if self.salience is not None:
            return attentive_pool(states, self.salience(states), attention_mask)
        return (max_pool if isinstance(self.text_model, BiLstmEncoder) else mean_pool)(states, attention_mask)


class Salience(nn.Module):
    """How much each token matters. It starts level, which makes attention the mean."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.direction = nn.Parameter(torch.zeros(size))

    def reset_parameters(self) -> None:
        nn.init.zeros_(self.direction)

    def forward(self, states: Tensor) -> Tensor:
        # Not a matrix product, which an int8 export would round.
        return (layer_norm(states, self.direction.shape) * self.direction).sum(-1)


class TurnNorm(nn.Module):
    """Centres and scales turn vectors. RoBERTa's are all nearly parallel, so the layers above would see little."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.centre = nn.Parameter(torch.zeros(size))

    def reset_parameters(self) -> None:
        nn.init.zeros_(self.centre)

    def forward(self, vectors: Tensor) -> Tensor:
        return layer_norm(vectors - self.centre, self.centre.shape)


def encode_turn_tokens(encode_group: Encode, input_ids: Tensor, mask: Tensor, token_window: int | None) -> Tensor:
    """(turns, tokens) -> (turns, size), given what encodes one group of texts."""
    encode = partial(encode_by_length, encode_group)
    return encode_in_windows(encode, input_ids, mask, token_window) if token_window else encode(input_ids, mask)


def encode_by_length(encode: Encode, input_ids: Tensor, mask: Tensor) -> Tensor:
    """Call `encode` on groups of rows of similar length, each cut to its own width, and restore the rows' order."""
    budget = CPU_GROUP_TOKENS if input_ids.is_cpu else ACCELERATOR_GROUP_TOKENS
    groups = [(rows.to(mask.device), width) for rows, width in length_groups(mask.sum(1).cpu(), budget)]
    parts, tokens_left = [], sum(len(rows) * width for rows, width in groups)
    # A far larger batch would gain little time by keeping any, and needs the room for its graphs.
    kept_tokens = KEPT_GROUPS * budget if tokens_left <= 4 * KEPT_GROUPS * budget else 0
    for rows, width in groups:
        recompute = torch.is_grad_enabled() and tokens_left > kept_tokens
        tokens_left -= len(rows) * width
        run = partial(checkpoint, encode, use_reentrant=False) if recompute else encode
        parts.append(run(input_ids[rows, :width], mask[rows, :width]))
    vectors = torch.cat(parts)
    return vectors.index_select(0, torch.cat([rows for rows, _ in groups]).argsort())


def mean_pool(states: Tensor, mask: Tensor) -> Tensor:
    """(..., steps, size) and (..., steps) -> (..., size); zeros where the mask admits nothing."""
    return (states * mask.unsqueeze(-1)).sum(-2) / mask.sum(-1, keepdim=True).clamp(min=1)


def max_pool(states: Tensor, mask: Tensor) -> Tensor:
    return states.masked_fill(mask.unsqueeze(-1) == 0, -torch.inf).max(-2).values


def pad_turns(vectors: Tensor, turn_mask: Tensor) -> Tensor:
    """(real turns, size) -> (dialogues, turns, size), with zeros for padding."""
    return vectors.new_zeros(*turn_mask.shape, vectors.shape[-1]).index_put((turn_mask,), vectors)

"""What both models share: loading, initialisation, the encoder and the form of the loss."""

import copy
import json
import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import torch
from huggingface_hub import HfApi
from huggingface_hub.errors import RemoteEntryNotFoundError
from safetensors import SafetensorError
from torch import Tensor, nn
from transformers import AutoModel, PreTrainedModel

from ..core.drafts import scratch_folder
from ..core.errors import InputError
from ..core.tasks import task_key
from ..knowledge import Knowledge
from ..tokenization.collator import NO_LABEL
from ..tokenization.processor import DialogueProcessor
from .card import CARD_FILE, is_edited, update_card
from .configuration import DialogueConfig
from .encoder import TurnEncoder, pad_turns
from .per_task import DialogueOutput

WEIGHT_FILES = ["model.safetensors", "model-*-of-*.safetensors", "model.safetensors.index.json"]


class DialoguePreTrainedModel(PreTrainedModel):
    config: DialogueConfig
    base_model_prefix = "model"
    accepts_loss_kwargs = True
    supports_gradient_checkpointing = True
    _supports_sdpa = True
    _supports_flash_attn = True

    @classmethod
    def from_encoder(cls, encoder: Any, **settings: Any) -> Self:
        """A new model on a pretrained text encoder (a Hub id, a folder or a model). `settings` go to the config."""
        if isinstance(encoder, str):
            settings = {"encoder_name": encoder} | settings
            encoder = AutoModel.from_pretrained(encoder, dtype=torch.float32)
        config_class: Any = cls.config_class
        model = cls(config_class(encoder_config=encoder.config, **settings))
        model.turn_encoder.adopt(encoder)
        return model

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            loaded: Any = super().from_pretrained(pretrained_model_name_or_path, *args, **kwargs)
        except SafetensorError as error:
            raise InputError(
                f"{pretrained_model_name_or_path}: the weights are truncated or damaged ({error})"
            ) from error
        except RuntimeError as error:
            if "ignore_mismatched_sizes" not in str(error):
                raise
            raise InputError(
                f"{pretrained_model_name_or_path}: the weights do not have the sizes that the config gives"
            ) from error
        model = loaded[0] if isinstance(loaded, tuple) else loaded
        model.turn_encoder.freeze()  # Loading makes every weight trainable.
        return loaded

    @classmethod
    def register_for_auto_class(cls, auto_class: Any = None) -> None:
        """Do nothing: the config saves what a process without this package's import needs."""

    def save_pretrained(self, save_directory: str | os.PathLike, *args: Any, **kwargs: Any) -> None:
        super().save_pretrained(save_directory, *args, **kwargs)
        if (card := Path(save_directory, CARD_FILE)).exists() and not is_edited(card):  # It is the old weights'.
            update_card(card, self.config, Path(save_directory).name)

    def save_checkpoint(
        self,
        folder: str | os.PathLike,
        processor: DialogueProcessor,
        name: str | None = None,
        tags: Sequence[str] = (),
        **save_options: Any,
    ) -> None:
        """Save all that a pipeline needs, and a model card that calls the model `name`. An edited card is kept."""
        self.save_pretrained(folder, **save_options)
        self.fitted_processor(processor).save_pretrained(folder)
        update_card(Path(folder, CARD_FILE), self.config, name or Path(folder).name, tags)

    def fitted_processor(self, processor: DialogueProcessor) -> DialogueProcessor:
        """A copy that numbers labels as this model does."""
        fitted = copy.copy(processor)
        fitted.tasks, fitted.forecast = self.config.tasks, self.config.forecasts
        return fitted

    def push_to_hub(
        self,
        repo_id: str,
        *,
        processor: DialogueProcessor | None = None,
        private: bool | None = None,
        token: str | bool | None = None,
        revision: str | None = None,
        tags: Sequence[str] | None = None,
        max_shard_size: int | str | None = None,
        **upload_options: Any,
    ) -> str:
        """Upload the model, its processor (by default, the one it was loaded beside) and its card in one commit.

        A card that was edited on the Hub stays. Failing that, one that was edited in the model's folder is uploaded.
        """
        if processor is None:
            if not self.name_or_path:
                raise InputError("pass processor=...: nobody could use the model without it")
            processor = DialogueProcessor.from_pretrained(self.name_or_path, token=token)
        hub = HfApi(token=token)
        repo_id = hub.create_repo(repo_id, private=private, exist_ok=True).repo_id
        with scratch_folder() as folder:
            card, upload = Path(folder, "upload", CARD_FILE), Path(folder, "upload")
            upload.mkdir()
            with suppress(RemoteEntryNotFoundError):  # A cache of its own, so that an old copy cannot answer.
                shutil.copyfile(hub.hf_hub_download(repo_id, CARD_FILE, revision=revision, cache_dir=folder), card)
            if not is_edited(card) and (local := self._edited_local_card()):
                shutil.copyfile(local, card)
            sharding = {"max_shard_size": max_shard_size} if max_shard_size else {}
            self.save_checkpoint(upload, processor, repo_id, tags or (), **sharding)
            upload_options.setdefault("delete_patterns", WEIGHT_FILES)  # Else an old whole file would hide shards.
            return hub.upload_folder(repo_id=repo_id, folder_path=upload, revision=revision, **upload_options)

    def _edited_local_card(self) -> Path | None:
        """Not if the model has been trained since it was loaded, since that card gives the old scores."""
        if not self.name_or_path or not is_edited(card := Path(self.name_or_path, CARD_FILE)):
            return None
        saved = json.loads(card.with_name("config.json").read_bytes())
        return card if saved.get("provenance") == self.config.provenance else None

    @classmethod
    def untraceable_inputs(cls, config: Any, speaker_ids: Tensor) -> dict[str, Any]:
        """What `forward` can work out for itself, but only by branching on the data. An export is handed these."""
        return {}

    @property
    def turn_encoder(self) -> TurnEncoder:
        return self.base_model.encoder  # type: ignore[return-value]

    def get_input_embeddings(self) -> nn.Module:
        return self.turn_encoder.word_vectors

    def load_knowledge(self, **locations: Any) -> Knowledge | None:
        """The commonsense sources that this model reads, if any. `locations` are `Knowledge`'s `atomic` and `comet`."""
        if sources := getattr(self.config, "knowledge", None):
            return Knowledge(sources, **locations)
        if any(locations.values()):
            raise InputError("this model uses no knowledge, so it takes neither an ATOMIC file nor a COMET model")
        return None

    def _init_weights(self, module: nn.Module) -> None:
        # The stock N(0, 0.02) suits deep transformers; these small layers learn faster from torch's own defaults.
        if isinstance(module, nn.Embedding):
            nn.init.normal_(module.weight, std=module.embedding_dim**-0.5)
        elif callable(reset := getattr(module, "reset_parameters", None)):
            reset()

    def read_turns(
        self,
        input_ids: Tensor | None,
        attention_mask: Tensor | None,
        turn_vectors: Tensor | None,
        speaker_ids: Tensor,
    ) -> Tensor:
        """Each turn's vector, (dialogues, turns, encoder size): as given, or encoded from the real turns' tokens."""
        if self.training and torch.is_grad_enabled():  # Here, because a caller may bring a loss of its own.
            self.config.forget_fit()
        if turn_vectors is not None:
            return turn_vectors
        if input_ids is None or attention_mask is None:
            raise InputError("give input_ids and attention_mask, or turn_vectors")
        turn_mask = speaker_ids >= 0
        return pad_turns(self.turn_encoder(input_ids[turn_mask], attention_mask[turn_mask]), turn_mask)

    def targets(
        self, labels: Tensor, class_ids: Tensor | None, class_votes: Tensor | None, key: Tensor | None
    ) -> list[tuple[Tensor, Tensor]]:
        """Every loss starts here. Result: for each task, the class ids and votes of `gold_log_probabilities`."""
        config = self.config
        if labels.shape[-1] != len(config.tasks) or (key is not None and (key != task_key(config.predicted)).any()):
            raise InputError(
                "the processor's labels are not this model's: make it with "
                f"tasks={config.tasks}, forecast={config.forecasts}"
            )
        first = labels.unsqueeze(-1)
        class_ids = first if class_ids is None else class_ids
        changed = class_ids[..., :1] != first  # `labels` has the last word, so that a caller may mask or change it.
        allowed = torch.cat([first, class_ids[..., 1:].masked_fill(changed, NO_LABEL)], dim=-1)
        votes = torch.zeros_like(first) if class_votes is None else class_votes.masked_fill(changed, 0)
        return list(zip(allowed.unbind(2), votes.unbind(2), strict=True))

    def output(self, loss: Tensor | None, logits: dict[str, Tensor], **more: Any) -> DialogueOutput:
        """The result of `forward`, with each answer's logits calibrated."""
        answers = {f"{task}_logits": self.config.calibrated(task, raw) for task, raw in logits.items()}
        return DialogueOutput(
            {key: part for key, part in ({"loss": loss} | answers | more).items() if part is not None}
        )

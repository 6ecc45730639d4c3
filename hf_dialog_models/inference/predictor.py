"""One model, ready to answer: from texts to turn vectors, and from those to columns of labels."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch
from torch import Tensor
from xxhash import xxh3_128

from ..core.errors import InputError
from ..core.records import per_conversation
from ..knowledge import Knowledge
from ..modeling.base import DialoguePreTrainedModel
from ..modeling.negativity import negativity
from ..modeling.predict import encode_turns, predict_logits, with_turn_vectors
from ..tokenization.processor import DialogueProcessor

NO_TOKEN_LIMIT = 2**31
GLANCED_BYTES = 256
HISTORY_OF_CONFIG = {"_name_or_path", "architectures", "dtype", "transformers_version"}


@dataclass(eq=False)
class Predictor:
    model: DialoguePreTrainedModel
    processor: DialogueProcessor
    knowledge: Knowledge | None = None
    return_knowledge: bool = False
    _fingerprints: dict[str, str] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        if self.return_knowledge and self.knowledge is None:
            raise InputError("this model uses no knowledge, so there is none to return")

    def encode(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Each text's vector, (texts, encoder size), and whether its end was cut off."""
        input_ids, truncated = self.processor.tokenize(texts)
        vectors = encode_turns(self.model, input_ids, self.processor.collator.pad_token_id)
        return vectors.float().numpy(), np.array(truncated)

    def look_up(self, texts: Sequence[str]) -> pa.Array:
        """The phrases of commonsense for each text, a field a source; null for a model that reads none."""
        if self.knowledge is None:
            return pa.nulls(len(texts))
        return pa.StructArray.from_arrays(list(zip(*self.knowledge.lookup(texts), strict=True)), self.knowledge.fields)

    def answer(self, table: pa.Table, vectors: Tensor, phrases: Any, all_scores: bool) -> dict[str, pa.Array]:
        """The columns that this model adds to a turn table, given what `encode` and `look_up` made of its texts."""
        rows = self.processor.number_speakers(table)
        if self.knowledge is not None:
            tokens = [self.processor.tokenize(part.to_pylist())[0] for part in phrases.flatten()]
            for row, share in zip(rows, per_conversation(table, list(zip(*tokens, strict=True))), strict=True):
                row["knowledge_ids"] = share
        rows = with_turn_vectors(rows, vectors.to(self.model.dtype))
        logits = predict_logits(self.model, rows, self.processor.collator.pad_token_id)

        config, columns = self.model.config, {}
        blank = pc.utf8_length(pc.utf8_trim_whitespace(table["text"])).to_numpy() == 0
        for name, labels in config.predicted.items():
            scores = logits[name].softmax(-1)
            best, ids = scores.max(-1)
            columns[name] = pa.array(labels).take(pa.array(ids.numpy(), mask=blank))
            columns[f"{name}_score"] = _floats(best, blank)
            if all_scores:
                each = [_floats(label_scores, blank) for label_scores in scores.T]
                columns[f"{name}_scores"] = pa.StructArray.from_arrays(each, labels, mask=pa.array(blank))
        columns |= {name: _floats(values, blank) for name, values in negativity(config, logits).items()}
        return columns | ({"knowledge": phrases} if self.return_knowledge else {})

    def reading_up_to(self, tokens: int | None) -> Self:
        """The same model with another limit on a turn's length. It is never more than the encoder can take."""
        tokenizer, config = self.processor.tokenizer, self.model.config
        if tokens is not None and tokens <= tokenizer.num_special_tokens_to_add():
            raise InputError(f"max_length ({tokens}) leaves no room for a turn's words")
        limits = [tokens or NO_TOKEN_LIMIT]
        if not config.token_window:
            limits += [tokenizer.model_max_length, getattr(config.encoder_config, "max_position_embeddings", 0)]
        processor = copy.copy(self.processor)
        processor.max_length = min(limit for limit in limits if limit > 0)
        return replace(self, processor=processor)

    def take_encoder(self, other: Self) -> None:
        """Use the encoder and the tokenizer of a model with the same fingerprint, and free this one's."""
        body = self.model.base_model
        del body.encoder
        for weight in self.model.parameters():
            if weight.is_cpu:  # Any one of them would keep the checkpoint's whole file mapped.
                weight.data = weight.data.clone()
        body.encoder, self.processor.tokenizer = other.model.base_model.encoder, other.processor.tokenizer

    def fingerprint(self) -> str:
        """Equal for two models only if they make the same vector of every text.

        Reading every weight is slow, so that is done again only if a glance at each shows that they have changed.
        """
        config, processor = self.model.config, self.processor
        encoder = {key: value for key, value in config.encoder_config.to_dict().items() if key not in HISTORY_OF_CONFIG}
        settings = repr((sorted(encoder.items()), config.token_window, processor.max_length, processor.text_rules))
        weights = [weight.flatten().view(torch.uint8) for weight in self.model.turn_encoder.state_dict().values()]
        glance = _digest(settings, [weight[:GLANCED_BYTES] for weight in weights])
        if glance not in self._fingerprints:
            processor.tokenize([])  # A tokenizer's state includes the limit that it last ran with.
            self._fingerprints = {glance: _digest(settings + processor.tokenizer.backend_tokenizer.to_str(), weights)}
        return self._fingerprints[glance]


def _floats(values: Tensor, blank: np.ndarray) -> pa.Array:
    return pa.array(values.double().numpy(), mask=blank)


def _digest(settings: str, weights: list[Tensor]) -> str:
    digest = xxh3_128(settings.encode())
    for weight in weights:
        digest.update(weight.numpy(force=True).data)
    return digest.hexdigest()

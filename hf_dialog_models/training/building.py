"""The untrained model and the processor that a recipe asks for."""

from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from transformers import AutoModel, AutoTokenizer, PreTrainedConfig

from ..core.errors import InputError
from ..core.labels import normalize_label
from ..modeling.base import DialoguePreTrainedModel
from ..modeling.bilstm import BiLstmEncoder, BiLstmEncoderConfig, input_table
from ..modeling.configuration import DialogueConfig
from ..starters import find_config, load_model
from ..tokenization.processor import DialogueProcessor
from ..tokenization.words import glove_table, word_tokenizer
from .recipe import DERIVED_CONFIG_FIELDS, MODELS, Recipe
from .sources import Record

RANDOM_VECTOR_SIZE = 300
NOT_INHERITED = DERIVED_CONFIG_FIELDS | {"act_labels", "emotion_labels"} | {f.name for f in fields(PreTrainedConfig)}


def build(
    recipe: Recipe, train: Sequence[Record], validation: Sequence[Record]
) -> tuple[DialoguePreTrainedModel, DialogueProcessor]:
    run, model_class = recipe.run, MODELS[recipe.run.model]
    columns = {"emotion_labels": "emotions"} | ({"act_labels": "acts"} if run.model == "mirer" else {})
    found = {
        key: find_labels([*train, *validation], column, run.label_aliases or {}) for key, column in columns.items()
    }
    settings = found | recipe.config
    if not any(settings[key] for key in columns):
        raise InputError(f"{run.dataset}: has no {' or '.join(columns.values())} to learn")

    if run.start_from:
        parent, parent_processor = load_model(run.start_from)
        model, tokenizer = _inherit(parent, model_class, settings), parent_processor.tokenizer
    elif run.encoder == "bilstm":
        tokenizer, table = _word_vectors(run.word_vectors, train)
        name = run.word_vectors if run.word_vectors and not Path(run.word_vectors).is_file() else None
        model = model_class.from_encoder(
            _bilstm(table, model_class.config_class(**settings)), encoder_name=name, **settings
        )
    elif isinstance(find_config(run.encoder), DialogueConfig):
        raise InputError(f"{run.encoder}: is a whole dialogue model, not an encoder; pass it as --start_from")
    else:
        tokenizer, model = AutoTokenizer.from_pretrained(run.encoder), model_class.from_encoder(run.encoder, **settings)
    labels = {key: settings[key] for key in columns}
    processor = DialogueProcessor(
        tokenizer, **labels, forecast=run.model == "ceicg", max_length=run.max_length, label_aliases=run.label_aliases
    )
    return model, processor


def find_labels(records: Sequence[Record], column: str, aliases: dict[str, str]) -> list[str]:
    """The labels in a column, sorted, each in the first spelling met."""
    renamed = {normalize_label(alias): name for alias, name in aliases.items()}
    spellings: dict[str | None, str] = {}
    for label in dict.fromkeys(label for record in records for label in record[column] if label):
        label = renamed.get(normalize_label(label), label)
        spellings.setdefault(normalize_label(label), label)
    return sorted(spellings.values())


def _word_vectors(source: str | None, train: Sequence[Record]) -> tuple[Any, Tensor]:
    """A tokenizer and its vectors: from a GloVe file, from an encoder's input table, or at random."""
    if source is not None and not Path(source).is_file():
        if Path(source).suffix in (".txt", ".gz", ".zip"):
            raise InputError(f"{source}: no such file of word vectors")
        table = input_table(AutoModel.from_pretrained(source, dtype=torch.float32))
        return AutoTokenizer.from_pretrained(source), table
    tokenizer = word_tokenizer(text for record in train for text in record["utterances"])
    if source is None:
        return tokenizer, torch.randn(len(tokenizer), RANDOM_VECTOR_SIZE)
    return tokenizer, glove_table(Path(source), tokenizer.get_vocab())


def _bilstm(table: Tensor, config: Any) -> BiLstmEncoder:
    words, size = table.shape
    sizes = {"vocab_size": words, "embedding_size": size, "hidden_size": config.hidden_size}
    encoder = BiLstmEncoder(BiLstmEncoderConfig(**sizes, dropout=config.dropout))
    encoder.embed_tokens.load_state_dict({"weight": table})
    return encoder


def _inherit(parent: DialoguePreTrainedModel, model_class: Any, settings: dict[str, Any]) -> DialoguePreTrainedModel:
    """A model on the parent's encoder. One of the parent's kind also takes its settings and every weight that fits."""
    lineage = {"encoder_name": parent.config.encoder_name, "provenance": parent.config.provenance}
    if not isinstance(parent, model_class):
        return model_class.from_encoder(parent.turn_encoder.text_model, **lineage, **settings)
    inherited = {f.name: getattr(parent.config, f.name) for f in fields(parent.config) if f.name not in NOT_INHERITED}
    weights = {name: weight for name, weight in parent.state_dict().items() if not name.startswith("model.encoder.")}
    model = model_class.from_encoder(parent.turn_encoder.text_model, **lineage, **inherited | settings)

    for name, weight in model.state_dict().items():
        if (old := weights.get(name)) is None or old.shape[1:] != weight.shape[1:]:
            continue
        if "decoders." in name or "label_embeddings." in name:  # A row a label: keep those of the same name.
            key = "act_labels" if ".act." in name else "emotion_labels"
            known = [normalize_label(label) for label in getattr(parent.config, key)]
            for row, label in enumerate(map(normalize_label, getattr(model.config, key))):
                if label in known:
                    weight[row] = old[known.index(label)]
        elif old.shape == weight.shape:
            weight.copy_(old)
    return model

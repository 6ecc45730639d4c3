"""The untrained model and the processor that a recipe asks for."""

from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import pyarrow as pa
import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer, PreTrainedConfig

from ..core.errors import InputError
from ..core.labels import label_parts, normalize_label
from ..core.tasks import Tasks, pop_tasks
from ..core.turns import labelled_tasks
from ..hub.loading import find_config, load_model
from ..hub.slim import Loaded, base_of, is_slim, load_slim
from ..modeling.base import DialoguePreTrainedModel
from ..modeling.bilstm import BiLstmEncoder, BiLstmEncoderConfig, input_table
from ..modeling.configuration import DialogueConfig
from ..modeling.kinds import MODELS
from ..modeling.per_task import PerTask
from ..reading import ReadOptions
from ..tokenization.processor import DEFAULT_MAX_LENGTH, DialogueProcessor
from ..tokenization.text import DEFAULT_TEXT_RULES
from ..tokenization.words import glove_table, word_tokenizer
from .mixture import labels_of
from .recipe import DERIVED_CONFIG_FIELDS, Recipe

RANDOM_VECTOR_SIZE = 300
NOT_INHERITED = DERIVED_CONFIG_FIELDS | {"tasks"} | {f.name for f in fields(PreTrainedConfig)}
NO_LABELS = "has no labels to learn; name their columns with --label"
ENCODING_FIELDS = ("token_window", "frozen_layers")


def build(recipe: Recipe, train: pa.Table, validation: pa.Table, start: Loaded | None = None) -> Loaded:
    """`start` is the recipe's `start_from`, if that is loaded already. It gives up its encoder."""
    run, model_class = recipe.run, MODELS[recipe.run.model]
    config_class: Any = model_class.config_class
    settings = dict(recipe.config)
    stated = (settings.get("tasks") or {}) | pop_tasks(settings)
    names = learnt_tasks(recipe, train)
    found = {task: find_labels([train, validation], task, run.label_aliases or {}) for task in names}
    settings["tasks"] = found | stated
    if not any(settings["tasks"].values()):
        raise InputError(f"{run.dataset}: {NO_LABELS}")

    max_length: int | None = DEFAULT_MAX_LENGTH
    text_rules = DEFAULT_TEXT_RULES if run.text_rules is None else run.text_rules
    if run.keep_adapter:
        start = _with_adapter(run.start_from or "start_from", settings)
    if start := start or (load_model(run.start_from) if run.start_from else None):
        parent, earlier = start
        model, tokenizer = parent if run.keep_adapter else _inherit(parent, model_class, settings), earlier.tokenizer
        max_length, text_rules = earlier.max_length, earlier.text_rules if run.text_rules is None else text_rules
    elif run.encoder == "bilstm":
        tokenizer, table = _word_vectors(run.word_vectors, train["text"].to_pylist(), text_rules)
        name = run.word_vectors if run.word_vectors and not Path(run.word_vectors).is_file() else None
        bilstm = _bilstm(table, config_class(**settings), run.encoder_settings or {})
        model = model_class.from_encoder(bilstm, encoder_name=name, **settings)
    elif isinstance(encoder_config := find_config(run.encoder), DialogueConfig):
        raise InputError(f"{run.encoder}: is a whole dialogue model, not an encoder; pass it as --start_from")
    elif unknown := [key for key in run.encoder_settings or {} if not hasattr(encoder_config, key)]:
        raise InputError(f"encoder_settings: the config of {run.encoder} has no {unknown[0]!r}")
    else:
        encoder = AutoModel.from_pretrained(run.encoder, dtype=torch.float32, **run.encoder_settings or {})
        model = model_class.from_encoder(encoder, encoder_name=run.encoder, **settings)
        tokenizer = AutoTokenizer.from_pretrained(run.encoder)

    max_length = None if run.max_length == "whole" else run.max_length or max_length
    if max_length is None and not (
        model.config.token_window or isinstance(model.turn_encoder.text_model, BiLstmEncoder)
    ):
        raise InputError("to read whole turns, this encoder needs a token_window")
    config = model.config
    return model, DialogueProcessor(
        tokenizer, config.tasks, config.forecasts, max_length, run.label_aliases, text_rules
    )


def learnt_tasks(recipe: Recipe, train: pa.Table) -> Sequence[str]:
    """The columns that were named, or else those that the kind of model learns by default."""
    named = ReadOptions(**recipe.read_options).label
    if empty := [task for task in named if task not in labelled_tasks(train)]:
        raise InputError(f"--label {empty[0]}: the training data has no such labels")
    config_class: Any = MODELS[recipe.run.model].config_class
    return named or config_class.default_tasks(labelled_tasks(train))


def find_labels(tables: Sequence[pa.Table], task: str, aliases: dict[str, str]) -> list[str]:
    """A task's labels, sorted, each in the first spelling met."""
    renamed = {normalize_label(alias): name for alias, name in aliases.items()}
    spellings: dict[str | None, str] = {}
    cells = dict.fromkeys(cell for table in tables for cell in labels_of(table, task) if cell)
    for label in (part.strip() for cell in cells for part, _ in label_parts(cell) if normalize_label(part)):
        label = renamed.get(normalize_label(label), label)
        spellings.setdefault(normalize_label(label), label)
    return sorted(spellings.values())


def _word_vectors(source: str | None, texts: list[str], text_rules: Sequence[str]) -> tuple[Any, Tensor]:
    """A tokenizer and its vectors: from a GloVe file, from an encoder's input table, or at random."""
    if source is not None and not Path(source).is_file():
        if Path(source).suffix in (".txt", ".gz", ".zip"):
            raise InputError(f"{source}: no such file of word vectors")
        table = input_table(AutoModel.from_pretrained(source, dtype=torch.float32))
        return AutoTokenizer.from_pretrained(source), table
    tokenizer = word_tokenizer(texts, text_rules)
    if source is None:
        return tokenizer, torch.randn(len(tokenizer), RANDOM_VECTOR_SIZE)
    return tokenizer, glove_table(Path(source), tokenizer.get_vocab())


def _bilstm(table: Tensor, config: Any, changes: dict[str, Any]) -> BiLstmEncoder:
    words, size = table.shape
    settings = {"hidden_size": config.hidden_size, "dropout": config.dropout}
    if unknown := changes.keys() - settings.keys():
        raise InputError(f"encoder_settings: the BiLSTM takes {' and '.join(settings)}, not {min(unknown)!r}")
    encoder = BiLstmEncoder(BiLstmEncoderConfig(vocab_size=words, embedding_size=size, **settings | changes))
    encoder.embed_tokens.load_state_dict({"weight": table})
    return encoder


def _with_adapter(name: str, settings: dict[str, Any]) -> Loaded:
    if not is_slim(folder := Path(name)) or "encoder" not in base_of(folder):
        raise InputError(f"{name}: keep_adapter needs the folder of a slim checkpoint that builds on an encoder")
    model, processor = load_slim(folder)
    if changed := [key for key, value in settings.items() if getattr(model.config, key) != value]:
        raise InputError(f"{name}: keep_adapter trains this model as it is, so its {changed[0]} cannot change")
    return model, processor


def _inherit(parent: DialoguePreTrainedModel, model_class: Any, settings: dict[str, Any]) -> DialoguePreTrainedModel:
    """A model on the parent's encoder. One of the parent's kind also takes its settings and every weight that fits."""
    lineage = {"encoder_name": parent.config.encoder_name, "provenance": parent.config.provenance}
    same_kind = isinstance(parent, model_class)
    names = [f.name for f in fields(parent.config) if f.name not in NOT_INHERITED] if same_kind else ENCODING_FIELDS
    inherited = {name: getattr(parent.config, name) for name in names}
    weights = {name: weight for name, weight in parent.state_dict().items() if not name.startswith("model.encoder.")}
    model = model_class.from_encoder(parent.turn_encoder.text_model, **lineage, **inherited | settings)
    model.turn_encoder.take_pooling(parent.turn_encoder)
    if not same_kind:
        return model

    old_labels, new_labels = _row_labels(parent), _row_labels(model)
    for name, weight in model.state_dict().items():
        if (old := weights.get(name)) is None or old.shape[1:] != weight.shape[1:]:
            continue
        if name in new_labels:  # Keep the rows of labels with the same name.
            for row, label in enumerate(new_labels[name]):
                if label in old_labels[name]:
                    weight[row] = old[old_labels[name].index(label)]
        elif old.shape == weight.shape:
            weight.copy_(old)
    return model


def _row_labels(model: DialoguePreTrainedModel) -> dict[str, list[str | None]]:
    """The labels of each weight that has a row a label."""
    labels: Tasks = model.config.tasks | model.config.predicted
    return {
        name: [normalize_label(label) for label in labels[task]]
        for prefix, modules in model.named_modules()
        if isinstance(modules, PerTask)
        for task, module in modules.items()
        if isinstance(module, nn.Linear | nn.Embedding)
        for name, _ in module.named_parameters(f"{prefix}.{modules.child_names[task]}")
    }

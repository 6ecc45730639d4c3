"""Dialogues to token, speaker and label ids."""

import os
from collections.abc import Mapping, Sequence
from json import JSONDecodeError
from threading import Lock
from typing import Any

import pyarrow as pa
from transformers import BatchFeature, PreTrainedTokenizerBase, ProcessorMixin
from transformers.utils import cached_file

from ..core.errors import InputError
from ..core.forecast import resolve_addressees, with_forecast_targets
from ..core.records import Record, from_records, label_key, per_conversation
from ..core.tasks import NEXT, NamesLabels, Tasks, checked_tasks, pop_tasks, predicted_tasks, task_key
from ..core.turns import labelled_tasks, with_columns
from ..remote_code import PointsAtPackage
from .collator import PADDING, DialogueCollator
from .labels import encode_labels
from .text import DEFAULT_TEXT_RULES, TEXT_RULES, normalize_text

DEFAULT_MAX_LENGTH = 256
SAVED_FILES = ("processor_config.json", "tokenizer.json", "tokenizer_config.json")
HUB_OPTIONS = {"cache_dir", "local_files_only", "revision", "subfolder", "token"}
_TOKENIZING = Lock()  # The limit is part of a tokenizer's state, and threads may each want their own.

Row = dict[str, Any]  # One dialogue as a model reads it: lists with an entry a turn.


class DialogueProcessor(NamesLabels, PointsAtPackage, ProcessorMixin):
    """Prepares one dialogue or a batch of them, so it serves `datasets.map` with or without `batched=True`.

    Args:
        tasks: The model's classes for each task; or give each as `NAME_labels=[...]`. Labels match them whatever their
            case and outer spaces, and `a|b` allows either.
        forecast: Prepare for a forecast: addressees, next-turn labels and any `knowledge` column.
        max_length: The most tokens read from a turn; never more than the encoder's window. `None` reads it all, which
            needs a model with `token_window`, or the BiLSTM.
        label_aliases: Other names for labels, such as `{"joy": "happiness"}`.
        text_rules: How text is normalised: names from `TEXT_RULES`, in order.
    """

    tokenizer: PreTrainedTokenizerBase

    def __init__(
        self,
        tokenizer: PreTrainedTokenizerBase,
        tasks: Tasks | None = None,
        forecast: bool = False,
        max_length: int | None = DEFAULT_MAX_LENGTH,
        label_aliases: dict[str, str] | None = None,
        text_rules: Sequence[str] = DEFAULT_TEXT_RULES,
        **named_labels: list[str] | None,
    ) -> None:
        self.tasks = checked_tasks((tasks or {}) | pop_tasks(named_labels))
        if named_labels:
            raise InputError(f"unknown processor setting {min(named_labels)!r}")
        if max_length is not None and max_length <= tokenizer.num_special_tokens_to_add():
            raise InputError(f"max_length ({max_length}) leaves no room for a turn's words")
        if unknown := set(text_rules) - TEXT_RULES.keys():
            raise InputError(f"unknown text rule {min(unknown)!r}; choose from {', '.join(TEXT_RULES)}")
        super().__init__(tokenizer)
        self.forecast, self.label_aliases, self.text_rules = forecast, label_aliases, list(text_rules)
        self.max_length = max_length and min(max_length, tokenizer.model_max_length)

    @property
    def collator(self) -> DialogueCollator:
        return DialogueCollator(self.tokenizer.pad_token_id or 0)

    @property
    def model_input_names(self) -> list[str]:
        return ["speaker_ids", "input_ids", "attention_mask"]

    def __call__(self, dialogues: Mapping[str, Any], return_tensors: str | None = None) -> Any:
        """`dialogues` holds `utterances` and, at will, `speakers` and each task's labels under its plural.

        The result has lists with an entry a turn or, with `return_tensors="pt"`, a padded batch for the model.
        """
        if not isinstance(dialogues, Mapping):
            raise InputError(f"expected a mapping with 'utterances', not a {type(dialogues).__name__}")
        utterances = dialogues.get("utterances")
        batched = isinstance(utterances, list) and bool(utterances) and isinstance(utterances[0], list)
        rows = self.process(_records(dialogues) if batched else [dialogues])
        if return_tensors is not None:
            inputs: dict[str, Any] = self.collator(rows)
            return BatchFeature(inputs, tensor_type=return_tensors)
        return {key: [row[key] for row in rows] for key in rows[0]} if batched else rows[0]

    def process(self, records: Sequence[Record]) -> list[Row]:
        """`encode`, for records. A forecast with no targets of its own learns from every reply."""
        own = [task for task in self.tasks if any(label_key(task) in record for record in records)]
        ahead = [NEXT + task for task in self.tasks if any(record.get(label_key(NEXT + task)) for record in records)]
        table = from_records(records, own + ahead * self.forecast)
        if self.forecast and own and not ahead:
            named, table = table["addressee"], with_forecast_targets(table, "replies")
            table = table if named.null_count == len(named) else with_columns(table, {"addressee": named})
        if self.forecast and "knowledge" in records[0]:
            table = with_columns(table, {"knowledge": [turn for record in records for turn in record["knowledge"]]})
        return self.encode(table)

    def encode(self, table: pa.Table) -> list[Row]:
        """A turn table to a row a dialogue. `truncated` marks the turns that are longer than `max_length`."""
        turns: dict[str, Any] = {}
        turns["input_ids"], turns["truncated"] = self.tokenize(table["text"].to_pylist())
        if self.forecast and "knowledge" in table.column_names:
            phrases = table["knowledge"].to_pylist()
            distinct = list({text for turn in phrases for text in turn})
            ids = dict(zip(distinct, self.tokenize(distinct)[0], strict=True))
            turns["knowledge_ids"] = [[ids[text] for text in turn] for turn in phrases]
        predicted, constants = predicted_tasks(self.tasks, self.forecast), {}
        if predicted.keys() & labelled_tasks(table):
            if self.forecast:  # First, so that an unknown label is reported at its own turn.
                turns["own_class_ids"], _ = self._gold(table, self.tasks)
            turns["class_ids"], turns["class_votes"] = self._gold(table, predicted)
            turns["labels"] = [[allowed[0] for allowed in turn] for turn in turns["class_ids"]]
            constants = {"task_key": task_key(predicted)}
        shares = {key: per_conversation(table, values) for key, values in turns.items()}
        return [
            row | {key: share[index] for key, share in shares.items()} | constants
            for index, row in enumerate(self.number_speakers(table))
        ]

    def number_speakers(self, table: pa.Table) -> list[Row]:
        """The part of `encode` that needs no text."""
        rows = []
        columns = (per_conversation(table, table[name].to_pylist()) for name in ("speaker", "addressee"))
        for speakers, named in zip(*columns, strict=True):
            ids: dict[str | None, int] = {name: index for index, name in enumerate(dict.fromkeys(speakers))}
            rows.append({"speaker_ids": [ids[name] for name in speakers]})
            if self.forecast:
                rows[-1]["addressee_ids"] = [ids.get(name, PADDING) for name in resolve_addressees(speakers, named)]
        return rows

    def tokenize(self, texts: Sequence[str]) -> tuple[list[list[int]], list[bool]]:
        """Each text's token ids, and whether its end was cut off."""
        backend, normalized = (
            self.tokenizer.backend_tokenizer,
            [normalize_text(text, self.text_rules) for text in texts],
        )
        with _TOKENIZING:
            backend.no_padding()
            if self.max_length is None:
                backend.no_truncation()
            else:
                backend.enable_truncation(self.max_length)
            encodings = backend.encode_batch_fast(normalized)
        blank = [self.collator.pad_token_id]
        return [encoding.ids or blank for encoding in encodings], [bool(each.overflowing) for each in encodings]

    def _gold(self, table: pa.Table, tasks: Tasks) -> tuple[list[Any], list[Any]]:
        """Class ids, then votes: for each turn, a list for each task."""
        columns = [encode_labels(table, task, labels, self.label_aliases or {}) for task, labels in tasks.items()]
        turns = list(zip(*columns, strict=True))
        return [[own.class_ids for own in turn] for turn in turns], [
            [own.class_votes for own in turn] for turn in turns
        ]

    @classmethod
    def get_processor_dict(cls, *args: Any, **kwargs: Any) -> Any:
        settings, unused = super().get_processor_dict(*args, **kwargs)
        tasks = (settings.get("tasks") or {}) | pop_tasks(settings) | pop_tasks(unused)
        return settings | {"tasks": tasks}, unused

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        """The stock method makes up for a missing file with defaults, even with an empty vocabulary."""
        location = {key: kwargs[key] for key in HUB_OPTIONS & kwargs.keys()}
        for file in SAVED_FILES:
            cached_file(pretrained_model_name_or_path, file, **location)  # Raises if it is not there.
        try:
            return super().from_pretrained(pretrained_model_name_or_path, *args, **kwargs)
        except JSONDecodeError as error:
            raise InputError(f"{pretrained_model_name_or_path}: a tokenizer file is damaged ({error})") from error

    def save_pretrained(self, save_directory: str | os.PathLike, push_to_hub: bool = False, **kwargs: Any) -> Any:
        self.point_at_package(save_directory, AutoProcessor=type(self).__name__)
        return super().save_pretrained(save_directory, push_to_hub, **kwargs)


def _records(batch: Mapping[str, Any]) -> list[Record]:
    columns = {key: batch[key] for key in batch}
    count = len(columns["utterances"])
    for key, column in columns.items():
        if len(column) != count:
            raise InputError(f"the batch has {count} dialogues, but {len(column)} entries in '{key}'")
    return [{key: column[index] for key, column in columns.items()} for index in range(count)]

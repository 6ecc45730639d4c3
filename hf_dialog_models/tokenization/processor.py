"""Dialogues to token, speaker and label ids."""

import os
from collections.abc import Mapping, Sequence
from itertools import islice
from json import JSONDecodeError
from typing import Any

from transformers import BatchFeature, PreTrainedTokenizerBase, ProcessorMixin
from transformers.utils import cached_file

from ..core.errors import InputError
from ..core.labels import normalize_label
from ..data.dialogue import make_dialogue, turn_values
from ..data.forecast import forecast_targets, resolve_addressees
from ..remote_code import PointsAtPackage
from .collator import NO_LABEL, PADDING, DialogueCollator
from .text import normalize_text

DEFAULT_MAX_LENGTH = 256
LABEL_KEYS = {"acts", "emotions", "next_emotions"}
SAVED_FILES = ("processor_config.json", "tokenizer.json", "tokenizer_config.json")
HUB_OPTIONS = {"cache_dir", "local_files_only", "revision", "subfolder", "token"}


def label_column(task: str) -> int:
    """Where a task stands on the last axis of `labels`: the act or the next emotion first, then the turn's emotion."""
    return int(task == "emotion")


class DialogueProcessor(PointsAtPackage, ProcessorMixin):
    """Prepares one dialogue or a batch of them, so it serves `datasets.map` with or without `batched=True`.

    Args:
        act_labels, emotion_labels: The model's classes. Labels match them whatever their case and outer spaces.
        forecast: Prepare for CEICG: addressees, next-turn labels and any `knowledge` column.
        max_length: The most tokens read from a turn; never more than the encoder's window.
        label_aliases: Other names for labels, such as `{"joy": "happiness"}`.
    """

    tokenizer: PreTrainedTokenizerBase

    def __init__(
        self,
        tokenizer: PreTrainedTokenizerBase,
        act_labels: list[str] | None = None,
        emotion_labels: list[str] | None = None,
        forecast: bool = False,
        max_length: int = DEFAULT_MAX_LENGTH,
        label_aliases: dict[str, str] | None = None,
    ) -> None:
        if max_length <= tokenizer.num_special_tokens_to_add():
            raise InputError(f"max_length ({max_length}) leaves no room for a turn's words")
        super().__init__(tokenizer)
        self.act_labels, self.emotion_labels, self.label_aliases = act_labels, emotion_labels, label_aliases
        self.forecast = forecast
        self.max_length = min(max_length, tokenizer.model_max_length)

    @property
    def collator(self) -> DialogueCollator:
        return DialogueCollator(self.tokenizer.pad_token_id or 0)

    @property
    def model_input_names(self) -> list[str]:
        return ["speaker_ids", "input_ids", "attention_mask"]

    def __call__(self, dialogues: Mapping[str, Any], return_tensors: str | None = None) -> Any:
        """`dialogues` holds `utterances` and, at will, `speakers`, `acts` and `emotions`.

        The result has lists with an entry a turn or, with `return_tensors="pt"`, a padded batch for the model.
        """
        if not isinstance(dialogues, Mapping):
            raise InputError(f"expected a mapping with 'utterances', not a {type(dialogues).__name__}")
        utterances = dialogues.get("utterances")
        batched = isinstance(utterances, list) and bool(utterances) and isinstance(utterances[0], list)
        records = _rows(dialogues) if batched else [dialogues]
        processed = self.process(records)
        if return_tensors is not None:
            inputs: dict[str, Any] = self.collator(processed)
            return BatchFeature(inputs, tensor_type=return_tensors)
        return {key: [row[key] for row in processed] for key in processed[0]} if batched else processed[0]

    def process(self, records: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
        """One dict a dialogue. `truncated` marks the turns that are longer than `max_length`."""
        labelled = any(record.keys() & LABEL_KEYS for record in records)
        processed = [self._turn_features(record, _place(record, i), labelled) for i, record in enumerate(records)]
        turns = iter(self.tokenize([text for record in records for text in record["utterances"]]))
        for row in processed:
            row["input_ids"], row["truncated"] = map(list, zip(*islice(turns, len(row["speaker_ids"])), strict=True))
        if self.forecast and "knowledge" in records[0]:
            texts = list({text for record in records for turn in record["knowledge"] for text in turn})
            ids = {text: tokens for text, (tokens, _) in zip(texts, self.tokenize(texts), strict=True)}
            for row, record in zip(processed, records, strict=True):
                row["knowledge_ids"] = [[ids[text] for text in turn] for turn in record["knowledge"]]
        return processed

    def tokenize(self, texts: Sequence[str]) -> list[tuple[list[int], bool]]:
        """Each text's token ids, and whether its end was cut off."""
        backend = self.tokenizer.backend_tokenizer
        backend.no_padding()
        backend.enable_truncation(self.max_length)
        encodings = backend.encode_batch_fast([normalize_text(text) for text in texts])
        return [(encoding.ids or [self.collator.pad_token_id], bool(encoding.overflowing)) for encoding in encodings]

    def _turn_features(self, record: Mapping[str, Any], place: str, labelled: bool) -> dict[str, Any]:
        dialogue = make_dialogue(record, place)
        if self.forecast and labelled and record.get("next_emotions") is None:
            targets = forecast_targets(dialogue, "replies")
            record = {**record, **targets, "addressees": record.get("addressees") or targets["addressees"]}
        speakers = {name: index for index, name in enumerate(dict.fromkeys(dialogue["speakers"]))}
        features: dict[str, Any] = {"speaker_ids": [speakers[name] for name in dialogue["speakers"]]}
        if self.forecast:
            addressees = resolve_addressees(dialogue["speakers"], turn_values(record, "addressees", place))
            features["addressee_ids"] = [
                PADDING if name is None else speakers.get(name, PADDING) for name in addressees
            ]
        if not labelled:
            return features

        emotions = self._label_ids(dialogue["emotions"], self.emotion_labels, place)
        if self.forecast:
            others = self._label_ids(turn_values(record, "next_emotions", place), self.emotion_labels, place)
        else:
            others = self._label_ids(dialogue["acts"], self.act_labels, place)
        return features | {"labels": [list(pair) for pair in zip(others, emotions, strict=True)]}

    def _label_ids(self, labels: list[str | None], known: list[str] | None, place: str) -> list[int]:
        if not known:
            return [NO_LABEL] * len(labels)
        ids = {normalize_label(name): index for index, name in enumerate(known)} | {None: NO_LABEL}
        for alias, name in (self.label_aliases or {}).items():
            if name in known:
                ids[normalize_label(alias)] = known.index(name)
        found = []
        for turn, label in enumerate(labels):
            if (key := normalize_label(label or "")) not in ids:
                raise InputError(f"{place}, turn {turn}: unknown label {label!r}; the model knows {', '.join(known)}")
            found.append(ids[key])
        return found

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


def _rows(batch: Mapping[str, Any]) -> list[dict[str, Any]]:
    columns = {key: batch[key] for key in batch}
    count = len(columns["utterances"])
    for key, column in columns.items():
        if len(column) != count:
            raise InputError(f"the batch has {count} dialogues, but {len(column)} entries in '{key}'")
    return [{key: column[index] for key, column in columns.items()} for index in range(count)]


def _place(record: Mapping[str, Any], index: int) -> str:
    return f"dialogue {record.get('id') or index}"

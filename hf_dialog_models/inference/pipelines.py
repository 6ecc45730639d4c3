"""The `dialogue-classification` and `emotion-inference` pipelines."""

import os
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import Pipeline

from ..core.errors import InputError
from ..hub.loading import load_model
from ..modeling.predict import TURNS_AT_ONCE, predict_logits
from ..tokenization.processor import DialogueProcessor
from .inputs import as_dialogues, as_record

Record = dict[str, Any]
Turn = dict[str, Any]


class DialoguePipeline(Pipeline):
    """Takes one dialogue and returns a dict a turn, or takes many and returns such a list for each.

    A list gives a list; a generator or a `Dataset` gives an iterator. Batches are formed by length, so `batch_size`
    has no effect. `top_k=None` adds every label's score, and `top_k=3` the best three.
    """

    _load_processor = True  # type: ignore[assignment]
    _load_tokenizer = _load_image_processor = _load_video_processor = _load_feature_extractor = False  # type: ignore[assignment]
    model: Any
    processor: DialogueProcessor
    task_name: str

    def __init__(self, model: Any, *args: Any, **kwargs: Any) -> None:
        if (task := getattr(model.config, "pipeline_task", None)) != self.task_name:
            hint = f"; it is for {task!r}" if task else ""
            raise InputError(f"a {model.config.model_type} model cannot do {self.task_name!r}{hint}")
        super().__init__(model.eval(), *args, **kwargs)

    @property
    def output_keys(self) -> list[str]:
        return [key for task in self.model.config.predicted for key in (task, f"{task}_score")]

    def __call__(self, inputs: Any, *, batch_size: int | None = None, **kwargs: Any) -> Any:  # type: ignore[override]
        options = self._postprocess_params | self._sanitize_parameters(**kwargs)[2]
        dialogues, single = as_dialogues(inputs)
        results = (turns for records in _chunks(dialogues) for turns in self.run_single(records, {}, {}, options))
        if single:
            return next(results)
        return list(results) if isinstance(inputs, Sequence) else results

    def _sanitize_parameters(self, **kwargs: Any) -> tuple[dict, dict, dict]:
        if unknown := kwargs.keys() - {"top_k"}:
            raise InputError(f"unknown pipeline argument {min(unknown)!r}")
        if (top_k := kwargs.get("top_k")) is not None and not (isinstance(top_k, int) and top_k > 0):
            raise InputError(f"top_k must be None or a positive whole number, not {top_k!r}")
        return {}, {}, kwargs

    def process(self, records: list[Record]) -> list[dict[str, Any]]:
        """The rows that the model reads. What `postprocess` will report about each turn is noted in `records`."""
        rows = self.processor.process(records)
        for record, row in zip(records, rows, strict=True):
            record["truncated"] = row["truncated"]
        return rows

    def preprocess(self, input_: list[Record], **kwargs: Any) -> dict[str, Any]:
        rows = self.process(input_)
        for record, row in zip(input_, rows, strict=True):
            if any(row["truncated"]):
                place = f"dialogue {record['id']}, turn {row['truncated'].index(True)}"
                warnings.warn(f"Only the start of {place} ({self.processor.max_length} tokens) was read", stacklevel=2)
        return {"records": input_, "rows": rows}

    def forward(self, model_inputs: dict[str, Any], **kwargs: Any) -> dict[str, Any]:
        """The stock method would search every token list for tensors to move."""
        with self.device_placement(), torch.inference_mode():
            return self._forward(model_inputs)

    def _forward(self, input_tensors: dict[str, Any], **kwargs: Any) -> Any:
        logits = predict_logits(self.model, input_tensors["rows"], self.processor.collator.pad_token_id)
        return {"records": input_tensors["records"], "logits": logits}

    def postprocess(self, model_outputs: Any, top_k: Any = 1, **kwargs: Any) -> list[list[Turn]]:
        dialogues = [self._unlabelled_turns(record) for record in model_outputs["records"]]
        turns = [turn for dialogue in dialogues for turn in dialogue]
        for task, logits in model_outputs["logits"].items():
            for turn, answer in zip(
                turns, _answers(task, logits, self.model.config.predicted[task], top_k), strict=True
            ):
                turn |= answer if turn["text"].strip() else dict.fromkeys(answer)
        return dialogues

    def _unlabelled_turns(self, record: Record) -> list[Turn]:
        said = zip(record["speakers"], record["utterances"], record["truncated"], strict=True)
        return [
            {"speaker": speaker, "text": text, **({"truncated": True} if cut else {})} for speaker, text, cut in said
        ]

    def save_pretrained(self, save_directory: str | os.PathLike, **kwargs: Any) -> None:
        """The stock method would drop the processor's settings, and make the checkpoint demand `trust_remote_code`."""
        self.model.save_checkpoint(save_directory, self.processor)

    def push_to_hub(self, repo_id: str, **kwargs: Any) -> str:
        return self.model.push_to_hub(repo_id, processor=self.processor, **kwargs)


class DialogueClassificationPipeline(DialoguePipeline):
    """Each turn's `act`, `emotion` and their scores."""

    task_name = "dialogue-classification"


class EmotionInferencePipeline(DialoguePipeline):
    """After each turn, `next_emotion` and its score. A turn's `addressee` names whose emotion that is.

    Args:
        atomic, comet: Where the model's knowledge sources are, if not where its config says.
        return_knowledge: Add the retrieved and generated phrases to each turn, as `knowledge`.
    """

    task_name = "emotion-inference"

    def __init__(
        self,
        model: Any,
        *args: Any,
        atomic: str | os.PathLike | None = None,
        comet: str | os.PathLike | None = None,
        return_knowledge: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(model, *args, **kwargs)
        self.knowledge = model.load_knowledge(atomic=atomic, comet=comet)
        if return_knowledge and self.knowledge is None:
            raise InputError("this model uses no knowledge, so there is none to return")
        self.return_knowledge = return_knowledge

    @property
    def output_keys(self) -> list[str]:
        return super().output_keys + ["knowledge"] * self.return_knowledge

    def process(self, records: list[Record]) -> list[dict[str, Any]]:
        if self.knowledge is not None:
            found = iter(self.knowledge.lookup([text for record in records for text in record["utterances"]]))
            for record in records:
                record["knowledge"] = [next(found) for _ in record["utterances"]]
        return super().process(records)

    def _unlabelled_turns(self, record: Record) -> list[Turn]:
        turns = super()._unlabelled_turns(record)
        if self.return_knowledge and self.knowledge is not None:
            for turn, phrases in zip(turns, record["knowledge"], strict=True):
                turn["knowledge"] = dict(zip(self.knowledge.fields, phrases, strict=True))
        return turns


PIPELINES = {kind.task_name: kind for kind in (DialogueClassificationPipeline, EmotionInferencePipeline)}


def load_pipeline(name: str, device: torch.device, **knowledge_options: Any) -> DialoguePipeline:
    """The pipeline that suits a starter, folder or Hub id. Only a forecast's takes `knowledge_options`."""
    model, processor = load_model(name)
    kind = PIPELINES[model.config.pipeline_task]
    options = knowledge_options if kind is EmotionInferencePipeline else {}
    return kind(model.to(device), processor=processor, device=device, task=kind.task_name, **options)


def _chunks(dialogues: Iterator[Any]) -> Iterator[list[Record]]:
    """Enough turns at a time to sort well by length, and few enough to keep memory flat."""
    records: list[Record] = []
    turns = 0
    for index, dialogue in enumerate(dialogues):
        record = as_record(dialogue, index)
        if records and turns + len(record["utterances"]) > TURNS_AT_ONCE:
            yield records
            records, turns = [], 0
        records.append(record)
        turns += len(record["utterances"])
    if records:
        yield records


def _answers(task: str, logits: Tensor, labels: list[str], top_k: int | None) -> Iterator[Turn]:
    ranked = logits.softmax(-1).topk(min(top_k or len(labels), len(labels)))
    for scores, ids in zip(ranked.values.tolist(), ranked.indices.tolist(), strict=True):
        answer: Turn = {task: labels[ids[0]], f"{task}_score": scores[0]}
        if top_k != 1:
            answer[f"{task}_scores"] = {labels[index]: score for index, score in zip(ids, scores, strict=True)}
        yield answer

"""The `dialogue-classification` and `emotion-inference` pipelines."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import pyarrow as pa
from transformers import Pipeline

from ..core.errors import InputError
from ..core.records import per_conversation
from ..core.turns import chunks, join
from ..modeling.predict import TURNS_AT_ONCE
from ..reading import stream_dialogues
from ..tokenization.processor import DialogueProcessor
from .dicts import Turn, as_dicts
from .labeller import Labeller
from .predictor import Predictor

COUNTS = {"top_k", "max_length", "batch_size"}
TRUNCATIONS = {
    None: None,
    True: True,
    False: False,
    "longest_first": True,
    "only_first": True,
    "do_not_truncate": False,
}
WITHOUT_EFFECT = {"padding", "num_workers"}  # Stock pipelines take them, and no result depends on either.


class DialoguePipeline(Pipeline):
    """Takes one dialogue and returns a dict a turn, or takes many and returns such a list for each.

    A list or a batch of `Dataset.map` gives a list; a generator or a `Dataset` gives an iterator.

    Args, here or in a call:
        top_k: `None` adds every label's score, and 3 the best three.
        max_length, truncation: The most tokens read from a turn. `truncation=False` refuses a longer one.
        batch_size: How many dialogues are read and labelled at a time; by default, some thousands of turns.
    Args, here only:
        atomic, comet: Where the model's knowledge sources are, if not where its config says.
        return_knowledge: Add the retrieved and generated phrases to each turn, as `knowledge`.
    """

    _load_processor = True  # type: ignore[assignment]
    _load_tokenizer = _load_image_processor = _load_video_processor = _load_feature_extractor = False  # type: ignore[assignment]
    model: Any
    processor: DialogueProcessor
    task_name: str
    default_starter: str

    def __init__(
        self,
        model: Any,
        *args: Any,
        atomic: str | os.PathLike | None = None,
        comet: str | os.PathLike | None = None,
        return_knowledge: bool = False,
        **kwargs: Any,
    ) -> None:
        if (task := getattr(model.config, "pipeline_task", None)) != self.task_name:
            hint = f"; it is for {task!r}" if task else ""
            raise InputError(f"a {model.config.model_type} model cannot do {self.task_name!r}{hint}")
        super().__init__(model.eval(), *args, **kwargs)
        self.options = self._sanitize_parameters(**{key: kwargs[key] for key in {*COUNTS, "truncation"} & {*kwargs}})[1]
        knowledge = model.load_knowledge(atomic=atomic, comet=comet)
        self.predictor = _limited(Predictor(model, self.processor, knowledge, return_knowledge), self.options)

    def __call__(self, inputs: Any, **kwargs: Any) -> Any:  # type: ignore[override]
        options = self.options | self._sanitize_parameters(**kwargs)[1]
        tables, single = stream_dialogues(inputs)
        # `Dataset.map` fixes its columns' types at the first batch, so no key may first appear in a later one.
        options["same_keys"] = _asks_for_truncation(options) or (isinstance(inputs, Mapping) and not single)
        steps = _steps(tables, options.get("batch_size"))
        results = (turns for table in steps for turns in self.run_single(table, {}, options, options))
        if single:
            return next(results)
        return list(results) if isinstance(inputs, Sequence | Mapping) else results

    def _sanitize_parameters(self, **kwargs: Any) -> tuple[dict, dict, dict]:
        if unknown := kwargs.keys() - {*COUNTS, *WITHOUT_EFFECT, "truncation"}:
            raise InputError(f"unknown pipeline argument {min(unknown)!r}")
        for name in sorted(COUNTS):
            if (count := kwargs.get(name)) is not None and not (isinstance(count, int) and count > 0):
                raise InputError(f"{name} must be None or a positive whole number, not {count!r}")
        if kwargs.get("truncation") not in list(TRUNCATIONS):
            raise InputError(f"truncation must be True or False, not {kwargs['truncation']!r}")
        return {}, kwargs, kwargs

    def ranked_answers(self, **options: Any) -> dict[str, int | None]:
        """The answers that come with `NAME_scores`, and how many labels each of those holds."""
        top_k = (self.options | options).get("top_k", 1)
        return {} if top_k == 1 else dict.fromkeys(self.model.config.predicted, top_k)

    def preprocess(self, input_: pa.Table, **options: Any) -> pa.Table:
        """The labeller tokenises, once it knows which texts are distinct."""
        return input_

    def _forward(self, input_tensors: pa.Table, **options: Any) -> pa.Table:
        predictor = _limited(self.predictor, options)
        labelled = Labeller(predictor)(input_tensors, bool(self.ranked_answers(**options)))
        if len(cut := labelled.filter(labelled["truncated"])):
            place, tokens = f"dialogue {cut['dialogue_id'][0]}, turn {cut['turn'][0]}", predictor.processor.max_length
            if TRUNCATIONS[options.get("truncation")] is False:
                raise InputError(f"{place}: longer than {tokens} tokens; pass truncation=True to read its start")
            if not _asks_for_truncation(options):
                more = f", and of {len(cut) - 1:,} more" if len(cut) > 1 else ""
                warnings.warn(
                    f"Only the start of {place} ({tokens} tokens) was read{more}; truncation=True accepts that",
                    stacklevel=2,
                )
        return labelled

    def postprocess(self, model_outputs: pa.Table, **options: Any) -> list[list[Turn]]:
        turns = as_dicts(model_outputs, self.ranked_answers(**options), options.get("same_keys", False))
        return per_conversation(model_outputs, turns)

    def save_pretrained(self, save_directory: str | os.PathLike, **kwargs: Any) -> None:
        """The stock method would drop the processor's settings, and make the checkpoint demand `trust_remote_code`."""
        self.model.save_checkpoint(save_directory, self.processor)

    def push_to_hub(self, repo_id: str, **kwargs: Any) -> str:
        return self.model.push_to_hub(repo_id, processor=self.processor, **kwargs)


class DialogueClassificationPipeline(DialoguePipeline):
    """Each turn's label and its score, for each of the model's tasks."""

    task_name, default_starter = "dialogue-classification", "mirer"


class EmotionInferencePipeline(DialoguePipeline):
    """After each turn, the same for the reply. A turn's `addressee` names whose reply that is."""

    task_name, default_starter = "emotion-inference", "ceicg"


PIPELINES = {kind.task_name: kind for kind in (DialogueClassificationPipeline, EmotionInferencePipeline)}


def _asks_for_truncation(options: Mapping[str, Any]) -> bool:
    return bool(TRUNCATIONS[options.get("truncation")] or options.get("max_length"))


def _limited(predictor: Predictor, options: Mapping[str, Any]) -> Predictor:
    if options.get("max_length") or TRUNCATIONS[options.get("truncation")] is False:
        return predictor.reading_up_to(options.get("max_length"))
    return predictor


def _steps(tables: Iterable[pa.Table], batch_size: int | None) -> Iterator[pa.Table]:
    if batch_size is None:
        return chunks(tables, TURNS_AT_ONCE)
    dialogues = chunks(tables, 1)
    return map(join, iter(lambda: list(islice(dialogues, batch_size)), []))

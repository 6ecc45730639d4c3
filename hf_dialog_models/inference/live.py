"""Label a conversation while it happens."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import torch

from ..core.errors import InputError
from ..data.dialogue import check_text
from ..modeling.predict import encode_turns, with_turn_vectors
from .pipelines import DialoguePipeline, Record, Turn

DEFAULT_HISTORY = 32


class EncodedTurn(NamedTuple):
    """What one pipeline keeps of a turn, so as never to read its text again."""

    speaker: str
    addressee: str | None
    vector: torch.Tensor
    knowledge_ids: list[list[int]] | None


class LiveConversation:
    """Takes a turn at a time, and answers as the pipelines would for the last of the latest `history` turns.

    It holds one conversation. Any number of them can share the same pipelines.
    """

    def __init__(self, *pipelines: DialoguePipeline, history: int = DEFAULT_HISTORY) -> None:
        if not pipelines or not all(isinstance(pipeline, DialoguePipeline) for pipeline in pipelines):
            raise InputError("give a dialogue-classification pipeline, an emotion-inference pipeline, or both")
        keys = [key for pipeline in pipelines for key in pipeline.output_keys]
        if repeated := [key for key in keys if keys.count(key) > 1]:
            raise InputError(f"two of the pipelines give {repeated[0]!r}; leave one out")
        if not isinstance(history, int) or history < 1:
            raise InputError(f"history must be a positive whole number of turns, not {history!r}")
        self._earlier = [(pipeline, deque[EncodedTurn](maxlen=history - 1)) for pipeline in pipelines]
        self._turns, self._named = 0, False

    def add(self, text: str, speaker: str | None = None, addressee: str | None = None) -> Turn:
        """The new turn's labels and forecast. After an error the conversation is as it was."""
        record = self._checked(text, speaker, addressee)
        answer: Turn = {}
        encoded = []
        for pipeline, earlier in self._earlier:
            own = dict(record)  # Each pipeline notes its own truncation and knowledge there.
            encoded.append(_encode(pipeline, own))
            answer |= _answer(pipeline, own, [*earlier, encoded[-1]])
        for (_, earlier), turn in zip(self._earlier, encoded, strict=True):
            earlier.append(turn)
        self._turns, self._named = self._turns + 1, speaker is not None
        return answer

    def _checked(self, text: str, speaker: str | None, addressee: str | None) -> Record:
        """The turn as a dialogue of its own."""
        place = f"turn {self._turns}"
        if self._turns and self._named != (speaker is not None):
            raise InputError(f"{place}: name the speaker of every turn, or of none")
        check_text(text, place)
        name = "AB"[self._turns % 2] if speaker is None else str(speaker)
        return {"utterances": [text], "speakers": [name], "addressees": [addressee]}


def _encode(pipeline: DialoguePipeline, record: Record) -> EncodedTurn:
    (row,) = pipeline.process([record])
    (vector,) = encode_turns(pipeline.model, row["input_ids"], pipeline.processor.collator.pad_token_id)
    return EncodedTurn(record["speakers"][0], record["addressees"][0], vector, row.get("knowledge_ids", [None])[0])


def _answer(pipeline: DialoguePipeline, record: Record, recent: Sequence[EncodedTurn]) -> Turn:
    speakers, addressees, vectors, knowledge_ids = zip(*recent, strict=True)
    # Speakers are numbered anew, since the first one may have left the history. Texts are already encoded.
    rows = pipeline.processor.process(
        [{"utterances": [""] * len(recent), "speakers": speakers, "addressees": addressees}]
    )
    if knowledge_ids[-1] is not None:
        rows[0]["knowledge_ids"] = knowledge_ids
    logits = pipeline.forward({"records": [record], "rows": with_turn_vectors(rows, torch.stack(vectors))})["logits"]
    latest = {"records": [record], "logits": {task: turns[-1:] for task, turns in logits.items()}}
    return pipeline.postprocess(latest, **pipeline._postprocess_params)[0][0]

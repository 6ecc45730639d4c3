"""Label a conversation while it happens."""

import json
from typing import Self

import pyarrow as pa

from ..core.errors import InputError
from ..core.records import check_text
from ..core.turns import MAX_TURNS, SCHEMA, with_columns
from .dicts import Turn, as_dicts
from .labeller import Labeller
from .pipelines import DialoguePipeline

DEFAULT_HISTORY = 32
SAVED_KEY = b"hf-dialog-live-1"


class LiveConversation:
    """Takes a turn at a time, and answers as the pipelines would for the last of the latest `history` turns.

    It holds one conversation. Any number of them can share the same pipelines.
    """

    def __init__(self, *pipelines: DialoguePipeline, history: int = DEFAULT_HISTORY) -> None:
        if not pipelines or not all(isinstance(pipeline, DialoguePipeline) for pipeline in pipelines):
            raise InputError("give a dialogue-classification pipeline, an emotion-inference pipeline, or both")
        if not isinstance(history, int) or history < 1:
            raise InputError(f"history must be a positive whole number of turns, not {history!r}")
        self._labeller = Labeller(*(pipeline.predictor for pipeline in pipelines))
        self._top_k = {name: count for pipeline in pipelines for name, count in pipeline.ranked_answers().items()}
        self._history, self._turns, self._named = min(history, MAX_TURNS), 0, False
        self._recent = SCHEMA.empty_table()  # With the columns of `Labeller.encode`, once it has a turn.

    def add(self, text: str, speaker: str | None = None, addressee: str | None = None) -> Turn:
        """The new turn's labels and forecast. After an error the conversation is as it was."""
        new = self._encoded(self._checked(text, speaker, addressee))
        recent = (pa.concat_tables([self._recent, new]) if self._turns else new)[-self._history :].combine_chunks()
        turns = with_columns(recent.select(SCHEMA.names), {"turn": range(len(recent))})
        (answer,) = as_dicts(self._labeller.answer(turns, recent, bool(self._top_k))[-1:], self._top_k)
        self._recent, self._turns, self._named = recent, self._turns + 1, speaker is not None
        return answer

    def save(self) -> bytes:
        """All that `restore` needs. It holds the latest turns' text."""
        state = {"history": self._history, "turns": self._turns, "named": self._named, "models": self._models()}
        recent, file = self._recent.replace_schema_metadata({SAVED_KEY: json.dumps(state)}), pa.BufferOutputStream()
        with pa.ipc.new_stream(file, recent.schema) as writer:
            writer.write_table(recent)
        return file.getvalue().to_pybytes()

    @classmethod
    def restore(cls, saved: bytes, *pipelines: DialoguePipeline) -> Self:
        """Go on from where `save` left off. The turns are encoded again only if the pipelines read them differently."""
        try:
            recent = pa.ipc.open_stream(saved).read_all()
            recent.validate(full=True)
            state = json.loads(recent.schema.metadata[SAVED_KEY])
            history, turns, named, models = (state[key] for key in ("history", "turns", "named", "models"))
            if len(recent) != min(history, turns):
                raise ValueError("turns are missing")
        except (pa.ArrowException, OSError, ValueError, KeyError, TypeError) as error:
            raise InputError("this is not a saved conversation, or it is damaged") from error
        chat = cls(*pipelines, history=history)
        chat._turns, chat._named = turns, named
        chat._recent = chat._encoded(recent.select(SCHEMA.names)) if turns and models != chat._models() else recent
        return chat

    def _checked(self, text: str, speaker: str | None, addressee: str | None) -> pa.Table:
        place = f"turn {self._turns}"
        if self._turns and self._named != (speaker is not None):
            raise InputError(f"{place}: name the speaker of every turn, or of none")
        check_text(text, place)
        names = {"speaker": "AB"[self._turns % 2] if speaker is None else speaker, "addressee": addressee}
        turn = {key: str(name) for key, name in names.items() if name is not None}
        for key, name in turn.items():
            check_text(name, f"{place}, {key}")
        return pa.Table.from_pylist([turn | {"text": text}], SCHEMA)

    def _encoded(self, turns: pa.Table) -> pa.Table:
        encoded = self._labeller.encode(turns)
        return with_columns(turns, dict(zip(encoded.column_names, encoded.columns, strict=True)))

    def _models(self) -> str:
        predictors = self._labeller.predictors
        return repr([(each.fingerprint(), each.knowledge and each.knowledge.record()) for each in predictors])

"""A turn table in, and the same table out with the models' answers. Every interface comes through here."""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import torch

from ..core.errors import InputError
from ..core.forecast import resolve_addressees
from ..core.records import per_conversation
from ..core.turns import with_columns
from .predictor import Predictor

Encode = Callable[[Sequence[str]], tuple[np.ndarray, np.ndarray]]


class Labeller:
    """Adds, for each answer of each model, `NAME`, `NAME_score` and on request `NAME_scores`: null for a blank turn.

    Then come the negativities, `truncated`, and `knowledge` if a model returns it. A forecast fills in `addressee`.
    A text is encoded once however often the table has it, and once for all the models that share an encoder.
    """

    def __init__(self, *predictors: Predictor) -> None:
        names = [name for predictor in predictors for name in predictor.model.config.predicted]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise InputError(f"two of the models give {repeated[0]!r}; leave one out")
        self.predictors = predictors
        self.forecasts = any(predictor.model.config.forecasts for predictor in predictors)
        keys = [predictor.fingerprint() if len(predictors) > 1 else "" for predictor in predictors]
        self._vector_columns = [f"vectors:{keys.index(key)}" for key in keys]
        self._phrase_columns = [f"phrases:{number}" for number in range(len(keys))]
        self.encoders: dict[str, Encode] = {}
        for column, predictor in zip(self._vector_columns, predictors, strict=True):
            self.encoders.setdefault(column, predictor.encode)

    def __call__(self, table: pa.Table, all_scores: bool = False) -> pa.Table:
        return self.answer(table, self.encode(table), all_scores)

    @torch.inference_mode()
    def encode(self, table: pa.Table) -> pa.Table:
        """All that follows from a turn's text alone, a row a turn. It is the slow part, and worth keeping."""
        distinct = table["text"].combine_chunks().dictionary_encode()
        texts = distinct.dictionary.to_pylist()
        columns = {"truncated": np.zeros(len(texts), bool)}
        for column, encode in self.encoders.items():
            vectors, truncated = encode(texts)
            columns[column] = pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
            columns["truncated"] |= truncated
        for column, predictor in zip(self._phrase_columns, self.predictors, strict=True):
            columns[column] = predictor.look_up(texts)
        return pa.table(columns).take(distinct.indices)

    @torch.inference_mode()
    def answer(self, table: pa.Table, encoded: pa.Table, all_scores: bool = False) -> pa.Table:
        """The rest, given the result of `encode` for the same turns."""
        answers: dict[str, pa.Array] = {}
        encoded = encoded.combine_chunks()
        for predictor, column, phrases in zip(self.predictors, self._vector_columns, self._phrase_columns, strict=True):
            vectors = torch.from_dlpack(encoded[column].chunk(0).flatten()).view(len(table), -1)
            for name, values in predictor.answer(table, vectors, encoded[phrases], all_scores).items():
                answers.setdefault(name, values)
        if self.forecasts:
            answers["addressee"] = _addressees(table)
        return with_columns(table, answers | {"truncated": encoded["truncated"]})


def _addressees(table: pa.Table) -> pa.Array:
    """Until someone else has spoken, the forecast is for whoever does so first."""
    names: list[str | None] = []
    columns = (per_conversation(table, table[name].to_pylist()) for name in ("speaker", "addressee"))
    for speakers, named in zip(*columns, strict=True):
        second = next((speaker for speaker in speakers if speaker != speakers[0]), None)
        names += [name or second for name in resolve_addressees(speakers, named)]
    return pa.array(names, pa.string())

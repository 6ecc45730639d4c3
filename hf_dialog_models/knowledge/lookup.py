"""The knowledge of a model: all its sources behind one cached look-up."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

from ..core.errors import InputError
from ..tokenization.text import normalize_text
from .atomic import RELATIONS
from .generation import CometGenerator
from .query import AtomicQuery
from .settings import GenerationSettings, QuerySettings, check_keys, parse_settings

if TYPE_CHECKING:  # Slow to import, and most models read no knowledge.
    from datasets import Dataset

SAVE_EVERY = 512  # Utterances. An interruption loses no more work than this.

Source = AtomicQuery | CometGenerator


class Knowledge:
    """How the speaker of an utterance and those who hear it are likely to feel.

    `sources` has the keys `query`, `generation`, or both, as in a recipe or as `record` returned them. `atomic` and
    `comet` say where the ATOMIC file and the COMET model now are. Files are found and checked here; a model is loaded
    only when the cache lacks an answer.
    """

    def __init__(
        self,
        sources: Mapping[str, Any],
        *,
        atomic: str | os.PathLike[str] | None = None,
        comet: str | os.PathLike[str] | None = None,
    ) -> None:
        check_keys(sources, ["query", "generation"], "knowledge")
        for key, option, path in (("query", "atomic", atomic), ("generation", "comet", comet)):
            if path is not None and key not in sources:
                raise InputError(f"'{option}' is given, but this model's knowledge has no {key} source")

        self._sources: list[Source] = []
        if "query" in sources:
            query = parse_settings(QuerySettings, sources["query"], "knowledge.query")
            self._sources.append(AtomicQuery(replace(query, atomic=str(atomic)) if atomic else query))
        if "generation" in sources:
            generation = parse_settings(GenerationSettings, sources["generation"], "knowledge.generation")
            if comet:
                generation = replace(generation, model=str(comet), revision=None)
            self._sources.append(CometGenerator(generation))
        self.fields = [f"{source.field_prefix}_{relation}" for source in self._sources for relation in RELATIONS]

    def record(self) -> dict[str, Any]:
        """The sources with every setting and their content fingerprints, as JSON for a checkpoint."""
        return {source.key: asdict(source.settings) for source in self._sources}

    def lookup(self, utterances: Sequence[str], progress: bool = False) -> list[list[str]]:
        """One short text a field for each utterance."""
        table = self._table(utterances, progress)
        return [list(table[utterance]) for utterance in utterances]

    def add_to(self, dataset: "Dataset") -> "Dataset":
        """Add the column `knowledge`, (turns, fields), to a dataset of dialogues."""
        from datasets import List, Value

        if "utterances" not in dataset.column_names:
            raise InputError(f"knowledge needs the column 'utterances'; the dataset has {dataset.column_names}")
        dialogues = list(dataset["utterances"])
        table = self._table((text for turns in dialogues for text in turns), progress=True)
        column = [[table[text] for text in turns] for turns in dialogues]
        others = dataset.select_columns([name for name in dataset.column_names if name != "knowledge"])
        return others.add_column("knowledge", column, feature=List(List(Value("string"))))

    def _table(self, utterances: Iterable[str], progress: bool) -> dict[str, list[str]]:
        """The fields of each distinct utterance."""
        normalized = {utterance: normalize_text(utterance) for utterance in dict.fromkeys(utterances)}
        answers = [_answer(source, set(normalized.values()), progress) for source in self._sources]
        return {utterance: [field for own in answers for field in own[text]] for utterance, text in normalized.items()}


def _answer(source: Source, texts: set[str], progress: bool) -> dict[str, list[str]]:
    """Read the cache, computing what it lacks a chunk at a time."""
    from datasets.utils import tqdm

    answers = source.cache.read(texts)
    missing = sorted(texts - answers.keys(), key=lambda text: (len(text), text))
    hidden = not (progress and missing)
    with tqdm(total=len(texts), initial=len(answers), desc=f"Knowledge {source.key}", disable=hidden) as bar:
        for start in range(0, len(missing), SAVE_EVERY):
            chunk = missing[start : start + SAVE_EVERY]
            source.cache.add(dict(zip(chunk, source.react(chunk), strict=True)))
            answers |= source.cache.read(chunk)  # Another process may have answered first; both then use its answer.
            bar.update(len(chunk))
    return answers

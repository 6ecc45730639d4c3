"""Knowledge by query: the reactions to the ATOMIC event nearest to an utterance."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn.functional import normalize
from transformers import AutoModel

from ..core.drafts import draft_of
from .atomic import RELATIONS, join_reactions, read_atomic
from .cache import ReactionCache, cache_path
from .files import find_atomic, find_model
from .runner import Runner, clip
from .settings import QuerySettings

BATCH_TOKENS = 2048


class AtomicQuery:
    key, field_prefix = "query", "query"

    def __init__(self, settings: QuerySettings) -> None:
        self.atomic = find_atomic(settings.atomic, settings.fingerprints.get("atomic"))
        self.encoder = find_model(
            settings.encoder,
            settings.revision,
            settings.fingerprints.get("encoder"),
            role="sentence encoder",
            remedy="name its folder or Hub id as 'encoder' in the recipe or in config.json",
        )
        fingerprints = {"atomic": self.atomic.fingerprint, "encoder": self.encoder.fingerprint}
        self.settings = replace(settings, revision=self.encoder.revision, fingerprints=fingerprints)
        self.cache = ReactionCache(fingerprints)

    def react(self, utterances: Sequence[str]) -> list[list[str]]:
        """One text a relation for each utterance."""
        nearest = (self._embed(utterances) @ self._index.T).argmax(dim=1).tolist()
        events = list(self._events.values())
        return [[join_reactions(events[row][relation]) for relation in RELATIONS] for row in nearest]

    @cached_property
    def _runner(self) -> Runner:
        return Runner(AutoModel, self.encoder.path)

    @cached_property
    def _events(self) -> dict[str, dict[str, list[str]]]:
        return read_atomic(self.atomic.path)

    @cached_property
    def _index(self) -> Tensor:
        """The heads' embeddings, (heads, hidden), computed once for each file and encoder."""
        path = cache_path(self.settings.fingerprints, ".safetensors")
        if not path.exists():
            with draft_of(path) as draft:
                save_file({"heads": self._embed([_plain(head) for head in self._events], progress=True)}, draft)
        return load_file(path)["heads"].to(self._runner.model.device)

    @torch.inference_mode()
    def _embed(self, texts: Sequence[str], progress: bool = False) -> Tensor:
        """Mean-pooled unit vectors, (texts, hidden), so that a dot product is SBERT's cosine."""
        from datasets.utils import tqdm  # Slow to import.

        model = self._runner.model
        vectors = torch.empty(len(texts), model.config.hidden_size, device=model.device)
        with tqdm(total=len(texts), desc="Indexing ATOMIC", unit=" events", disable=not progress) as bar:
            for rows, inputs in self._runner.batches([clip(text) for text in texts], BATCH_TOKENS):
                states = model(**inputs).last_hidden_state
                vectors[rows] = normalize((states * inputs["attention_mask"].unsqueeze(-1)).sum(dim=1))
                bar.update(len(rows))
        return vectors


def _plain(head: str) -> str:
    """A head in ordinary words. With its placeholders, utterances flock to the few heads that have none."""
    return re.sub("Person[XYZ]", "someone", head).replace("___", "something")

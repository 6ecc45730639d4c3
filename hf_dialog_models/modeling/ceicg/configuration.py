"""CEICG's settings."""

from typing import Any

from huggingface_hub.dataclasses import strict

from ...core.errors import InputError
from ..configuration import DialogueConfig

PAPERS_TASK = "emotion"
KNOWLEDGE_PATHS = ("query", "generation")
REACTIONS_PER_PATH = 2


@strict
class CeicgConfig(DialogueConfig):
    """
    Args, beside those of `DialogueConfig`:
        edge_threshold: Semantic edges with a lower cosine are dropped.
        knowledge: The sources of commonsense, under "query" and "generation". Leave out either or both for the
            ablations of Table 6.
        use_graph: Without it, a turn's knowledge is added to its state (Table 6).
        use_addressee: Not in the paper: tell the classifier what the next speaker said earlier.
        own_emotion_weight: Not in the paper: the weight of a loss on each turn's own labels.
    """

    model_type = "ceicg"
    head_class = "CeicgForEmotionInference"
    pipeline_task = "emotion-inference"
    forecasts = True

    edge_threshold: float | int = 0.5
    knowledge: dict | None = None
    use_graph: bool = True
    use_addressee: bool = False
    own_emotion_weight: float | int = 0.0

    def __post_init__(self, **kwargs: Any) -> None:
        if self.edge_threshold < 0:
            raise InputError(f"edge_threshold ({self.edge_threshold}) must not be negative: degrees could reach zero")
        super().__post_init__(**kwargs)

    @classmethod
    def default_tasks(cls, found: list[str]) -> list[str]:
        return [PAPERS_TASK] if PAPERS_TASK in found else found

    @property
    def knowledge_texts(self) -> int:
        return REACTIONS_PER_PATH * sum(path in (self.knowledge or {}) for path in KNOWLEDGE_PATHS)

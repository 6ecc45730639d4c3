"""The benchmarks' scores as an `evaluate` metric that needs no network."""

from typing import Any

import evaluate
from datasets import Features, Value

from .metrics import f1_score


class DialogueF1(evaluate.Metric):
    """`DialogueF1("macro")`, `"weighted"`, `"harmonic"` or `"polar"`, on label names; see `metrics.f1_score`."""

    def __init__(self, average: str = "macro", **kwargs: Any) -> None:
        super().__init__(config_name=average, **kwargs)

    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description="F1 over turns, averaged as the dialogue benchmarks do.",
            citation="",
            features=Features({"predictions": Value("string"), "references": Value("string")}),
        )

    def _compute(self, predictions: list[str], references: list[str]) -> dict[str, float]:
        return {"f1": f1_score(references, predictions, self.config_name)}

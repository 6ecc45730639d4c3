"""The benchmarks' scores as an `evaluate` metric that needs no network. `evaluate.load` takes this file's path."""

from typing import Any

import evaluate
from datasets import Features, Value

# Absolute, because `evaluate.load` runs a copy of this file.
from hf_dialog_models.core.labels import normalize_label
from hf_dialog_models.training.metrics import f1_score


class DialogueF1(evaluate.Metric):
    """`DialogueF1("macro")`, `"weighted"`, `"harmonic"` or `"polar"`, on label names; see `metrics.f1_score`."""

    def __init__(self, average: str = "macro", config_name: str | None = None, **kwargs: Any) -> None:
        super().__init__(config_name=config_name or average, **kwargs)

    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description="F1 over turns, averaged as the dialogue benchmarks do.",
            citation="",
            features=Features({"predictions": Value("string"), "references": Value("string")}),
        )

    def _compute(self, predictions: list[str], references: list[str]) -> dict[str, float]:
        gold, predicted = ([normalize_label(name) or "" for name in names] for names in (references, predictions))
        return {"f1": f1_score(gold, predicted, self.config_name)}

"""The benchmarks' scores."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

from ..core.errors import InputError
from ..core.labels import normalize_label

AVERAGES = ("macro", "weighted", "harmonic", "polar")
CALIBRATION_BINS = 15


def f1_score(gold: Any, predicted: Any, average: str, labels: Sequence[str] = ()) -> float:
    """One F1 over all classes.

    "harmonic" is the harmonic mean of weighted precision and weighted recall (Mastodon's). "polar" is the mean F1
    of the positive and negative classes, with neutral turns kept in (Mastodon's too). Pass the class names as
    `labels` if `gold` and `predicted` are ids, and not names as `normalize_label` spells them.
    """
    if average not in AVERAGES:
        raise InputError(f"unknown average {average!r}; choose from {', '.join(AVERAGES)}")
    polar = None
    if average == "polar":
        ids = {normalize_label(label): index for index, label in enumerate(labels)}
        polar = [ids[name] if labels else name for name in ("positive", "negative")]
    weighting = "macro" if average in ("macro", "polar") else "weighted"
    precision, recall, f1, _ = precision_recall_fscore_support(
        gold, predicted, labels=polar, average=weighting, zero_division=0
    )
    if average == "harmonic" and precision + recall:
        return float(2 * precision * recall / (precision + recall))
    return float(f1)


def calibration_error(gold: np.ndarray, probabilities: np.ndarray) -> float:
    """The expected gap between the top label's score and how often it is right."""
    return binned_gap(probabilities.max(1), probabilities.argmax(1) == gold)


def binned_gap(scores: np.ndarray, came_true: np.ndarray) -> float:
    """How far scores are from how often they come true, over equally wide bins."""
    bins = np.minimum((scores * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    return float(np.abs(np.bincount(bins, weights=scores - came_true)).sum() / len(scores))


def task_report(gold: np.ndarray, probabilities: np.ndarray, labels: list[str], average: str) -> dict[str, Any]:
    """Every figure for one task. gold: (samples,) ids. probabilities: (samples, classes)."""
    predicted, ids = probabilities.argmax(1), range(len(labels))
    by_class = zip(labels, *precision_recall_fscore_support(gold, predicted, labels=ids, zero_division=0), strict=True)
    return {
        "samples": len(gold),
        "average": average,
        "f1": f1_score(gold, predicted, average, labels),
        "majority_f1": f1_score(gold, np.full_like(gold, np.bincount(gold).argmax()), average, labels),
        "macro_f1": f1_score(gold, predicted, "macro"),
        "weighted_f1": f1_score(gold, predicted, "weighted"),
        "calibration_error": calibration_error(gold, probabilities),
        "classes": {
            label: {"precision": float(precision), "recall": float(recall), "f1": float(f1), "samples": int(samples)}
            for label, precision, recall, f1, samples in by_class
        },
        "confusion": {"labels": labels, "rows": confusion_matrix(gold, predicted, labels=ids).tolist()},
    }

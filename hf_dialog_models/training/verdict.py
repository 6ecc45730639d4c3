"""What a user should know of a model that was trained on their labels, beyond its scores."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa
from torch import Tensor

from ..core.turns import PLACE, label_column
from ..tokenization.collator import NO_LABEL
from .gold import class_counts, is_labelled, likeliest_allowed

RESAMPLES = 500
ENOUGH_EXAMPLES = 8
MOST_DOUBTS = 10
SURE_ENOUGH = 0.5


class ThinClass(NamedTuple):
    label: str
    examples: int
    first_place: str


class Doubt(NamedTuple):
    place: str
    text: str
    label: str
    answer: str
    score: float


@dataclass
class Verdict:
    report: dict[str, Any]  # As `task_report`'s, with `interval` and `baseline_f1`.
    saved: Literal["baseline", "head", "tuned"]
    tuning_lost: bool
    whole_conversations: bool  # Whether each was held out as one.
    thin_classes: list[ThinClass]
    doubts: list[Doubt]


def interval(class_ids: Tensor, logits: Tensor, groups: np.ndarray) -> list[float]:
    """Macro F1's 95% interval. It spans a bootstrap of the groups and one of the turns, for when groups are few."""
    known, classes = is_labelled(class_ids).numpy(), logits.shape[1]
    gold, answers = likeliest_allowed(class_ids, logits).numpy()[known], logits.argmax(1).numpy()[known]
    random, ends = np.random.default_rng(0), []
    for units in (groups[known], np.arange(len(gold))):
        scores = []
        for _ in range(RESAMPLES):
            weights = random.exponential(size=units.max() + 1)[units]  # Unlike counts, they never drop a rare class.
            named = np.bincount(gold, weights, classes) + np.bincount(answers, weights, classes)
            right = np.bincount(gold, weights * (gold == answers), classes)
            right, named = right[named > 0], named[named > 0]
            one_more_error = 2 * random.exponential() / len(named)  # Else a few right answers would prove perfection.
            scores.append([np.mean(2 * right / (named + one_more_error)), np.mean(2 * right / named)])
        lows, highs = np.transpose(scores)
        ends += [float(np.quantile(lows, 0.025)), float(np.quantile(highs, 0.975))]
    return [min(ends), max(ends)]


def thin_classes(table: pa.Table, labels: list[str], class_ids: Tensor) -> list[ThinClass]:
    having = (class_ids[class_ids != NO_LABEL]).bincount(minlength=len(labels)).tolist()
    return [
        ThinClass(labels[index], count, table[PLACE][int((class_ids == index).any(1).nonzero()[0])].as_py())
        for count, index in sorted((count, index) for index, count in enumerate(having))
        if 0 < count < ENOUGH_EXAMPLES
    ]


def doubts(table: pa.Table, task: str, labels: list[str], class_ids: Tensor, logits: Tensor) -> list[Doubt]:
    """The labels that held-out, calibrated logits contradict most surely. A thin class is too little known to judge."""
    scores, answers = logits.softmax(-1).max(-1)
    gold = likeliest_allowed(class_ids, logits)
    well_known = class_counts(class_ids, len(labels))[gold.clamp(min=0)] >= ENOUGH_EXAMPLES
    scores = scores * (is_labelled(class_ids) & well_known & (answers != gold))
    rows = [row for row in scores.argsort(descending=True)[:MOST_DOUBTS].tolist() if scores[row] >= SURE_ENOUGH]
    return [
        Doubt(turn[PLACE], turn["text"], turn[label_column(task)], labels[answers[row]], float(scores[row]))
        for row, turn in zip(rows, table.take(np.array(rows, int)).to_pylist(), strict=True)
    ]

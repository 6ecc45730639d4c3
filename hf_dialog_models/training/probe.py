"""Logistic regression on frozen features. It is convex and quick, so cross-validation can choose its settings."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from ..modeling.per_task import gold_log_probabilities
from ..tokenization.collator import NO_LABEL
from .gold import class_counts, is_labelled
from .pooling import FOLDS

ITERATIONS = 40
TURNS_AT_ONCE = 8192
LUCK = 0.3  # Over the root of the number of labels: a lead in F1 that chance alone often gives.


class Setting(NamedTuple):
    penalty: float = 0.3  # on the squared distance from the first guess, as if vectors had length one
    context: float = 0.5  # the scale of earlier turns' features beside the turn's own
    guess: float = 1  # how far the first guess is believed
    balance: float = 0.75  # 1 makes all classes weigh the same; 0, all turns


USUAL = Setting()
OTHERS = (Setting(balance=1), Setting(guess=0), Setting(context=0), Setting(penalty=0.1))
BASELINE = Setting(penalty=1, context=0, guess=0, balance=1)


@dataclass
class Examples:
    """The turns, and one task's labels."""

    features: Tensor  # (turns, features): the turn's own vector, then its context
    class_ids: Tensor  # (turns, allowed)
    votes: Tensor  # (turns, any)
    folds: Tensor  # (turns,)
    guess: Tensor  # (classes, encoder size): weights that owe nothing to these labels


@dataclass
class Probe:
    """A fit without each fold, and last the fit to all of them."""

    setting: Setting
    weights: Tensor  # (FOLDS + 1, classes, features)
    biases: Tensor  # (FOLDS + 1, classes)
    held_out: Tensor  # (turns, classes): each turn's logits, by the fit that did not see it


def choose(examples: Examples, f1: Callable[[Tensor], float]) -> tuple[Probe, Probe]:
    """The best probe and the baseline, which may be the same. `f1` scores held-out logits."""
    baseline, *others = (fit(examples, setting) for setting in (BASELINE, USUAL, *OTHERS))
    head_start = LUCK / float(is_labelled(examples.class_ids).sum().sqrt())
    scores = [(probe, f1(probe.held_out)) for probe in (*others, baseline)]
    good_enough = [(probe, score) for probe, score in scores if score >= scores[-1][1]]
    return max(good_enough, key=lambda pair: pair[1] + head_start * (pair[0].setting == USUAL))[0], baseline


def fit(examples: Examples, setting: Setting) -> Probe:
    """All the fits are one problem, so that each step is one large matrix product."""
    features, (classes, size) = examples.features, examples.guess.shape
    scale = torch.full(features.shape[1:], setting.context * size**-0.5)
    scale[:size] = size**-0.5
    start = torch.zeros(classes, features.shape[1])
    start[:, :size] = setting.guess * examples.guess
    moves = torch.zeros(FOLDS + 1, *start.shape, requires_grad=True)
    biases = torch.zeros(FOLDS + 1, classes, requires_grad=True)
    importance = torch.stack([_importance(examples, fold, setting.balance) for fold in range(FOLDS + 1)])
    labels = importance[-1].sum()
    parts = [slice(first, first + TURNS_AT_ONCE) for first in range(0, len(features), TURNS_AT_ONCE)]

    def logits(part: slice) -> Tensor:
        return torch.einsum("td,fcd->ftc", features[part], start + moves * scale) + biases.unsqueeze(1)

    def loss() -> Tensor:
        optimizer.zero_grad()
        total = setting.penalty / 2 * (moves.square().sum() + biases.square().sum()) / labels
        total.backward()
        for part in parts:
            gold = gold_log_probabilities(logits(part), examples.class_ids[part], examples.votes[part])
            (own := -(importance[:, part] * gold).sum() / labels).backward()
            total = total + own
        return total.detach()

    optimizer = torch.optim.LBFGS(
        [moves, biases], max_iter=ITERATIONS, history_size=6, tolerance_change=1e-4, line_search_fn="strong_wolfe"
    )
    optimizer.step(loss)
    with torch.no_grad():
        held_out = torch.cat([logits(part).take_along_dim(examples.folds[None, part, None], 0)[0] for part in parts])
        return Probe(setting, start + moves * scale, biases.detach(), held_out)


def _importance(examples: Examples, fold: int, balance: float) -> Tensor:
    """(turns,): zero in `fold` and without a label. Elsewhere it is one on average, and more for rare classes."""
    class_ids = examples.class_ids
    kept = is_labelled(class_ids) & (examples.folds != fold)
    counts = class_counts(class_ids[kept], len(examples.guess))
    alike = (counts[class_ids.clamp(min=0)] * (class_ids != NO_LABEL)).sum(1)
    importance = kept * alike.clamp(min=1) ** -balance
    return importance * kept.sum() / importance.sum().clamp(min=1e-9)

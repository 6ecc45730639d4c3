"""The gold labels of processed dialogues, in the order of `predict_logits`."""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

from ..tokenization.collator import LIST_PADDING, NO_LABEL, pad_tokens
from ..tokenization.processor import Row


def gold_classes(rows: Sequence[Row], tasks: Iterable[str], key: str = "class_ids") -> dict[str, Tensor]:
    """For each task, in the processor's order, the classes that each turn's label allows: (turns, allowed)."""
    return {
        task: pad_tokens([turn[column] for row in rows for turn in row[key]], LIST_PADDING[key])[0]
        for column, task in enumerate(tasks)
    }


def is_labelled(class_ids: Tensor) -> Tensor:
    return class_ids[:, 0] != NO_LABEL


def likeliest_allowed(class_ids: Tensor, logits: Tensor) -> Tensor:
    """(turns,): what an answer is scored against, so that any class of a partial label counts as right."""
    scores = logits.gather(1, class_ids.clamp(min=0)).masked_fill(class_ids == NO_LABEL, -torch.inf)
    return class_ids.gather(1, scores.argmax(1, keepdim=True)).squeeze(1)


def class_counts(class_ids: Tensor, classes: int) -> Tensor:
    """(classes,): how many turns have each label. A partial label is shared among its classes."""
    allowed = class_ids != NO_LABEL
    shares = allowed / allowed.sum(1, keepdim=True)
    return class_ids[allowed].bincount(shares[allowed], minlength=classes).float()

"""Choose whole conversations to validate on: a share of a file, or one fold of several."""

import logging
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pyarrow as pa
from sklearn.model_selection import GroupKFold

from ..core.errors import InputError
from ..core.records import per_conversation
from ..core.turns import bounds, join, label_column, labelled_tasks, take_conversations
from .sources import Split

VALIDATION_SHARE = 0.15
logger = logging.getLogger(__name__)


def hold_out(whole: Split) -> tuple[Split, Split]:
    """The parts to train and to validate on: the same for any seed, and with each task on both sides.

    A conversation stays in training if it has the only examples of a class.
    """
    classes = _classes(whole.table)
    by_tasks = defaultdict(list)
    for number, found in enumerate(classes):
        by_tasks[frozenset(task for task, _ in found)].append(number)
    unlabelled = len(by_tasks.pop(frozenset(), []))
    holders = Counter(label for found in classes for label in found)
    kept: list[int] = []
    held_out: list[int] = []
    for group in by_tasks.values():
        wanted = len(held_out) + min(max(1, round(VALIDATION_SHARE * len(group))), len(group) - 1)
        for number in np.random.RandomState(0).permutation(group).tolist():
            if len(held_out) < wanted and all(holders[label] > 1 for label in classes[number]):
                held_out.append(number)
                holders.subtract(classes[number])
            else:
                kept.append(number)
    if not held_out and len(kept) > 1:
        raise InputError(
            f"{whole.source}: each conversation has a label that no other has, so none can be kept for validation; "
            "label more conversations, or check that the column holds labels and not free text"
        )
    if not held_out:
        raise InputError(
            f"{whole.source}: found labels in {len(kept)} conversation(s), and training needs two or more a task; "
            "name the columns with --label and --conversation-column"
        )
    if unlabelled:
        logger.warning(f"{whole.source}: {unlabelled:,} conversation(s) have no labels and are left out")
    return _part(whole, "train", kept), _part(whole, "validation", held_out)


def fold(train: Split, validation: Split, folds: int, number: int) -> tuple[Split, Split]:
    """Pool the splits, cut them into `folds` parts, and validate on part `number`, counted round.

    Dialogues with the same first turn stay together, since branches of one thread share their turns.
    """
    pooled = replace(train, table=join([train.table, validation.table]))
    openings = _openings(pooled.table)
    if not 2 <= folds <= len(set(openings)):
        raise InputError(f"{train.source}: folds must be from 2 to {len(set(openings))}, not {folds}")
    kept, held_out = list(GroupKFold(folds, shuffle=True, random_state=0).split(openings, groups=openings))[
        number % folds
    ]
    return _part(pooled, train.name, kept), _part(pooled, validation.name, held_out)


def without_threads_of(held_out: list[Split], split: Split) -> Split:
    """Extra data may repeat the pooled splits, and must not bring the held-out part back."""
    taken = {opening for part in held_out for opening in _openings(part.table)}
    return _part(split, split.name, [n for n, opening in enumerate(_openings(split.table)) if opening not in taken])


def _part(whole: Split, name: str, conversations: list[int]) -> Split:
    return replace(whole, name=name, table=take_conversations(whole.table, conversations))


def _openings(table: pa.Table) -> list[str]:
    return table["text"].take(bounds(table)[:-1]).to_pylist()


def _classes(table: pa.Table) -> list[set[tuple[str, str]]]:
    """The (task, label) pairs in each conversation."""
    found: list[set[tuple[str, str]]] = [set() for _ in bounds(table)[1:]]
    for task in labelled_tasks(table):
        for pairs, labels in zip(found, per_conversation(table, table[label_column(task)].to_pylist()), strict=True):
            pairs.update((task, label) for label in labels if label)
    return found

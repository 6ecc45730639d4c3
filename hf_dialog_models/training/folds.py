"""Cross-validation, for data whose validation split is too small to choose settings on."""

from dataclasses import replace

from sklearn.model_selection import GroupKFold

from ..core.errors import InputError
from .sources import Record, Split


def fold(train: Split, validation: Split, folds: int, number: int) -> tuple[Split, Split]:
    """Pool the splits, cut them into `folds` parts, and validate on part `number`, counted round.

    Dialogues with the same first turn stay together, since branches of one thread share their turns.
    """
    records = train.records + validation.records
    openings = [_opening(record) for record in records]
    if not 2 <= folds <= len(set(openings)):
        raise InputError(f"{train.source}: folds must be from 2 to {len(set(openings))}, not {folds}")
    parts = list(GroupKFold(folds, shuffle=True, random_state=0).split(records, groups=openings))
    kept, held_out = ([records[index] for index in part] for part in parts[number % folds])
    return replace(train, records=kept), replace(validation, records=held_out)


def without_threads_of(held_out: list[Record], split: Split) -> Split:
    """Extra data may repeat the pooled splits, and must not bring the held-out part back."""
    openings = set(map(_opening, held_out))
    return replace(split, records=[record for record in split.records if _opening(record) not in openings])


def _opening(record: Record) -> str:
    return record["utterances"][0]

"""A user's labelled files as one table: only the turns worth encoding, dealt into folds."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..core.errors import InputError
from ..core.labels import label_parts
from ..core.records import per_conversation
from ..core.turns import bounds, cut_at, join, label_column, labelled_tasks, with_columns
from ..reading.formats import SUFFIXES
from .building import find_labels

FOLDS = 5
ALIKE_BY_CHANCE = 10  # Two conversations of so few turns may have the same words. Longer ones are one, whatever the id.
SORTED_LABELS = 20  # Fewer may be in order by chance.
SHOWN_CHARACTERS = 60
FILE_IN_ID = rf"(?i)^.*\.({'|'.join(suffix[1:] for suffix in SUFFIXES)})(\.\w+)?/"


def pool(files: Sequence[pa.Table]) -> pa.Table:
    """One table. Where a later file has the same turn of the same conversation, its label replaces the earlier one."""
    table = join(files)
    if len(files) == 1:
        return table
    file_of = np.repeat(np.arange(len(files)), [len(file) for file in files])
    lengths = np.diff(bounds(table))
    ids = pc.if_else(np.repeat(lengths > ALIKE_BY_CHANCE, lengths), "", _own_ids(table))
    turns = {"id": ids, "words": _by_words(table), "turn": table["turn"]}
    same_turn = pa.table(turns).to_pandas().groupby(list(turns)).ngroup().to_numpy()
    for name in map(label_column, labelled_tasks(table)):
        latest = np.zeros(len(table), int)
        np.maximum.at(latest, same_turn, file_of * table[name].is_valid().to_numpy())
        table = with_columns(table, {name: pc.if_else(file_of == latest[same_turn], table[name], None)})
    return table


def check_labels(table: pa.Table, task: str, aliases: dict[str, str], place: str) -> None:
    cells = Counter(table[label_column(task)].drop_null().to_pylist())
    classes: Counter[str] = Counter()
    for cell, count in cells.items():
        classes.update({name.strip(): count for name, _ in label_parts(cell)})
    if len(names := find_labels([table], task, aliases)) == 1:
        raise InputError(
            f"{place}: every label of {task} is {names[0][:SHOWN_CHARACTERS]!r}, so there is nothing to "
            "tell apart; label some turns that are something else, since an empty cell teaches nothing"
        )
    alone = [name for name, count in classes.items() if count == 1]
    if 2 * len(alone) > classes.total():
        raise InputError(
            f"{place}: {len(alone):,} of the {classes.total():,} labels of {task} occur only once, such as "
            f"{max(alone, key=len)[:SHOWN_CHARACTERS]!r}; if the column is free text, name another with --label, "
            "or else give each label to eight turns or more"
        )
    labelled = table.select(["dialogue_id", label_column(task)]).drop_null()
    ids, labels = (column.to_numpy() for column in labelled.columns)
    is_sorted = 1 < len(cells) == 1 + np.count_nonzero(labels[1:] != labels[:-1])
    if is_sorted and len(labels) >= SORTED_LABELS and (ids == ids[0]).all():
        raise InputError(
            f"{place}: the rows are sorted by {task} and read as one conversation, so each would give away the next; "
            "restore their order or, if they are unrelated, add a column 'conversation' that numbers them"
        )


def with_folds(table: pa.Table, seed: int) -> pa.Table:
    """Add each turn's `group`, which is held out as one, and its `fold`. Rare classes are spread over the folds."""
    words = _by_words(table)
    groups = _related(table, words)
    original = np.unique(words, return_index=True)[1][words] + table["turn"].to_numpy()  # Each turn's first copy.
    columns = [table[label_column(task)].to_pylist() for task in labelled_tasks(table)]
    for labels in columns:
        labelled = np.array([label is not None for label in labels])
        counts = np.bincount(groups, labelled)
        if 2 * counts.max() > counts.sum():  # Holding it out whole would leave too little to learn from.
            inside = groups == counts.argmax()
            own = np.bincount(original[inside], labelled[inside])
            before = (own.cumsum() - own)[original[inside]]
            groups[inside] = groups.max() + 1 + 2 * FOLDS * before // counts.max()

    rarest: dict[int, tuple[int, int, str]] = {}
    for task, labels in enumerate(columns):
        examples = Counter(labels)
        for group, label in zip(groups.tolist(), labels, strict=True):
            if label is not None:
                rank = (examples[label], task, label)
                rarest[group] = min(rarest.get(group, rank), rank)
    order = sorted(np.random.default_rng(seed).permutation(list(rarest)).tolist(), key=rarest.__getitem__)
    folds = np.zeros(groups.max() + 1, int)
    folds[order] = np.arange(len(order)) % FOLDS
    return with_columns(table, {"group": groups, "fold": folds[groups]})


def cuts_conversations(table: pa.Table) -> bool:
    """Whether `with_folds` had to share a conversation among folds."""
    return bool(np.diff(table["group"].to_numpy())[table["turn"].to_numpy()[1:] > 0].any())


def near_labels(table: pa.Table, context_turns: int) -> pa.Table:
    """The labelled turns and those just before them. After a gap, a conversation goes on as a new one."""
    turn = table["turn"].to_numpy()
    labelled = np.flatnonzero(np.any([table[label_column(task)].is_valid() for task in labelled_tasks(table)], axis=0))
    rows = np.unique([labelled - np.minimum(back, turn[labelled]) for back in range(context_turns + 1)])
    return cut_at(table.take(rows), np.diff(rows, prepend=-2) > 1)


def _related(table: pa.Table, words: np.ndarray) -> np.ndarray:
    """(turns,): a number for each conversation, shared with its copies and with its stretches in other files."""
    names = len(table) + _own_ids(table).combine_chunks().dictionary_encode().indices.to_numpy()
    links = coo_array((np.ones(len(table)), (words, names)), shape=(2 * len(table),) * 2)
    return connected_components(links, directed=False)[1][words]


def _own_ids(table: pa.Table) -> pa.ChunkedArray:
    """Without the file's name, which a folder puts first."""
    return pc.replace_substring_regex(table["dialogue_id"], FILE_IN_ID, "")


def _by_words(table: pa.Table) -> np.ndarray:
    """(turns,): a number for each conversation, which its copies share."""
    numbers: dict[tuple[str, ...], int] = {}
    conversations = per_conversation(table, table["text"].to_pylist())
    return np.repeat(
        [numbers.setdefault(tuple(texts), len(numbers)) for texts in conversations], np.diff(bounds(table))
    )

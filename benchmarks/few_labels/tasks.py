"""Six tasks with their corpora's own labels, and the draws of labels from them.

Turns are a DataFrame of `conversation`, `speaker`, `text` and `tag`, with a conversation's rows adjacent and in order.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

from hf_dialog_models.corpora import CORPORA, load_corpus
from hf_dialog_models.corpora.download import download
from hf_dialog_models.corpora.storage import find

COLUMNS = ["conversation", "speaker", "text", "tag"]
SIZES = (50, 200, 1000, 5000)
DRAWS = 3
SCORED_TURNS = 950
LEAST_SCORED = 8  # Turns of a class with fewer are context: they have no label, in training or in scoring.
STRETCH = 12


def corpus_turns(corpus: str, split: str, labels: str) -> pd.DataFrame:
    dialogues = load_corpus(corpus)[split].to_pandas()[["id", "speakers", "utterances", labels]]
    return dialogues.set_axis(COLUMNS, axis=1).explode(COLUMNS[1:], ignore_index=True)


def swda_turns() -> pd.DataFrame:
    """`load_corpus` gives the starters' acts in place of SwDA's and CPED's own, so these two are read here."""
    calls = [path for path in _files("swda") if path.parent.name == "val"]
    rows = [(call.stem, *line.split("|")) for call in calls for line in call.read_text(encoding="utf-8").splitlines()]
    return pd.DataFrame(rows, columns=COLUMNS)


def cped_turns() -> pd.DataFrame:
    lines = pd.read_csv(_files("cped")[0], dtype=str, keep_default_na=False).sort_values(
        ["Dialogue_ID", "Utterance_ID"]
    )
    return lines[["Dialogue_ID", "Speaker", "Utterance", "DA"]].set_axis(COLUMNS, axis=1)


def _files(name: str) -> list[Path]:
    corpus, root = CORPORA[name], os.environ.get("HF_DIALOG_DATA")
    folder = find(corpus, Path(root)) if root else download(corpus)
    return [folder / file for file in corpus.files]


@dataclass(frozen=True)
class Task:
    title: str
    half: str
    pool: Callable[[], pd.DataFrame]
    held_out: Callable[[], pd.DataFrame] | None = None  # or else the scored conversations are taken out of the pool


TASKS = {
    "swda": Task("SwDA acts, English", "tuning", swda_turns),
    "meld": Task(
        "MELD emotions, English",
        "tuning",
        partial(corpus_turns, "meld", "train", "emotions"),
        partial(corpus_turns, "meld", "validation", "emotions"),
    ),
    "maia-de": Task("MAIA emotions, German", "tuning", partial(corpus_turns, "maia", "validation", "emotions")),
    "dailydialog": Task(
        "DailyDialog acts, English",
        "reporting",
        partial(corpus_turns, "dailydialog", "train", "acts"),
        partial(corpus_turns, "dailydialog", "test", "acts"),
    ),
    "cped": Task("CPED acts, Chinese", "reporting", cped_turns),
    "maia-pt": Task("MAIA emotions, Portuguese", "reporting", partial(corpus_turns, "maia", "test_pt_br", "emotions")),
}


@cache
def load(name: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The pool that labels are drawn from, and the turns that are scored. They share no conversation."""
    task = TASKS[name]
    pool = task.pool()
    return divide(pool, task.held_out() if task.held_out else pool)


def divide(pool: pd.DataFrame, held_out: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    lengths = held_out.groupby("conversation").size().sample(frac=1, random_state=0)
    names = lengths.index[lengths.cumsum() - lengths / 2 <= SCORED_TURNS]
    pool, scored = pool[~pool.conversation.isin(names)], held_out[held_out.conversation.isin(names)]
    classes = scored.tag.value_counts().loc[lambda counts: counts >= LEAST_SCORED].index
    pool, scored = (
        turns.assign(tag=turns.tag.where(turns.tag.isin(classes))).reset_index(drop=True) for turns in (pool, scored)
    )
    return pool, scored


def draw(pool: pd.DataFrame, size: int, seed: int) -> pd.DataFrame:
    """`size` labels as a person would give them: random conversations, and one unbroken stretch of each long one.

    A stretch has `STRETCH` labels, or as many more as it takes for the pool to reach `size`.
    """
    random = np.random.default_rng([size, seed])
    labelled = list(pool.dropna(subset="tag").groupby("conversation").groups.values())
    lengths = np.array([len(rows) for rows in labelled])
    stretch = next(length for length in range(STRETCH, size + STRETCH) if np.minimum(lengths, length).sum() >= size)
    parts = []
    for rows in (labelled[number] for number in random.permutation(len(labelled))):
        taken = min(len(rows), stretch, size)
        start = random.integers(len(rows) - taken + 1)
        parts.append(pool.loc[rows[start] : rows[start + taken - 1]])
        if not (size := size - taken):
            break
    return pd.concat(parts)


def macro_f1(scored: pd.DataFrame, predicted: np.ndarray) -> float:
    """Over all of the task's classes, so one that the draw missed scores 0."""
    known = scored.tag.notna().to_numpy()
    gold = scored.tag[known]
    return 100 * float(f1_score(gold, predicted[known], labels=gold.unique(), average="macro"))

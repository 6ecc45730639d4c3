"""Which conversations are worth labelling? A simulation of rounds of labelling, with a linear head on frozen vectors.

Run `python -m benchmarks.few_labels.selection`. It replaces its record.
"""

from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import pandas as pd
import typer
from huggingface_hub import cached_assets_path
from scipy.stats import entropy
from sklearn.preprocessing import normalize
from xxhash import xxh3_128_hexdigest

from hf_dialog_models.inference.loading import load_pipeline
from hf_dialog_models.inference.predictor import Predictor
from hf_dialog_models.training.suggesting.ranking import by_coverage, by_mean, rarity, stretch_numbers

from . import records, tasks
from .methods import linear_head

ROUNDS = (100, 175, 250, 325, 400)  # labels in all, after each round
POOL_TURNS = 3000
SEEN = 0.7  # Each run has its own share of the pool, so that a method without chance in it varies too.


class Round(NamedTuple):
    """What a method may know. All but the last two are about the turns that have no label yet."""

    vectors: np.ndarray
    stretches: np.ndarray
    probabilities: np.ndarray
    labelled_vectors: np.ndarray
    counts: np.ndarray


def at_random(known: Round) -> Iterator[int]:
    return iter(pd.unique(known.stretches))  # The pool is shuffled.


def varied(known: Round) -> Iterator[int]:
    return by_coverage(known.vectors, known.stretches, known.labelled_vectors)


def uncertain(known: Round) -> Iterator[int]:
    return by_mean(entropy(known.probabilities, axis=1), known.stretches)


def uncertain_and_varied(known: Round) -> Iterator[int]:
    """A varied sample of the most uncertain quarter."""
    order = list(uncertain(known))
    kept = np.isin(known.stretches, order[: len(order) // 4])
    return by_coverage(known.vectors[kept], known.stretches[kept], known.labelled_vectors)


def rare(known: Round) -> Iterator[int]:
    return by_mean(rarity(known.probabilities, known.counts), known.stretches)


Method = Callable[[Round], Iterator[int]]
# For the first round, which has no model, and for the others.
METHODS: dict[str, tuple[Method, Method]] = {
    "random": (at_random, at_random),
    "varied": (varied, varied),
    "uncertain": (varied, uncertain),
    "uncertain and varied": (varied, uncertain_and_varied),
    "rare": (varied, rare),
}


def main(
    half: Annotated[str | None, typer.Option(help="Only this half of the tasks: tuning or reporting.")] = None,
    runs: int = 20,
    folder: Annotated[Path, typer.Option(help="Where the record goes.")] = records.RECORDS,
) -> None:
    starter, found = load_pipeline("mirer").predictor, []
    for name in (name for name, task in tasks.TASKS.items() if half in (None, task.half)):
        pool, scored = tasks.load(name)
        pool = pool.assign(stretch=stretch_numbers(pool.groupby("conversation", sort=False).size().to_numpy()))
        pool = _shuffled(pool, POOL_TURNS, 0)
        pool, scored = (turns.assign(vector=list(_vectors(starter, turns.text))) for turns in (pool, scored))
        for run, method in product(range(runs), METHODS):
            scores = simulate(*METHODS[method], _shuffled(pool, int(SEEN * len(pool)), run), scored)
            found += [{"task": name, "method": method, "labels": labels, "f1": f1} for labels, f1 in scores]
    summary = pd.DataFrame(found).groupby(["task", "method", "labels"], sort=False).f1.agg(f1="mean", error="sem")
    summary.assign(runs=runs).to_csv(folder / "selection.csv", float_format="%.2f")


def simulate(first: Method, later: Method, pool: pd.DataFrame, scored: pd.DataFrame) -> Iterator[tuple[int, float]]:
    """The score after each round. A round's last stretch is labelled only as far as the round's budget goes."""
    vectors, stretches, tagged = np.stack(pool.vector), pool.stretch.to_numpy(), pool.tag.notna().to_numpy()
    done, probabilities, method = np.zeros(len(pool), bool), np.zeros((len(pool), 0)), first
    for budget in ROUNDS:
        counts = pool.tag[done].value_counts().sort_index().to_numpy()
        order = method(Round(vectors[~done], stretches[~done], probabilities[~done], vectors[done], counts))
        while (left := budget - (done & tagged).sum()) > 0:
            rows = np.flatnonzero((stretches == next(order)) & ~done)
            done[rows[tagged[rows].cumsum() <= left]] = True
        head = linear_head().fit(vectors[done & tagged], pool.tag[done & tagged])
        probabilities, method = head.predict_proba(vectors), later
        yield budget, tasks.macro_f1(scored, head.predict(np.stack(scored.vector)))


def _shuffled(pool: pd.DataFrame, turns: int, seed: int) -> pd.DataFrame:
    """Whole stretches in random order, up to that many turns."""
    stretches = list(pool.groupby("stretch").indices.values())
    rows = np.concatenate([stretches[number] for number in np.random.default_rng(seed).permutation(len(stretches))])
    return pool.iloc[rows[:turns]]


def _vectors(starter: Predictor, texts: pd.Series) -> np.ndarray:
    key = xxh3_128_hexdigest(repr((starter.fingerprint(), list(texts))).encode())
    file = cached_assets_path("hf-dialog-models", "benchmarks") / f"{key}.npy"
    if not file.exists():
        np.save(file, starter.encode(list(texts))[0])
    return normalize(np.load(file))


if __name__ == "__main__":
    typer.run(main)

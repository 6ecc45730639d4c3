"""The next conversations worth labelling, as a workbook that `hf-dialog train` reads once it is filled in."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sklearn.preprocessing import normalize

from ...core.drafts import draft_of
from ...core.errors import InputError
from ...core.labels import label_parts, normalize_label
from ...core.tasks import Tasks, checked_tasks
from ...core.turns import SCHEMA, label_column, with_columns
from ...hub.loading import load_config
from ...inference.labeller import Labeller
from ...inference.loading import load_pipeline
from ...inference.pipelines import DialogueClassificationPipeline
from ...reading import open_turns
from ...reading.names import name_key
from ...reading.options import OptionalLabels
from ...reporting import check_output
from ...reporting.workbook import write_workbook
from .pool import Progress, sample
from .ranking import by_coverage, by_mean, rarity, starts_of

SHOWN = ("dialogue_id", "turn", "speaker", "role", "addressee", "text")
DEFAULT_TASK = "label"
MOST_CHOICES = 200
LABELLED_TURNS_COMPARED = 1024


def suggest(
    source: str,
    output: Path,
    count: int,
    model: str | None,
    earlier: Sequence[str],
    label: Sequence[str] = (),
    **read_options: Any,
) -> tuple[int, int, list[str]]:
    """Write at most `count` stretches. Returns how many there are, their turns, and the columns to fill in.

    Each of `label` is NAME or NAME=a,b,c. `earlier` are the sheets that have been handed out.
    """
    _check_is_new(output, source)
    known = _tasks_of(model) if model else {}
    tasks = _named_tasks(label or list(known) or [DEFAULT_TASK], known)
    progress = Progress(tasks)
    for name in earlier:
        with open_turns(name, OptionalLabels(label=list(tasks))) as turns:
            for table in turns:
                progress.add_sheet(table)
    with open_turns(source, OptionalLabels(label=list(tasks), **read_options)) as turns:
        pool = sample(turns, progress, count)
    if not len(pool):
        raise InputError(f"{source}: nothing is left to label with {' and '.join(tasks)}")

    predictor = load_pipeline(model or DialogueClassificationPipeline.default_starter).predictor
    stretches = pool["stretch"].to_numpy()
    if guessed := {task: known[task] for task in tasks if task in known}:
        apart = with_columns(pool, {"turn": np.arange(len(pool)) - starts_of(stretches)[stretches]})
        pool = with_columns(Labeller(predictor)(apart, all_scores=True), {"turn": pool["turn"]})
        order = _rarest_first(pool, guessed, progress)
    else:
        texts = [*pool["text"].to_pylist(), *islice(progress.texts, LABELLED_TURNS_COMPARED)]
        vectors = normalize(predictor.encode(texts)[0])
        order = by_coverage(vectors[: len(pool)], stretches, vectors[len(pool) :])
    picks = list(islice(order, count))
    sheet = _sheet(pool.take(np.concatenate([np.flatnonzero(stretches == pick) for pick in picks])), tasks, guessed)

    choices = {
        task: _choices(labels, progress.counts[task].most_common(MOST_CHOICES)) for task, labels in tasks.items()
    }
    with draft_of(output) as draft, draft.open("wb") as file:
        write_workbook({"turns": sheet}, file, choices)
        _check_is_new(output, source)
    return len(picks), len(sheet), list(tasks)


def _check_is_new(output: Path, source: str) -> None:
    if output.suffix.lower() != ".xlsx":
        raise InputError(f"{output}: the output's name must end in .xlsx")
    check_output(output, source)
    if output.exists():
        raise InputError(f"{output}: exists, and may hold labels; name a new file with -o, and pass this one to --skip")


def _tasks_of(model: str) -> Tasks:
    config = load_config(model)
    if config.forecasts:
        raise InputError(f"{model}: forecasts replies, so it has no guess at a turn's own label; leave out --model")
    return config.tasks


def _named_tasks(wanted: Sequence[str], known: Tasks) -> Tasks:
    """Each column to fill in, with the labels that the user or else the model gives it."""
    tasks, taken = {}, {name_key(name) for name in SCHEMA.names}
    for name, _, listed in (text.partition("=") for text in wanted):
        name = next((task for task in known if name_key(task) == name_key(name)), name.strip())
        checked_tasks({name: None})
        if not taken.isdisjoint(keys := {name_key(column) for column in (name, *_guess_columns(name))}):
            raise InputError(f"--label {name}: the sheet already has a column with much the same name; choose another")
        labels = [label.strip() for label in listed.split(",") if label.strip()]
        if gaps := [label for label in labels if not normalize_label(label)]:
            raise InputError(f"--label {name}: {gaps[0]!r} would be read as an empty cell; call it something else")
        if split := [label for label in labels if label_parts(label) != [(label, 0)]]:
            raise InputError(f"--label {name}: {split[0]!r} would be read as votes or as several labels; rename it")
        tasks[name], taken = labels or known.get(name, []), taken | keys
    return tasks


def _rarest_first(pool: pa.Table, guessed: Tasks, progress: Progress) -> Iterator[int]:
    worth = np.zeros(len(pool))
    for task, labels in guessed.items():
        probabilities = np.stack([column.fill_null(0).to_numpy() for column in pool[f"{task}_scores"].flatten()], 1)
        counts = np.array([progress.counts[task][normalize_label(label) or ""] for label in labels])
        worth += rarity(probabilities, counts)
    return by_mean(worth, pool["stretch"].to_numpy())


def _guess_columns(task: str) -> tuple[str, str]:
    """No reader takes these for the task's own column, even if that is deleted."""
    return f"{task}_guess", f"{task}_guess_score"


def _sheet(turns: pa.Table, tasks: Tasks, guessed: Tasks) -> pa.Table:
    columns = {name: turns[name] for name in SHOWN if turns[name].null_count < len(turns)}
    columns |= {task: turns[label_column(task)] for task in tasks}
    for task in guessed:
        columns |= zip(_guess_columns(task), (turns[task], pc.round(turns[f"{task}_score"], 2)), strict=True)
    return pa.table(columns)


def _choices(labels: list[str], used: Iterable[tuple[str, int]]) -> list[str]:
    spellings = {normalize_label(label) for label in labels}
    return labels + sorted(label for label, _ in used if label not in spellings)

"""Train on a user's files with no settings: held-out labels choose how much to train, then all of them teach."""

from pathlib import Path

import pyarrow as pa
from torch import Tensor
from transformers import set_seed

from ..core.errors import InputError
from ..core.processes import close_group_at_exit
from . import run_folder, tuning
from .building import NO_LABELS, learnt_tasks
from .linear_head import CONTEXT_TURNS, LinearHead
from .pooling import check_labels, cuts_conversations, near_labels, pool, with_folds
from .recipe import Recipe
from .run import claimed, push, save
from .run_data import fingerprint
from .sources import Source, Split
from .tuning import Tuning
from .verdict import Verdict, doubts, interval, thin_classes


def train(recipe: Recipe) -> dict[str, Verdict]:
    """Train, or resume, in `output_dir`. Returns each task's verdict; there are none off the main process."""
    arguments, folder = recipe.training_arguments(), Path(recipe.training["output_dir"])
    close_group_at_exit()
    sources = [Source(name, recipe.read_options, places=True) for name in recipe.run.dataset]
    name = " + ".join(source.name for source in sources)
    whole = with_folds(_checked(recipe, pool([source.split("").table for source in sources]), name), arguments.seed)
    split = Split(name, "cross-validation", near_labels(whole, CONTEXT_TURNS))
    identity = recipe.settings | {"data": fingerprint([split])}
    run_folder.checkpoint_to_resume(folder, identity)  # So that a folder that is taken is refused early.

    set_seed(arguments.seed)
    head = LinearHead(recipe, arguments, split)
    best: LinearHead | Tuning = head
    with claimed(arguments, folder, identity):
        if may_tune := tuning.may_win(head):
            tuned = Tuning(recipe, head)
            if tuned.wins(run_folder.checkpoint_to_resume(folder, identity)):
                tuned.finish()
                best = tuned
        if not arguments.should_save:
            return {}
        scores = _scores(best)
        save(recipe, (best.model, best.processor), [source.provenance for source in sources], scores, [])
    push(recipe, arguments, (best.model, best.processor))

    (reports,), verdicts = scores.values(), {}
    for task, logits in _calibrated(head).items():  # Only the head has held out every label.
        labels, gold = head.model.config.tasks[task], head.validation.gold[task]
        verdicts[task] = Verdict(
            reports[task],
            "tuned" if best is not head else "baseline" if head.probes[task] is head.baselines[task] else "head",
            tuning_lost=may_tune and best is head,
            whole_conversations=not cuts_conversations(whole),
            thin_classes=thin_classes(split.table, labels, gold),
            doubts=doubts(split.table, task, labels, gold, logits),
        )
    return verdicts


def _checked(recipe: Recipe, table: pa.Table, name: str) -> pa.Table:
    if not (tasks := learnt_tasks(recipe, table)):
        raise InputError(f"{name}: {NO_LABELS}")
    for task in tasks:
        check_labels(table, task, recipe.run.label_aliases or {}, name)
    return table


def _calibrated(trained: LinearHead | Tuning) -> dict[str, Tensor]:
    return {task: trained.model.config.calibrated(task, raw) for task, raw in trained.logits.items()}


def _scores(trained: LinearHead | Tuning) -> dict[str, dict]:
    validation, logits = trained.validation, _calibrated(trained)
    (split,), scores = validation.splits, validation.reports(logits)
    for task, report in scores[str(split)].items():
        report["interval"] = interval(validation.gold[task], logits[task], split.table["group"].to_numpy())
        report["baseline_f1"] = validation.f1(task, trained.baseline_logits[task])
    return scores

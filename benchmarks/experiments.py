"""The training runs behind the results page: `results/plan.yaml` lists them, and `results/scores` records them."""

import json
import shlex
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml
from filelock import FileLock, Timeout

from hf_dialog_models.training.recipe import Recipe
from hf_dialog_models.training.run import train
from hf_dialog_models.training.run_folder import RESULTS_FILE, holds_finished

PLAN, SCORES, RUNS = Path("results/plan.yaml"), Path("results/scores"), Path("runs/results")
KEPT_FIGURES = ("f1", "unseen_f1", "majority_f1", "macro_f1", "weighted_f1", "calibration_error")


@dataclass(frozen=True)
class Experiment:
    """`train` is what follows `hf-dialog train`. A run that another `needs` has one seed, `kept_in` a folder."""

    table: str
    name: str
    train: str
    seeds: int = 5
    needs: "Experiment | None" = None
    kept_in: str | None = None

    @cached_property
    def recipe(self) -> Recipe:
        """Read once, so that editing the file between two seeds cannot mix two recipes in one record."""
        path, *overrides = shlex.split(self.train)
        return Recipe.load(path, overrides)

    @cached_property
    def settings(self) -> dict[str, Any]:
        settings = self.recipe.settings
        return {key: value for key, value in settings.items() if value is not None and key != "output_dir"}

    def finished_runs(self) -> dict[str, Any]:
        """Each seed's record. Those made with other settings do not count."""
        path = SCORES / f"{self.name}.json"
        recorded = json.loads(path.read_bytes()) if path.exists() else {}
        return recorded["seeds"] if recorded.get("settings") == self.settings else {}

    def run(self, seed: int, keep_weights: bool = False) -> None:
        """Train and record the scores; unless that is done, or another process is doing it."""
        with suppress(Timeout), FileLock(RUNS / self.name / f"seed-{seed}.lock", blocking=False):
            if str(seed) not in self.finished_runs():
                folder = self.finish(seed)
                self._record(seed, summary(json.loads((folder / RESULTS_FILE).read_bytes())))
                if not keep_weights and not self.kept_in:
                    (folder / "model.safetensors").unlink()

    def finish(self, seed: int) -> Path:
        """The run's folder, after training or resuming whatever is missing."""
        if self.needs:
            self.needs.finish(seed=1)
        folder = Path(self.kept_in or RUNS / self.name / f"seed-{seed}")
        recipe = replace(self.recipe, training=self.recipe.training | {"seed": seed, "output_dir": folder.as_posix()})
        with FileLock(f"{folder}.training.lock"):
            if not holds_finished(folder, recipe.settings):
                if not self.kept_in and (folder / RESULTS_FILE).exists():
                    shutil.rmtree(folder)  # Our own scratch folder, from settings that the plan no longer has.
                train(recipe)
        return folder

    def _record(self, seed: int, run: dict[str, Any]) -> None:
        with FileLock(RUNS / f"{self.name}.lock"):
            record = {
                "settings": self.settings,
                "seeds": dict(sorted((self.finished_runs() | {str(seed): run}).items())),
            }
            SCORES.mkdir(exist_ok=True)
            draft = RUNS / f"{self.name}.json"  # Other processes read the record, and must not see half of it.
            draft.write_text(json.dumps(record, indent=1) + "\n")
            shutil.move(draft, SCORES / draft.name)


def load_plan() -> list[Experiment]:
    plan: dict[str, Experiment] = {}
    for table, entries in yaml.safe_load(PLAN.read_bytes()).items():
        for name, entry in entries.items():
            needs = plan[entry.pop("needs")] if "needs" in entry else None
            plan[name] = Experiment(table, name, needs=needs, **entry)
    return list(plan.values())


def run_all(experiments: Iterable[Experiment], most_seeds: int, keep_weights: bool = False) -> None:
    """Every first seed comes before any second, so a table that is cut short has no empty row."""
    experiments = list(experiments)
    for seed in range(1, most_seeds + 1):
        for experiment in experiments:
            if seed <= experiment.seeds:
                experiment.run(seed, keep_weights)


def summary(results: dict[str, Any]) -> dict[str, Any]:
    """What is kept of a run's `results.json`."""

    def figures(report: dict[str, Any]) -> dict[str, float]:
        return {key: round(report[key], 4) for key in KEPT_FIGURES if key in report}

    return {
        "epochs": round(results["history"][-1]["epoch"], 1),
        "scores": {
            split: {task: figures(report) for task, report in reports.items()}
            for split, reports in results["scores"].items()
        },
    }

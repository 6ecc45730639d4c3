"""The pages with scores: the words come from the templates in `results/`, the figures from the records."""

import json
from collections.abc import Sequence
from pathlib import Path
from statistics import mean, stdev
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from scipy.stats import ttest_ind

from hf_dialog_models.hub.starters import SCORES_FILE, SHIPPED, starter_names

from .experiments import Experiment
from .few_labels.page import Figures

PAGES = (
    *(Path(f"docs/{name}.md") for name in ("results", "starters", "few-labels")),
    *(SHIPPED / name / SCORES_FILE for name in starter_names()),
)
STARTER_SCORES = Path("results/starters")
TAGGER = Path("checkpoints/mirer-dailydialog")
NOT_RUN = "not run"
SIGNIFICANCE = 0.05


def render(page: str, plan: Sequence[Experiment]) -> str:
    experiments = {experiment.name: experiment for experiment in plan}

    def values(name: str, split: str, task: str, figure: str = "f1") -> list[float]:
        return [100 * run["scores"][split][task][figure] for run in experiments[name].finished_runs().values()]

    def seeds(name: str) -> str:
        done, planned = len(experiments[name].finished_runs()), experiments[name].seeds
        return str(done) if done >= planned else f"{done} of {planned}"

    templates = Environment(
        loader=FileSystemLoader("results"), undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )
    templates.globals.update(
        f1=lambda *where: mean_and_spread(values(*where)),
        change=lambda name, base, *where: change(values(name, *where), values(base, *where)),
        seeds=seeds,
        tagger=tagger_figure,
        scored=starter_scores,
        few_labels=Figures(),
    )
    return templates.get_template(f"{page}.jinja").render()


def starter_scores(name: str, kind: str) -> dict[str, Any]:
    """What scripts/score_starters.py recorded."""
    return json.loads((STARTER_SCORES / f"{name}-{kind}.json").read_bytes())


def mean_and_spread(values: Sequence[float]) -> str:
    if len(values) < 2:
        return f"{values[0]:.1f}" if values else NOT_RUN
    return f"{mean(values):.1f} ± {stdev(values):.1f}"


def change(values: Sequence[float], baseline: Sequence[float]) -> str:
    """The difference of the means, in bold where Welch's test finds it beyond the seeds' noise."""
    if not values or not baseline:
        return NOT_RUN
    text = f"{mean(values) - mean(baseline):+.1f}"
    testable = min(len(values), len(baseline)) > 1
    return f"**{text}**" if testable and ttest_ind(values, baseline, equal_var=False).pvalue < SIGNIFICANCE else text


def tagger_figure(split: str, task: str, figure: str = "f1") -> str:
    config = json.loads((TAGGER / "config.json").read_bytes())
    value = config["provenance"]["scores"][split][task][figure]
    return f"{value:.3f}" if figure == "calibration_error" else f"{100 * value:.1f}"

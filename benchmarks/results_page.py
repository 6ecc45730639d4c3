"""Write docs/results.md: the words come from `results/page.md.jinja`, the figures from the records and the tagger."""

import json
from collections.abc import Sequence
from pathlib import Path
from statistics import mean, stdev

from jinja2 import Environment, StrictUndefined
from scipy.stats import ttest_ind

from .experiments import Experiment

TEMPLATE, PAGE = Path("results/page.md.jinja"), Path("docs/results.md")
TAGGER = Path("checkpoints/mirer-dailydialog")
NOT_RUN = "not run"
SIGNIFICANCE = 0.05


def render(plan: Sequence[Experiment]) -> str:
    experiments = {experiment.name: experiment for experiment in plan}

    def values(name: str, split: str, task: str, figure: str = "f1") -> list[float]:
        return [100 * run["scores"][split][task][figure] for run in experiments[name].finished_runs().values()]

    def seeds(name: str) -> str:
        done, planned = len(experiments[name].finished_runs()), experiments[name].seeds
        return str(done) if done >= planned else f"{done} of {planned}"

    template = Environment(undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    return template.from_string(TEMPLATE.read_text(encoding="utf-8")).render(
        f1=lambda *where: mean_and_spread(values(*where)),
        change=lambda name, base, *where: change(values(name, *where), values(base, *where)),
        seeds=seeds,
        tagger=tagger_figure,
    )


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

"""Rerun the tables of docs/results.md, and write the pages with scores. Run it from the repository's root."""

import sys
from pathlib import Path
from typing import Annotated

import typer

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))  # `benchmarks` is not installed with the package.


def main(
    names: Annotated[list[str] | None, typer.Argument(help="Tables or runs of results/plan.yaml, or all.")] = None,
    seeds: Annotated[int, typer.Option(min=1, help="Stop at this many seeds a run.")] = 5,
    keep_weights: Annotated[bool, typer.Option("--keep-weights", help="Leave the models in runs/results.")] = False,
) -> None:
    """Train the named runs that have no score yet, then write the pages. Several copies can share the work."""
    from benchmarks.experiments import load_plan, run_all
    from benchmarks.results_page import PAGES, render

    plan, chosen = load_plan(), []
    for name in names or []:
        if not (found := [experiment for experiment in plan if name in ("all", experiment.table, experiment.name)]):
            tables = ", ".join(dict.fromkeys(experiment.table for experiment in plan))
            raise typer.BadParameter(f"{name!r} is not in the plan, whose tables are {tables}")
        chosen += found
    run_all(chosen, seeds, keep_weights)
    for page in PAGES:
        page.write_text(render(page.name, load_plan()), encoding="utf-8")  # The plan may have changed meanwhile.


if __name__ == "__main__":
    typer.run(main)

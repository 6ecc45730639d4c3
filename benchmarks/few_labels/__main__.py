"""Measure what has no record yet, the most telling first."""

import tempfile
import time
from itertools import product
from pathlib import Path
from typing import Annotated

import torch
import typer

from . import records, tasks
from .methods import METHODS

# Sizes and draws in the order of their worth, for a run that may be cut short.
FIRST = [(200, 0), (50, 0), (1000, 0), (200, 1), (200, 2), (5000, 0)]


def main(
    methods: Annotated[list[str], typer.Argument(help=f"Any of {', '.join(METHODS)}.")],
    task: Annotated[list[str] | None, typer.Option(help=f"tuning, reporting, {', '.join(tasks.TASKS)}.")] = None,
    size: Annotated[list[int] | None, typer.Option(help="Only this number of labels.")] = None,
    draws: Annotated[int, typer.Option(min=1, max=tasks.DRAWS, help="Stop at this many draws.")] = tasks.DRAWS,
    folder: Annotated[Path, typer.Option(help="Where the records are.")] = records.RECORDS,
) -> None:
    """Measure the methods on each task, size and draw that has no record. scripts/results.py writes the page."""
    names = [name for name, each in tasks.TASKS.items() if not task or {name, each.half} & set(task)]
    if not names or set(methods) - METHODS.keys() or set(size or ()) - set(tasks.SIZES):
        raise typer.BadParameter("no such method, task or size")
    rounds = dict.fromkeys([*FIRST, *product(tasks.SIZES, range(draws))])
    for (labels, draw), name, method in product(rounds, names, methods):
        wanted = labels in (size or tasks.SIZES) and draw < draws
        missing = (name, labels, draw) not in records.read(folder, method).index
        if wanted and missing and tasks.load(name)[0].tag.count() >= labels:
            record = {"task": name, "size": labels, "draw": draw} | measure(method, name, labels, draw)
            records.add(folder, method, record)
            print(method, record, flush=True)


def measure(method: str, task: str, size: int, draw: int) -> dict[str, float]:
    """The times cover loading and training, and neither imports nor scoring."""
    pool, scored = tasks.load(task)
    turns = tasks.draw(pool, size, draw)
    with tempfile.TemporaryDirectory() as folder:
        wall, cpu = time.perf_counter(), time.process_time()
        predict = METHODS[method](turns, draw, Path(folder))
        times = {"cpu_seconds": time.process_time() - cpu, "seconds": time.perf_counter() - wall}
        return {"f1": tasks.macro_f1(scored, predict(scored)), **times, "threads": torch.get_num_threads()}


if __name__ == "__main__":
    typer.run(main)

"""The figures of docs/few-labels.md, from the records."""

from pathlib import Path
from typing import Any

import pandas as pd

from . import records, settings
from .tasks import DRAWS, TASKS

OURS = "ours"
PEERS = {"logistic-regression": "Logistic regression", "setfit": "SetFit", "fine-tuning": "Fine-tuning"}


class Figures:
    settings, peers, tasks = settings, PEERS, TASKS

    def __init__(self, folder: Path = records.RECORDS) -> None:
        self.folder = folder
        self.records = {method: records.read(folder, method) for method in (OURS, *PEERS)}

    def leads(self, half: str) -> list[dict[str, Any]]:
        """Ours against each peer at each size, on the cells that both have. Each task weighs the same."""
        rows = []
        for peer, title in PEERS.items():
            shared = self.records[OURS].merge(self.records[peer], on=records.CELL, suffixes=("", "_peer")).reset_index()
            for size, cells in _of_half(shared, half).groupby("size"):
                tasks = cells.groupby("task")[["f1", "f1_peer", "cpu_seconds", "cpu_seconds_peer"]].mean()
                counts = {"size": size, "peer": title, "cells": len(cells), "tasks": len(tasks)}
                rows.append(counts | dict(tasks.mean()) | {"least": (tasks.f1 - tasks.f1_peer).min()})
        return sorted(rows, key=lambda row: row["size"])

    def draws(self, half: str) -> list[list[str]]:
        """A row for each task and size that has a record, with each method's score on each draw."""
        scores = {method: found.f1.to_dict() for method, found in self.records.items()}
        measured = {(task, size) for cells in scores.values() for task, size, _ in cells}

        def shown(cells: dict, task: str, size: int) -> str:
            found = (cells.get((task, size, draw)) for draw in range(DRAWS))
            return ", ".join("-" if f1 is None else f"{f1:.1f}" for f1 in found)

        return [
            [task.title, f"{size:,}", *(shown(cells, name, size) for cells in scores.values())]
            for name, task in TASKS.items()
            for size in sorted(size for other, size in measured if other == name and task.half == half)
        ]

    def selection(self, half: str) -> pd.DataFrame:
        """By method and number of labels: the mean over the tasks, and its standard error."""
        found = _of_half(pd.read_csv(self.folder / "selection.csv"), half).groupby(["method", "labels"], sort=False)
        return found.agg(f1=("f1", "mean"), error=("error", lambda each: (each**2).sum() ** 0.5 / len(each)))


def _of_half(rows: pd.DataFrame, half: str) -> pd.DataFrame:
    return rows[rows.task.isin([name for name, task in TASKS.items() if task.half == half])]

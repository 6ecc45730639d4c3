"""The figures: a file a method, with a line for each task, size and draw."""

from pathlib import Path
from typing import Any

import pandas as pd

RECORDS = Path("results/few-labels")
CELL = ["task", "size", "draw"]


def read(folder: Path, method: str) -> pd.DataFrame:
    file = folder / f"{method}.csv"
    return (pd.read_csv(file) if file.exists() else pd.DataFrame(columns=[*CELL, "f1", "cpu_seconds"])).set_index(CELL)


def add(folder: Path, method: str, record: dict[str, Any]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / f"{method}.csv"
    pd.DataFrame([record]).to_csv(file, mode="a", header=not file.exists(), index=False, float_format="%.2f")

"""A run's output folder: what may be resumed, and what must not be overwritten."""

import json
import shutil
from pathlib import Path
from typing import Any

from ..core.errors import InputError

RUN_FILE = "run.json"
RESULTS_FILE = "results.json"
REMEDY = "delete it or choose another --output_dir"


def checkpoint_to_resume(folder: Path, run: dict[str, Any]) -> str | None:
    """The latest whole checkpoint of this same run. Raises if the folder holds anything else."""
    if (folder / RESULTS_FILE).exists():
        raise InputError(f"{folder}: holds a finished run; {REMEDY}")
    if not (folder / RUN_FILE).exists():
        if folder.exists() and any(folder.iterdir()):
            raise InputError(f"{folder}: is not empty; choose another --output_dir")
        return None
    whole = [path for path in folder.glob("checkpoint-*") if _is_whole(path)]
    if not whole:
        return None
    if changed := sorted(_changed_keys(folder, run)):
        raise InputError(f"{folder}: holds an unfinished run with different {', '.join(changed)}; {REMEDY}")
    return str(max(whole, key=lambda path: int(path.name.rpartition("-")[2])))


def holds_finished(folder: Path, settings: dict[str, Any]) -> bool:
    """Whether a run with these settings has finished here."""
    return (folder / RESULTS_FILE).exists() and _changed_keys(folder, settings) <= {"data"}


def start(folder: Path, run: dict[str, Any]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / RUN_FILE).write_text(json.dumps(run, indent=2) + "\n")


def finish(folder: Path, results: dict[str, Any]) -> None:
    (folder / RESULTS_FILE).write_text(json.dumps(results, indent=2) + "\n")
    for checkpoint in folder.glob("checkpoint-*"):
        shutil.rmtree(checkpoint)


def _changed_keys(folder: Path, run: dict[str, Any]) -> set[str]:
    earlier = json.loads((folder / RUN_FILE).read_bytes())
    return {key for key in earlier.keys() | run.keys() if earlier.get(key) != run.get(key)}


def _is_whole(checkpoint: Path) -> bool:
    """Trainer writes its state last, so a kill while saving leaves that missing or cut short."""
    try:
        json.loads((checkpoint / "trainer_state.json").read_bytes())
    except (OSError, ValueError):
        return False
    return True

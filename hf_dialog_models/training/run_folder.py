"""A run's output folder: what may be resumed, and what must not be overwritten."""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..core.drafts import draft_of
from ..core.errors import InputError

RUN_FILE = "run.json"
RESULTS_FILE = "results.json"
LOCK_FILE = ".hf-dialog.lock"
SIGNATURE = {"written_by": "hf-dialog train"}  # Other programs write a run.json too.
REMEDY = "delete it or choose another --output_dir"


def checkpoint_to_resume(folder: Path, run: dict[str, Any]) -> str | None:
    """The latest whole checkpoint of this same run. Raises if the folder holds anything else."""
    if not _json(folder / RUN_FILE).items() >= SIGNATURE.items():
        if folder.is_file() or (folder.exists() and any(path.name != LOCK_FILE for path in folder.iterdir())):
            raise InputError(f"{folder}: is not empty; choose another --output_dir")
        return None
    if (folder / RESULTS_FILE).exists():
        raise InputError(f"{folder}: holds a finished run; {REMEDY}")
    # Trainer writes its state last, so a kill while saving leaves that missing or cut short.
    whole = [path for path in _checkpoints(folder) if _json(path / "trainer_state.json")]
    if not whole:
        return None
    if changed := sorted(_changed_keys(folder, run)):
        raise InputError(f"{folder}: holds an unfinished run with different {', '.join(changed)}; {REMEDY}")
    return str(max(whole, key=lambda path: int(path.name.rpartition("-")[2])))


def holds_finished(folder: Path, settings: dict[str, Any]) -> bool:
    """Whether a run with these settings has finished here."""
    return (folder / RESULTS_FILE).exists() and _changed_keys(folder, settings) <= {"data"}


@contextmanager
def claim(folder: Path, run: dict[str, Any]) -> Iterator[None]:
    """Make the folder this run's, and keep other runs out of it until the block ends or the process dies."""
    checkpoint_to_resume(folder, run)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / LOCK_FILE).acquire(timeout=0)
    except Timeout:
        raise InputError(f"{folder}: another run is training here; choose another --output_dir") from None
    with held:
        checkpoint_to_resume(folder, run)  # Again, now that nobody else can write.
        _write(folder / RUN_FILE, SIGNATURE | run)
        yield


def finish(folder: Path, results: dict[str, Any]) -> None:
    _write(folder / RESULTS_FILE, results)
    for checkpoint in _checkpoints(folder):
        shutil.rmtree(checkpoint)
    with suppress(OSError):  # Windows keeps an open file.
        (folder / LOCK_FILE).unlink()


def _checkpoints(folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if re.fullmatch(r"checkpoint-\d+", path.name)]


def _changed_keys(folder: Path, run: dict[str, Any]) -> set[str]:
    earlier = _json(folder / RUN_FILE)
    return {key for key in (earlier.keys() | run.keys()) - SIGNATURE.keys() if earlier.get(key) != run.get(key)}


def _write(path: Path, content: dict[str, Any]) -> None:
    with draft_of(path) as draft:
        draft.write_text(json.dumps(content, indent=2) + "\n")


def _json(path: Path) -> dict[str, Any]:
    """A file's mapping; empty if it has none."""
    try:
        content = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return content if isinstance(content, dict) else {}

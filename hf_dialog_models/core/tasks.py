"""Tasks are data: any number of names, each with its labels."""

import re
import zlib
from collections.abc import Mapping, MutableMapping
from typing import Any

from .errors import InputError
from .labels import normalize_label
from .turns import SCHEMA

Tasks = dict[str, list[str]]

NEXT = "next_"  # A forecast of the task `mood` is called `next_mood`.
NEGATIVITY = "negativity"
RESERVED_NAMES = {*SCHEMA.names, NEGATIVITY, "truncated", "knowledge", "utterance"}
RESERVED_FORMS = re.compile(rf"^$|^{NEXT}|_(scores?|step)$|^(label|input):")
LABELS_SUFFIX = "_labels"


class NamesLabels:
    """Gives the labels of a task called NAME as the attribute `NAME_labels`."""

    def __getattr__(self, name: str) -> Any:
        tasks = vars(self).get("tasks") or {}
        if name.endswith(LABELS_SUFFIX) and name.removesuffix(LABELS_SUFFIX) in tasks:
            return tasks[name.removesuffix(LABELS_SUFFIX)]
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")


def pop_tasks(settings: MutableMapping[str, Any]) -> dict[str, Any]:
    """Take out each `NAME_labels=[...]`. That is a short way to give a task, and how formats 1 and 2 stored them."""
    keys = [key for key in settings if key.endswith(LABELS_SUFFIX) and isinstance(settings[key], list | tuple | None)]
    return {key.removesuffix(LABELS_SUFFIX): settings.pop(key) for key in keys}


def checked_tasks(tasks: Mapping[str, Any]) -> Tasks:
    """Those that have labels, in name order: a saved config keeps no other, and the weights depend on it."""
    for name, labels in tasks.items():
        if name in RESERVED_NAMES or RESERVED_FORMS.search(name):
            raise InputError(f"a task cannot be called {name!r}, which the output uses: rename it")
        if not isinstance(labels, list | tuple | None) or not all(isinstance(label, str) for label in labels or ()):
            raise InputError(f"the labels of {name} must be a list of texts, not {labels!r}")
    return {name: list(tasks[name]) for name in sorted(tasks) if tasks[name]}


def predicted_tasks(tasks: Tasks, forecast: bool) -> Tasks:
    """The tasks under the names of a model's answers."""
    return {NEXT * forecast + name: labels for name, labels in tasks.items()}


def task_key(predicted: Tasks) -> int:
    """A checksum by which a model knows that a processor numbers labels as it does."""
    spelt = [(name, [normalize_label(label) for label in labels]) for name, labels in predicted.items()]
    return zlib.crc32(ascii(spelt).encode())

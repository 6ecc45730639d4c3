"""What we know about a corpus."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from ..data.dialogue import Dialogue
from ..data.forecast import SampleRule


@dataclass(frozen=True)
class Corpus:
    name: str
    credit: str
    licence: str  # as the Hub spells it
    url: str  # of the folder that holds the files
    files: dict[str, str | None]  # each file's SHA-256, where we have seen the file
    read: Callable[[Path], dict[str, list[Dialogue]]]  # one file to the splits in it
    scoring: dict[str, str]  # the F1 average that the literature reports for each task
    forecast_samples: SampleRule = "replies"
    split_names: dict[str, str] = field(default_factory=dict)  # its own names for "validation" and "test"

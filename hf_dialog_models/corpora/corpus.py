"""What we know about a corpus."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ..core.forecast import SampleRule
from ..core.records import Record

Dialogues = Iterable[tuple[str, Record]]  # each after the name of its split


@dataclass(frozen=True)
class Corpus:
    name: str
    credit: str
    licence: str  # as the Hub spells it
    url: str | dict[str, str]  # of the folder that the files' paths start from: one for all, or one a file
    files: dict[str, str | None]  # each file's SHA-256, where we have seen the file
    read: Callable[[Path], Dialogues]  # one file's dialogues
    index: str | None = None  # the only file that `read` is given, if it leads to the others
    other_name: str | None = None  # that a local folder or archive may have
    files_are_splits: bool = False  # so that a local copy may lack some
    trainable: bool = True  # or else it is for evaluation only
    # The F1 average that the literature reports for each task.
    scoring: dict[str, str] = field(default_factory=lambda: {"act": "macro", "emotion": "macro"})
    forecast_samples: SampleRule = "replies"
    split_names: dict[str, str] = field(default_factory=dict)  # its own names for "validation" and "test"

    def address(self, file: str) -> str:
        return f"{self.url if isinstance(self.url, str) else self.url[file]}/{file}"


def github(repository: str, commit: str) -> str:
    return f"https://raw.githubusercontent.com/{repository}/{commit}"


def checksums(name: str) -> dict[str, str | None]:
    """A corpus's files, from the list that `sha256sum` wrote."""
    lines = (Path(__file__).parent / "checksums" / f"{name}.sha256").read_text(encoding="utf-8").splitlines()
    return {file: digest for digest, file in map(str.split, lines)}

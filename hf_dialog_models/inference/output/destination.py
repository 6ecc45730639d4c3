"""Choose a writer, and make its file appear whole or not at all."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from ...core.drafts import draft_of
from ...core.errors import InputError
from ...data.files import folder_would_read
from .csv import write_csv
from .json_lines import print_json_lines, write_json_lines
from .parquet import write_parquet
from .report import write_report
from .results import Results
from .terminal import print_tables

WRITERS = {".jsonl": write_json_lines, ".csv": write_csv, ".parquet": write_parquet, ".html": write_report}


def needs_all_scores(output: Path | None) -> bool:
    return output is not None and WRITERS.get(output.suffix.lower()) is write_report


def check_output(output: Path | None, source: str | Path) -> None:
    """The checks that need not wait for the input to be read."""
    if output is None:
        return
    if output.suffix.lower() not in WRITERS:
        raise InputError(f"{output}: the output's name must end in one of {', '.join(WRITERS)}")
    if output.is_dir():
        raise InputError(f"{output}: the output must be a file, and this is a folder")
    if not output.parent.is_dir():
        raise InputError(f"{output}: there is no folder {output.parent}")
    if folder_would_read(source, output):
        raise InputError(f"{output}: the output would be read as input next time; choose a place outside {source}")


@contextmanager
def open_writer(output: Path | None, inputs: Iterable[Path]) -> Iterator[Callable[[Results], None]]:
    """A function that writes results. The file gets its name only if the block ends without an error."""
    if output is None:
        yield print_tables if sys.stdout.isatty() else print_json_lines
        return
    # /dev/stdin is the file behind `< chats.csv`.
    if output.exists() and any(path.exists() and output.samefile(path) for path in (*inputs, Path("/dev/stdin"))):
        raise InputError(f"{output}: the output would replace an input file; choose another name")
    with draft_of(output) as draft:
        yield partial(WRITERS[output.suffix.lower()], path=draft)

"""Choose a writer, and make its file appear whole or not at all."""

import sys
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa

from ..core.drafts import draft_of, needing_room
from ..core.errors import InputError
from ..core.turns import join
from ..reading import folder_would_read
from .cells import to_column
from .columns import as_frame, output_columns, output_names, to_frame
from .files import write_csv, write_json_lines, write_parquet
from .report import write_report
from .rows import streamed_rows, uniform_rows
from .summaries import PERIODS, check_grouping, summarize
from .terminal import print_conversations, print_summary
from .workbook import within_limits, write_workbook

ROW_WRITERS = {".jsonl": write_json_lines, ".csv": write_csv, ".parquet": write_parquet}
WORKBOOK, REPORT = ".xlsx", ".html"
SUFFIXES = (*ROW_WRITERS, WORKBOOK, REPORT)


def needs_all_scores(output: Path | None) -> bool:
    """Whether the tables for `write` must have `TASK_scores`."""
    return _suffix(output) == REPORT


def check_output(output: Path | None, *inputs: str | Path) -> None:
    """Refuse an output that cannot be written or would harm `inputs`, the files and folders to be read, or "-"."""
    if output is None:
        return
    if _suffix(output) not in SUFFIXES:
        raise InputError(f"{output}: the output's name must end in one of {', '.join(SUFFIXES)}")
    if output.is_dir():
        raise InputError(f"{output}: the output must be a file, and this is a folder")
    if not output.parent.is_dir():
        raise InputError(f"{output}: there is no folder {output.parent}")
    for name in inputs:
        source = Path("/dev/stdin" if str(name) == "-" else name).expanduser()  # The file behind `< chats.csv`.
        if folder_would_read(source, output):
            raise InputError(f"{output}: the output would be read as input next time; choose a place outside {name}")
        files = source.rglob("*") if source.is_dir() and _suffix(output) != REPORT else [source]
        if output.exists() and any(file.exists() and output.samefile(file) for file in files):
            raise InputError(f"{output}: the output would replace an input file; choose another name")


def check_fits(tables: Iterable[pa.Table], output: Path | None, by: str | None = None) -> None:
    """Refuse, before they are labelled, turns too large for a workbook or without the dates or agents that `by` needs.

    Mostly there is nothing to check, and `tables` is not read.
    """
    if by is None and _suffix(output) == WORKBOOK:
        deque(within_limits(map(output_columns, tables), output), maxlen=0)
    elif by in (*PERIODS, "agent"):
        for table in tables:
            try:
                summarize(as_frame(table), by)
                return
            except InputError as error:
                refusal = error
        raise refusal


def write(tables: Iterable[pa.Table], output: Path | None, *, title: str, by: str | None = None) -> None:
    """Write labelled turn tables, or with `by` their summary, in the format that `output` ends in.

    Without `output`, a terminal gets tables and a pipe JSON Lines. `title` names the input in a report. `tables` is
    read once, and only after the output is known to be writable, so a generator can put off loading its model. It
    holds at least one turn, and its conversations come in the order of their first rows.
    """
    tables = _checked((table for table in tables if len(table)), by)
    if output is not None:
        check_output(output)
        with draft_of(output) as draft, draft.open("wb") as file:
            _write_file(tables, file, output, title, by)
    elif not sys.stdout.isatty():
        with needing_room("standard output"):
            write_json_lines([_summary(tables, by)] if by else streamed_rows(tables), sys.stdout.buffer)
    elif by:
        print_summary(_summary(tables, by), title)
    else:
        print_conversations(tables)


def _write_file(tables: Iterable[pa.Table], file: BinaryIO, output: Path, title: str, by: str | None) -> None:
    suffix = _suffix(output)
    if suffix == REPORT:
        write_report(join(tables), file, "Standard input" if title == "-" else title, by)
    elif suffix == WORKBOOK:
        turns = join(tables)
        sheets = {"summary" if by else "conversations": [_summary([turns], by or "conversation")]}
        sheets |= {} if by else {"turns": list(streamed_rows([turns]))}
        write_workbook({name: join(within_limits(rows, output)) for name, rows in sheets.items()}, file)
    elif by:
        ROW_WRITERS[suffix]([_summary(tables, by)], file)
    else:
        ROW_WRITERS[suffix](streamed_rows(tables) if suffix == ".jsonl" else uniform_rows(tables), file)


def _summary(tables: Iterable[pa.Table], by: str) -> pa.Table:
    summary = summarize(to_frame(join(tables)), by)
    return pa.table({name: to_column(cells) for name, cells in summary.items()})


def _checked(tables: Iterable[pa.Table], by: str | None) -> Iterator[pa.Table]:
    """A misspelt `by` is refused at the first table, and not once all are labelled."""
    for table in tables:
        if by is not None:
            check_grouping(by, output_names(table.column_names).values())
        yield table


def _suffix(output: Path | None) -> str:
    return output.suffix.lower() if output else ""

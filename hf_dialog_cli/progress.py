"""A progress bar, and one notice about the turns that were cut short."""

import sys
from collections.abc import Generator, Iterable
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

if TYPE_CHECKING:
    import pyarrow as pa

PLACES_IN_NOTICE = 3


def with_progress(labelled: "Iterable[pa.Table]", total: int) -> "Generator[pa.Table, None, None]":
    truncated, places = 0, list[str]()
    # Rich lifts printed lines above its bar by moving them to the bar's stream, which must not happen to a pipe.
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=sys.stdout.isatty()) as progress:
        task = progress.add_task("Labelling turns", total=total)
        for table in labelled:
            cut = table.select(["dialogue_id", "turn"]).filter(table["truncated"])
            truncated += len(cut)
            first = cut[: PLACES_IN_NOTICE - len(places)].to_pylist()
            places += [f"{turn['dialogue_id']!r} turn {turn['turn']}" for turn in first]
            progress.advance(task, len(table))
            yield table
    if truncated:
        count = "1 turn was" if truncated == 1 else f"{truncated:,} turns were"
        more = f" and {truncated - len(places):,} more" if truncated > len(places) else ""
        print(
            f"{count} longer than the model's window and labelled from the start only: {', '.join(places)}{more}.",
            file=sys.stderr,
        )

"""A coloured table for each conversation."""

import re
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from .polarity import polarity
from .results import Labelled, Results

# Control characters other than tab and newline, and the marks that reverse the direction of text.
UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
POLARITY_STYLES = {-1: "bold red", 0: "", 1: "green"}


def print_tables(results: Results) -> None:
    console = Console()
    for labelled in results.conversations:
        with console.capture() as captured:
            console.print(table(labelled, results.tasks))
        print(captured.get())  # A progress bar makes room for `print`, but not for another console.


def table(labelled: Labelled, tasks: list[str]) -> Table:
    table = Table(title=plain(labelled.id, "bold"), title_justify="left", box=box.SIMPLE_HEAD, show_edge=False)
    table.add_column("#", style="dim", justify="right")
    table.add_column("speaker", style="cyan", max_width=16, overflow="fold")
    table.add_column("text", max_width=80, overflow="fold")
    for task in tasks:
        table.add_column(task.replace("_", " "), overflow="fold")
    for number, turn in enumerate(labelled.turns):
        text = plain(turn["text"]).append("\n(only the start was read)" if turn.get("truncated") else "", "yellow")
        table.add_row(str(number), plain(turn["speaker"]), text, *(label(turn, task) for task in tasks))
    return table


def label(turn: dict[str, Any], task: str) -> Text:
    if turn[task] is None:
        return Text()
    style = "blue" if task == "act" else POLARITY_STYLES[polarity(turn[task])]
    return Text.assemble(plain(turn[task], style), (f" {turn[f'{task}_score']:.0%}", "dim"))


def plain(text: str, style: str = "") -> Text:
    """Text that neither Rich nor the terminal will take for instructions."""
    return Text(UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n")), style)

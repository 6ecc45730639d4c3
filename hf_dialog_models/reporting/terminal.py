"""Coloured tables: one for each conversation, or one for a summary."""

import re
from collections.abc import Iterable
from typing import Any

import pyarrow as pa
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..core.polarity import polarity
from ..core.records import per_conversation
from .cells import values
from .columns import tasks_among

# Control characters other than tab and newline, and the marks that reverse the direction of text.
UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
POLARITY_STYLES = {-1: "bold red", 0: "", 1: "green"}
# All that fits a screen. A pipe or a file gets every column.
SUMMARY_COLUMNS = {
    "role": "role",
    "conversations": "chats",
    "turns": "turns",
    "peak_negativity": "peak",
    "mean_negativity": "mean",
    "final_negativity": "final",
    "unhappy": "unhappy",
    "unhappy_share": "share",
    "ended_unhappy": "ended unhappy",
    "turned_at": "turned at",
    "turned_text": "with the words",
}
SUMMARY_ROWS, SUMMARY_CELL_CHARACTERS = 40, 200


def print_conversations(tables: Iterable[pa.Table]) -> None:
    for labelled in tables:
        tasks = tasks_among(labelled.column_names)
        shown = ["dialogue_id", "turn", "speaker", "text", "truncated", *tasks, *(f"{task}_score" for task in tasks)]
        for turns in per_conversation(labelled, labelled.select(shown).to_pylist()):
            table = _table(turns[0]["dialogue_id"])
            table.add_column("#", style="dim", justify="right")
            table.add_column("speaker", style="cyan", max_width=16, overflow="fold")
            table.add_column("text", max_width=80, overflow="fold")
            for task in tasks:
                table.add_column(_text(task.replace("_", " ")), overflow="fold")
            for turn in turns:
                text = _text(turn["text"]).append("\n(only the start was read)" if turn["truncated"] else "", "yellow")
                table.add_row(str(turn["turn"]), _text(turn["speaker"]), text, *(_label(turn, task) for task in tasks))
            _print(table)


def print_summary(summary: pa.Table, title: str) -> None:
    key = summary.column_names[0]
    headings = {key: key} | {name: short for name, short in SUMMARY_COLUMNS.items() if name in summary.column_names}
    if "turned_at" in headings:  # A turn there says as much.
        del headings["unhappy"]
    table = _table(title)
    for name, heading in headings.items():
        is_number = pa.types.is_integer(summary[name].type) or pa.types.is_floating(summary[name].type)
        table.add_column(_text(heading), justify="right" if is_number else "left", overflow="fold")
    shown = summary if pa.types.is_date(summary[key].type) else summary[:SUMMARY_ROWS]
    if len(shown) < len(summary):
        table.caption = f"The first {len(shown)} of {len(summary):,}. A pipe or a file gets them all."
    for first, *figures in zip(*(values(shown[name]) for name in headings), strict=True):
        table.add_row(_text("" if first is None else str(first), "cyan"), *map(_figure, figures))
    _print(table)


def _table(title: str) -> Table:
    return Table(title=_text(title, "bold"), title_justify="left", box=box.SIMPLE_HEAD, show_edge=False)


def _print(table: Table) -> None:
    console = Console()
    with console.capture() as captured:
        console.print(table)
    print(captured.get())  # A progress bar makes room for `print`, but not for another console.


def _label(turn: dict[str, Any], task: str) -> Text:
    if (label := turn[task]) is None:
        return Text()
    return Text.assemble(_text(label, POLARITY_STYLES[polarity(label)]), (f" {turn[f'{task}_score']:.0%}", "dim"))


def _figure(cell: Any) -> Text:
    if isinstance(cell, float):
        return Text(f"{cell:.0%}")
    return _text("" if cell is None else str(cell)[:SUMMARY_CELL_CHARACTERS])


def _text(text: str, style: str = "") -> Text:
    """Text that neither Rich nor the terminal will take for instructions."""
    return Text(UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n")), style)

"""Print evaluation reports."""

from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table


def print_scores(title: str, reports: dict[str, Any], confusion: bool) -> None:
    from hf_dialog_models.core.errors import printable

    console = plain_console()
    for task, report in reports.items():
        console.print(printable(f"{title}, {task}: {report['average']} F1 {100 * report['f1']:.1f}"), style="bold")
        console.print(
            f"majority class {100 * report['majority_f1']:.1f}, macro F1 {100 * report['macro_f1']:.1f}, "
            f"weighted F1 {100 * report['weighted_f1']:.1f}, calibration error {report['calibration_error']:.3f}, "
            f"{report['samples']:,} samples"
        )
        if "unseen_f1" in report:
            f1, samples = report["unseen_f1"], report["unseen_samples"]
            console.print(f"F1 {100 * f1:.1f} on the {samples:,} whose dialogue has no copy in train")
        if report["f1"] <= report["majority_f1"]:
            console.print("That is no better than one answer to everything.", style="bold")
        console.print(class_table(report))
        if confusion:
            labels = list(map(printable, report["confusion"]["labels"]))
            console.print(_confusion_table(labels, report["confusion"]["rows"]))


def plain_console() -> Console:
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 240
    return console


def class_table(report: dict[str, Any]) -> Table:
    from hf_dialog_models.core.errors import printable

    classes = _table("class", "precision", "recall", "F1", "samples")
    for label, figures in report["classes"].items():
        shares = (f"{100 * figures[name]:.1f}" for name in ("precision", "recall", "f1"))
        classes.add_row(printable(label), *shares, str(figures["samples"]))
    return classes


def _confusion_table(labels: list[str], rows: list[list[int]]) -> Table:
    """Columns are numbered, since fifteen labels' names would not fit a terminal."""
    table = _table("gold \\ predicted", *(str(number) for number in range(1, len(labels) + 1)))
    for number, (label, counts) in enumerate(zip(labels, rows, strict=True), start=1):
        table.add_row(f"{number} {label}", *map(str, counts))
    return table


def _table(first: str, *numbers: str) -> Table:
    return Table(
        first, *(Column(name, justify="right") for name in numbers), box=box.SIMPLE_HEAD, collapse_padding=True
    )

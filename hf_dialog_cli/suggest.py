"""`hf-dialog suggest`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from .options import MODEL_HELP, reads_files

MOST_CONVERSATIONS = 1000


@reads_files
def suggest(
    file: Annotated[str, Argument(help="The conversations to choose from, in any form that annotate reads.")],
    model: Annotated[str | None, Option(help=f"Your model so far. {MODEL_HELP}")] = None,
    count: Annotated[int, Option("--count", "-n", min=1, max=MOST_CONVERSATIONS, help="How many conversations.")] = 50,
    output: Annotated[Path, Option("--output", "-o", help="A new .xlsx file.")] = Path("to-label.xlsx"),
    skip: Annotated[list[str] | None, Option(help="An earlier sheet, or a folder of them. Repeat it for more.")] = None,
    *,
    read_options: dict[str, Any],
) -> None:
    """Write the next conversations worth labelling to a spreadsheet.

    Name each column to fill in with --label intent, or with its drop-down list: --label mood=calm,upset.
    The default is a column for each of the model's tasks.
    """
    from hf_dialog_models.core.errors import printable
    from hf_dialog_models.training.suggesting import sheet

    picks, turns, columns = sheet.suggest(file, output, count, model, skip or [], **read_options)
    note = ", all that is left" if picks < count else ""
    print(
        printable(f"{output} has {turns:,} turn(s) in {picks:,} conversation(s){note}. Fill in: {', '.join(columns)}")
    )

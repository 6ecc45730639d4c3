"""`hf-dialog annotate`."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from .options import MODEL_HELP, Atomic, Comet, reads_files
from .progress import with_progress
from .startup import before_torch

LAUNCHERS_SET = {"WORLD_SIZE", "PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "MV2_COMM_WORLD_SIZE"}

Model = Annotated[str, Option(help=MODEL_HELP)]
Forecast = Annotated[bool, Option("--forecast", help="Also forecast the next speaker's emotion.")]
ForecastModel = Annotated[str | None, Option(help="The model for --forecast, if not the starter.")]
ShowKnowledge = Annotated[
    bool, Option("--show-knowledge", help="Add the phrases behind each forecast.", rich_help_panel="Knowledge")
]


@reads_files
def annotate(
    file: Annotated[str, Argument(help="An export, a table, a transcript, a folder of them, or - for standard input.")],
    model: Model = "mirer",
    forecast: Forecast = False,
    forecast_model: ForecastModel = None,
    by: Annotated[
        str | None, Option(help="A row for each conversation, speaker, agent, day, week, or value of a column.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A .jsonl, .csv, .parquet, .xlsx or .html file.")
    ] = None,
    atomic: Atomic = None,
    comet: Comet = None,
    show_knowledge: ShowKnowledge = False,
    *,
    read_options: dict[str, Any],
) -> None:
    """Label each turn. Prints tables on a terminal, and JSON Lines into a pipe."""

    def labelled(turns: Iterable[Any]) -> Iterator[Any]:
        from hf_dialog_models.core.turns import chunks
        from hf_dialog_models.inference.loading import load_labeller
        from hf_dialog_models.inference.processes import label_on_all_processes
        from hf_dialog_models.modeling.predict import TURNS_AT_ONCE
        from hf_dialog_models.reporting import needs_all_scores

        knowledge = {"atomic": atomic, "comet": comet, "return_knowledge": show_knowledge}
        labeller = load_labeller(model, forecast_model or forecast, **knowledge)
        label = partial(labeller, all_scores=needs_all_scores(output))
        return label_on_all_processes(chunks(turns, TURNS_AT_ONCE), label)

    if LAUNCHERS_SET & os.environ.keys():
        from hf_dialog_models.inference.processes import join_processes

        if not join_processes():
            deque(labelled([]), maxlen=0)
            return

    with ExitStack() as stack:
        with before_torch():
            from hf_dialog_models.reading import ReadOptions, open_turns
            from hf_dialog_models.reporting import check_fits, check_output, write

            check_output(output, file)
            turns = stack.enter_context(open_turns(file, ReadOptions(**read_options)))
            check_fits(turns, output, by)
        tables = stack.enter_context(closing(with_progress(labelled(turns), turns.turn_count)))
        write(tables, output, title=turns.name, by=by)

"""`hf-dialog annotate`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from .options import MODEL_HELP, Atomic, Comet, reads_files


@reads_files
def annotate(
    file: Annotated[str, Argument(help="A table, JSON, a transcript, a folder of them, or - for standard input.")],
    model: Annotated[str, Option(help=MODEL_HELP)] = "mirer",
    forecast: Annotated[bool, Option("--forecast", help="Also forecast the next speaker's emotion.")] = False,
    forecast_model: Annotated[str | None, Option(help="The model for --forecast, if not the starter.")] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="A .jsonl, .csv, .parquet or .html file.")] = None,
    atomic: Atomic = None,
    comet: Comet = None,
    show_knowledge: Annotated[
        bool, Option("--show-knowledge", help="Add the phrases behind each forecast.", rich_help_panel="Knowledge")
    ] = False,
    *,
    read_options: dict[str, str],
) -> None:
    """Label each turn's act and emotion. Prints a table on a terminal, and JSON Lines into a pipe."""
    from accelerate import PartialState

    from hf_dialog_models import InputError
    from hf_dialog_models.data.files import ReadOptions
    from hf_dialog_models.inference import annotate as bulk
    from hf_dialog_models.inference.pipelines import load_pipeline

    def load_pipelines() -> list[Any]:
        knowledge = {"atomic": atomic, "comet": comet, "return_knowledge": show_knowledge}
        pipelines = [load_pipeline(model, PartialState().device, **knowledge)]
        if forecast_model or (forecast and "next_emotion" not in pipelines[0].output_keys):
            pipelines.append(load_pipeline(forecast_model or "ceicg", PartialState().device, **knowledge))
            if "next_emotion" in pipelines[0].output_keys or "next_emotion" not in pipelines[1].output_keys:
                raise InputError("--forecast-model takes a CEICG model, and --model then a MIRER one")
        if any(knowledge.values()) and "next_emotion" not in pipelines[-1].output_keys:
            raise InputError("--atomic, --comet and --show-knowledge need --forecast")
        return pipelines

    bulk.annotate(file, load_pipelines, output, ReadOptions(**read_options))

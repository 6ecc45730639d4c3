"""`hf-dialog evaluate`."""

import json
from typing import Annotated, Any

from typer import Option

from .options import MODEL_HELP, Atomic, Comet, reads_files
from .scores import print_scores


@reads_files
def evaluate(
    model: Annotated[str, Option(help=MODEL_HELP)],
    dataset: Annotated[str, Option(help="A corpus, such as meld, or a labelled file.")],
    split: Annotated[str, Option(help="A corpus's split. A file is scored whole.")] = "test",
    as_json: Annotated[bool, Option("--json", help="Print the figures as JSON.")] = False,
    atomic: Atomic = None,
    comet: Comet = None,
    *,
    read_options: dict[str, Any],
) -> None:
    """Score a model: F1 beside the majority class's, figures for each class, and a confusion matrix.

    A file's labels are in the columns named after the model's tasks. To score only some, name those with --label.
    """
    from accelerate import PartialState

    from hf_dialog_models.hub.loading import load_model
    from hf_dialog_models.training import evaluation
    from hf_dialog_models.training.sources import Source

    loaded, processor = load_model(model)
    source = Source.for_tasks(dataset, loaded.config.tasks, read_options)
    loaded.to(PartialState().device)
    reports = evaluation.evaluate(loaded, processor, source, split, atomic=atomic, comet=comet)
    if as_json:
        print(json.dumps(reports, indent=2))
    else:
        print_scores(source.name, reports, confusion=True)

"""`hf-dialog evaluate`."""

import json
from typing import Annotated

from typer import Option

from .options import MODEL_HELP, Atomic, Comet, reads_files
from .scores import print_scores


@reads_files
def evaluate(
    model: Annotated[str, Option(help=MODEL_HELP)],
    dataset: Annotated[str, Option(help="dailydialog, mastodon, meld, topical_chat, or a labelled file.")],
    split: Annotated[str, Option(help="A corpus's split. A file is scored whole.")] = "test",
    as_json: Annotated[bool, Option("--json", help="Print the figures as JSON.")] = False,
    atomic: Atomic = None,
    comet: Comet = None,
    *,
    read_options: dict[str, str],
) -> None:
    """Score a model: F1 beside the majority class's, figures for each class, and a confusion matrix.

    To leave one of a file's label columns out, pass --act-column '' or --emotion-column ''.
    """
    from accelerate import PartialState

    from hf_dialog_models.hub.loading import load_model
    from hf_dialog_models.training import evaluation
    from hf_dialog_models.training.sources import Source

    source = Source(dataset, read_options)
    loaded, processor = load_model(model)
    loaded.to(PartialState().device)
    reports = evaluation.evaluate(loaded, processor, source, split, atomic=atomic, comet=comet)
    if as_json:
        print(json.dumps(reports, indent=2))
    else:
        print_scores(source.name, reports, confusion=True)

"""`hf-dialog train`."""

from typing import Annotated

from typer import Argument, Context

from .scores import print_scores


def train(
    context: Context,
    recipe: Annotated[str, Argument(help="A YAML recipe, or a labelled file to train on with the default recipe.")],
) -> None:
    """Train a model, or resume an interrupted run.

    Any recipe key, config field, file option or training argument may follow, such as --label intent (once
    for each column to learn), --output_dir my-model, --start_from mirer or --learning_rate 1e-3.
    """
    from hf_dialog_models.training import run
    from hf_dialog_models.training.recipe import Recipe

    loaded = Recipe.load(recipe, context.args)
    if scores := run.train(loaded):
        for title, reports in scores.items():
            print_scores(title, reports, confusion=False)
        print(f"The model is in {loaded.training['output_dir']}")

"""`hf-dialog train`."""

from typing import Annotated

from typer import Argument, Context

from .scores import print_scores
from .verdict import print_verdict


def train(
    context: Context,
    recipe: Annotated[str, Argument(metavar="FILE...", help="One or more labelled files, or a YAML recipe.")],
) -> None:
    """Train a model, or resume an interrupted run.

    Name each column to learn, as in --label intent, and the model's folder, as in --output_dir my-model. The files
    then decide how to train. Any other recipe key may follow, such as --learning_rate 1e-3, to decide that yourself.
    """
    from hf_dialog_models.training import automatic, run
    from hf_dialog_models.training.recipe import Recipe

    loaded = Recipe.load(recipe, context.args)
    results = (automatic if loaded.automatic else run).train(loaded)
    for name, result in results.items():
        if loaded.automatic:
            print_verdict(name, result)
        else:
            print_scores(name, result, confusion=False)
    if results:
        print(f"The model is in {loaded.training['output_dir']}")

"""The commands' table, and how they fail."""

import atexit
import gc
import os
import sys

import typer

from .annotate import annotate
from .evaluate import evaluate
from .export import export
from .options import EITHER_SPELLING
from .serve import serve
from .suggest import suggest
from .train import train

app = typer.Typer(
    help="Label the acts and emotions in conversations, and forecast the next speaker's emotion.",
    context_settings=EITHER_SPELLING,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(annotate)
app.command()(suggest)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(train)
app.command()(evaluate)
app.command()(export)
app.command()(serve)


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Bad input ends it with one line on standard error."""
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(cache, "8")  # oneDNN would keep an LSTM's kernel for each of a thousand batch shapes.
    gc.set_threshold(100_000)  # At the default, a fifth of start-up goes on searching torch's modules for garbage.
    atexit.register(gc.freeze)  # Nor need they be searched once more on the way out.
    try:
        app(arguments, prog_name="hf-dialog")
    except (ValueError, OSError) as error:  # The Hub and transformers report missing or damaged models with these.
        from hf_dialog_models.core.errors import printable

        sys.exit(f"hf-dialog: {printable(' '.join(str(error).splitlines()))}")

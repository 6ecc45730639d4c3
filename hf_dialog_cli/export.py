"""`hf-dialog export`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .options import MODEL_HELP


def export(
    out: Annotated[Path, Argument(help="The folder to create.")],
    model: Annotated[str, Option(help=MODEL_HELP)],
    int8: Annotated[
        bool, Option("--int8", help="Quantise the encoder: faster and smaller, a little less exact.")
    ] = False,
) -> None:
    """Write a model for ONNX Runtime. Pipelines and --model take the folder like any checkpoint."""
    from hf_dialog_models.core.errors import printable
    from hf_dialog_models.hub.loading import load_model
    from hf_dialog_models.inference.onnx import export as exporting

    exporting.check_destination(out)
    loaded, processor = load_model(model)
    exporting.export(loaded.float(), processor, out, int8=int8)
    print(printable(f"Wrote {out}"), file=sys.stderr)

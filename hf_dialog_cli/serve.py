"""`hf-dialog serve`."""

import os
import sys
from typing import Annotated

from typer import Option

from .annotate import Forecast, ForecastModel, Model, ShowKnowledge
from .options import Atomic, Comet
from .startup import before_torch


def serve(
    model: Model = "mirer",
    forecast: Forecast = False,
    forecast_model: ForecastModel = None,
    host: Annotated[str, Option(help="Any but loopback needs a key in HF_DIALOG_API_KEY.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65_535, help="0 takes a free one.")] = 8000,
    atomic: Atomic = None,
    comet: Comet = None,
    show_knowledge: ShowKnowledge = False,
) -> None:
    """Label over HTTP: POST /annotate with {"inputs": one dialogue or many}."""
    key = os.environ.get("HF_DIALOG_API_KEY", "").strip() or None
    with before_torch():
        from hf_dialog_models.core.extras import import_extra
        from hf_dialog_models.inference.server.address import listen, url_of

        import_extra("fastapi")
        import_extra("uvicorn")
        listener = listen(host, port, key)
    from hf_dialog_models.inference.loading import load_labeller
    from hf_dialog_models.inference.server.run import create_server

    with listener:
        knowledge = {"atomic": atomic, "comet": comet, "return_knowledge": show_knowledge}
        server = create_server(load_labeller(model, forecast_model or forecast, **knowledge), key)
        print(f"Serving on {url_of(listener)}; its interface is at {url_of(listener)}/docs", file=sys.stderr)
        server.run([listener])

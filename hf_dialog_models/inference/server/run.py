"""Serve until told to stop, and then finish the requests already taken."""

import uvicorn

from ..labeller import Labeller
from .app import create_app
from .memory import remembering


def create_server(labeller: Labeller, key: str | None) -> uvicorn.Server:
    """The server takes `labeller` over. It keeps no access log, since a careless client's URL could hold text."""
    labeller.encoders = {column: remembering(encode) for column, encode in labeller.encoders.items()}
    return uvicorn.Server(uvicorn.Config(create_app(labeller, key), access_log=False, log_level="warning"))

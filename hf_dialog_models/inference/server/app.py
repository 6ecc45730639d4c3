"""The routes, and what they refuse."""

import asyncio
import hmac
import json
from typing import Annotated, Any

import pyarrow as pa
from fastapi import Depends, FastAPI, HTTPException, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from starlette.requests import ClientDisconnect

from ... import __version__
from ...core.errors import InputError
from ...core.records import per_conversation
from ...core.turns import SCHEMA, join
from ...reading import stream_dialogues
from ..dicts import as_dicts
from ..labeller import Labeller
from .batcher import Batcher

MAX_BODY_BYTES = 2**20
MAX_REQUEST_TURNS = 10_000
BODY_SECONDS = 30
EXAMPLE = [{"role": "user", "content": "My parcel never came."}, {"role": "assistant", "content": "I am sorry!"}]
INPUTS = {
    "description": "One dialogue or a list of them. A dialogue is a list of texts, of speaker/text objects or of "
    "chat messages, or an object with `utterances` or `messages`.",
    "anyOf": [{"type": "array", "items": {}}, {"type": "object"}],
}
BODY = {"schema": {"type": "object", "required": ["inputs"], "properties": {"inputs": INPUTS}}}
RESPONSES: dict[int | str, dict[str, Any]] = {
    200: {"description": "For one dialogue, an object a turn; for many, such a list for each."},
    400: {"description": "The body is not JSON."},
    401: {"description": "The key is missing or wrong."},
    408: {"description": f"The body took over {BODY_SECONDS} s to arrive."},
    413: {"description": f"Over {MAX_BODY_BYTES:,} bytes or {MAX_REQUEST_TURNS:,} turns."},
    422: {"description": "Not a dialogue; `detail` names the place and the cause."},
    503: {"description": "The queue is full; try again."},
}


def create_app(labeller: Labeller, key: str | None = None) -> FastAPI:
    """With a `key`, a request for labels must bring it as a bearer token."""
    app = FastAPI(title="hf-dialog", version=__version__, redoc_url=None)
    batcher = Batcher(lambda table: as_dicts(labeller(table), {}))

    async def check_key(given: Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())]) -> None:
        if not hmac.compare_digest(given.credentials.encode("latin-1"), str(key).encode()):
            raise HTTPException(401, "wrong key", {"WWW-Authenticate": "Bearer"})

    def check_room() -> None:
        if batcher.is_full:
            raise HTTPException(503, "too many requests are waiting; try again", {"Retry-After": "1"})

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers once the models are loaded."""
        return {"status": "ok"}

    @app.post(
        "/annotate",
        dependencies=[Depends(check_key)] if key else [],
        responses=RESPONSES,
        openapi_extra={"requestBody": {"content": {"application/json": BODY | {"example": {"inputs": EXAMPLE}}}}},
    )
    async def annotate(request: Request) -> Response:
        """Label each turn, as the pipelines do."""
        check_room()
        table, single = _turns(await _body(request))
        check_room()
        dialogues = per_conversation(table, await batcher(table))
        return Response(json.dumps(dialogues[0] if single else dialogues), media_type="application/json")

    return app


async def _body(request: Request) -> bytearray:
    body, announced = bytearray(), int(request.headers.get("content-length", 0))
    try:
        async with asyncio.timeout(BODY_SECONDS):
            parts = request.stream()
            while max(announced, len(body)) <= MAX_BODY_BYTES:
                if (part := await anext(parts, None)) is None:
                    return body
                body += part
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, f"the body did not arrive within {BODY_SECONDS} s") from None
    raise HTTPException(413, f"the body is over the limit of {MAX_BODY_BYTES:,} bytes; send fewer dialogues at a time")


def _turns(body: bytearray) -> tuple[pa.Table, bool]:
    """A request's turn table, and whether it is a single dialogue."""
    try:
        request = json.loads(body)
    except (ValueError, RecursionError) as error:
        raise HTTPException(400, f"the body is not JSON: {error}") from None
    if not isinstance(request, dict) or request.keys() != {"inputs"}:
        raise HTTPException(422, 'expected {"inputs": one dialogue or a list of them}, and no other key')
    tables, turns = [], 0
    try:
        stream, single = stream_dialogues(request["inputs"])
        for table in stream:
            tables.append(table.select(SCHEMA.names))
            if (turns := turns + len(table)) > MAX_REQUEST_TURNS:
                raise HTTPException(413, f"over the limit of {MAX_REQUEST_TURNS:,} turns in a request")
    except (InputError, RecursionError) as error:
        raise HTTPException(422, str(error).encode(errors="backslashreplace").decode()) from None
    return join(tables), single

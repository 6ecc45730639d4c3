"""Options that several commands take."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Option

MODEL_HELP = "A starter's name, a checkpoint folder or a Hub id."
Atomic = Annotated[Path | None, Option(help="Where the model's ATOMIC file is.", rich_help_panel="Knowledge")]
Comet = Annotated[str | None, Option(help="Where the model's COMET checkpoint is.", rich_help_panel="Knowledge")]

READ_OPTIONS = {
    "format": "The file's format, if its name does not tell.",
    "encoding": "The file's encoding, if not UTF-8.",
    "sheet": "The sheet of a workbook.",
    **{
        f"{role}_column": f"The column with each turn's {meaning}."
        for role, meaning in {
            "text": "text",
            "speaker": "speaker",
            "conversation": "conversation",
            "turn": "number",
            "act": "act label",
            "emotion": "emotion label",
        }.items()
    },
}


def reads_files(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command each of `READ_OPTIONS` as a flag, and hand it those that were set as `read_options`."""

    @functools.wraps(command)
    def wrapper(**arguments: Any) -> None:
        given = {name: value for name in READ_OPTIONS if (value := arguments.pop(name)) is not None}
        command(read_options=given, **arguments)

    own = [
        parameter for parameter in inspect.signature(command).parameters.values() if parameter.name != "read_options"
    ]
    flags = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[str | None, Option(help=text, rich_help_panel="Reading the file")],
        )
        for name, text in READ_OPTIONS.items()
    ]
    wrapper.__signature__ = inspect.Signature(own + flags)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in own + flags}
    return wrapper

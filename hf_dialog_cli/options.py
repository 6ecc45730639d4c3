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

COLUMNS = {
    "text": "text",
    "speaker": "speaker",
    "conversation": "conversation. Put commas between several",
    "turn": "number",
    "time": "time",
    "role": "role: customer or agent",
    "act": "act label",
    "emotion": "emotion label",
}
READ_OPTIONS = {
    "format": "The file's format, if its name and content do not tell.",
    "encoding": "The file's encoding, if it is misjudged.",
    "sheet": "The sheet of a workbook.",
    **{f"{field}_column": f"The column with each turn's {meaning}." for field, meaning in COLUMNS.items()},
    "date_order": "dmy, mdy or ymd, for dates such as 01/02/26.",
    "label": "A column of labels, which becomes a task of that name. Repeat it for more.",
    "agents": "A speaker who is an agent. Repeat it for more; the others are then customers.",
}
REPEATABLE = ("label", "agents")
# A command's `context_settings`, or the app's: they let each long option take "_" for "-".
EITHER_SPELLING = {"token_normalize_func": lambda option: option.replace("_", "-")}


def reads_files(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command each of `READ_OPTIONS` as a flag, and hand it those that were set as `read_options`."""

    @functools.wraps(command)
    def wrapper(**arguments: Any) -> None:
        given = {name: value for name in READ_OPTIONS if (value := arguments.pop(name)) not in (None, [])}
        command(read_options=given, **arguments)

    own = [
        parameter for parameter in inspect.signature(command).parameters.values() if parameter.name != "read_options"
    ]
    flags = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[
                list[str] | None if name in REPEATABLE else str | None,
                Option(help=text, rich_help_panel="Reading the file"),
            ],
        )
        for name, text in READ_OPTIONS.items()
    ]
    wrapper.__signature__ = inspect.Signature(own + flags)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in own + flags}
    return wrapper

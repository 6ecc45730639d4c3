"""Messages as chat APIs write them."""

from collections.abc import Iterable, Iterator
from typing import Any

from .columns import name_key
from .rows import Row
from .source import Source

SILENT_ROLES = {"system", "developer", "tool", "function", "function_call", "observation"}
SILENT_PARTS = ("tool_use", "tool_result", "tool_call", "thinking")


def spoken_messages(rows: Iterable[Row], source: Source) -> Iterator[Row]:
    """Leave out system and tool messages, and join content that comes in parts. Other rows pass unchanged."""
    for place, cells in rows:
        if is_silent(cells):
            source.skipped["system and tool messages"] += 1
        else:
            lists = {key: value for key, value in cells.items() if isinstance(value, list) and is_content(key)}
            yield place, cells | {key: parts_text(parts) for key, parts in lists.items()}


def is_content(key: str) -> bool:
    return name_key(key) == "content"


def is_silent(message: dict[str, Any]) -> bool:
    cells = {name_key(str(key)): value for key, value in message.items()}
    # Only with the chat APIs' keys: in task-oriented corpora a speaker called "system" is the one who answers.
    role = cells.get("role") if "content" in cells else cells.get("from") if "value" in cells else None
    if str(role).strip().lower() in SILENT_ROLES:
        return True
    content = cells.get("content")
    if content and isinstance(content, list):
        return all(isinstance(part, dict) and part.get("type") in SILENT_PARTS for part in content)
    return "role" in cells and not content and bool(cells.get("toolcall") or cells.get("functioncall"))


def parts_text(parts: list[Any]) -> str:
    return "\n".join(filter(None, map(part_text, parts)))


def part_text(part: Any) -> str:
    text = part.get("text") if isinstance(part, dict) else part
    if isinstance(text, dict):
        text = text.get("value")
    return "" if text is None else str(text)

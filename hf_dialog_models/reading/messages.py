"""Messages as chat APIs write them: OpenAI's, Anthropic's, Google's, LangChain's and ShareGPT's."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from .blocks import Block, Row
from .names import has_text, name_key
from .options import ReadOptions
from .source import Source

SILENT_ROLES = {"system", "tool", "function", "function_call", "observation", "ipython"}
# Also a job, so it is silent only among the APIs' own roles.
DEVELOPER = "developer"
API_ROLES = SILENT_ROLES | {DEVELOPER, "user", "assistant"}
SILENT_TYPES = ("tool_use", "tool_result", "_call", "_call_output", "thinking", "reasoning", "item_reference")
SILENT_KEYS = {"functioncall", "functionresponse", "toolcall", "tooluse", "toolresult", "thought"}
# The keys of a role and its content. With others, as in task-oriented corpora, "system" is the one who answers.
SHAPES = (("role", "content"), ("role", "part"), ("from", "value"))
LANGCHAIN_TYPES = ("human", "ai", "system", "tool", "function")


def spoken(rows: Sequence[Row], source: Source) -> list[Row]:
    """Leave out system and tool messages, and join content that comes in parts. Other rows pass unchanged."""
    rows = [(place, with_role(cells) if "type" in cells else cells) for place, cells in rows]
    shapes = [shape(tuple(cells)) for _, cells in rows]
    roles = {str(cells[keys["role"]]) for (_, cells), keys in zip(rows, shapes, strict=True) if "role" in keys}
    silent = SILENT_ROLES | {DEVELOPER} if roles <= API_ROLES else SILENT_ROLES
    said = []
    for (place, cells), keys in zip(rows, shapes, strict=True):
        if is_silent(cells, keys, silent, source.options):
            source.counts["skipped system and tool messages"] += 1
        elif (key := keys.get("content")) and not isinstance(cells[key], str):
            text = content_text(cells[key])
            text = cells.get("refusal") or cells.get("text") or "" if text in (None, "") else text
            others = {name: value for name, value in cells.items() if name != key}
            said.append((place, {"content" if name_key(key) == "part" else key: text} | others))
        else:
            said.append((place, cells))
    return said


def with_role(message: dict[str, Any]) -> dict[str, Any]:
    """LangChain's role is the message's `type`, or its class. A saved message has its fields one level down."""
    kind, fields = message["type"], message.get("data", message)
    if kind == "constructor" and isinstance(path := message.get("id"), list) and path:
        kind, fields = str(path[-1]).partition("Message")[0].lower(), message.get("kwargs")
    if kind not in LANGCHAIN_TYPES or not isinstance(fields, dict) or "content" not in fields:
        return message
    outer = {key: value for key, value in message.items() if key not in ("data", "kwargs", "lc", "id")}
    return {"role": kind} | outer | fields | {"type": kind}


def spoken_block(block: Block, source: Source) -> Block:
    """The same for columns, which in most tables hold no such messages."""
    keys = shape(tuple(block.columns))
    roles = {str(role).strip().lower() for role in block.columns.get(keys.get("role", ""), ())}
    is_plain = {*map(type, block.columns.get(keys.get("content", ""), ()))} <= {str}
    if is_plain and not roles & (SILENT_ROLES | {DEVELOPER}):
        return block
    return Block.of(spoken(list(block.rows()), source))


@lru_cache(maxsize=256)
def shape(names: tuple[str, ...]) -> dict[str, str]:
    """Which keys hold a message's role and its content."""
    keys = {name_key(name): name for name in names}
    for role, content in SHAPES:
        if role in keys and content in keys and (content != "part" or "text" not in keys):
            return {"role": keys[role], "content": keys[content]}
    return {"content": keys["content"]} if "content" in keys else {}


def is_silent(message: dict[str, Any], keys: dict[str, str], silent_roles: set[str], options: ReadOptions) -> bool:
    if "role" in keys and str(message[keys["role"]]).strip().lower() in silent_roles:
        return True
    content = message.get(keys.get("content", ""))
    if content and isinstance(content, list):
        return all(map(is_silent_part, content)) or message.get("type") == "reasoning"
    is_wordless = (
        not content and not message.get("text") if "content" in keys else not has_text(tuple(message), options)
    )
    return is_wordless and is_silent_part(message)


def is_silent_part(part: Any) -> bool:
    return isinstance(part, dict) and (
        str(part.get("type")).endswith(SILENT_TYPES) or any(part[key] for key in part if name_key(key) in SILENT_KEYS)
    )


def content_text(content: Any) -> Any:
    if not isinstance(content, list):
        return content
    return "\n".join(filter(None, (part_text(part) for part in content if not is_silent_part(part))))


def part_text(part: Any) -> str:
    text = (part.get("text") or part.get("refusal") or part.get("transcript")) if isinstance(part, dict) else part
    if isinstance(text, dict):
        text = text.get("value")
    return "" if text is None else str(text)

"""The settings of each knowledge source, checked as they come from a recipe or a config."""

from collections.abc import Collection, Mapping
from dataclasses import MISSING, dataclass, field, fields
from string import Formatter
from typing import Any, TypeVar

from ..core.errors import InputError

DTYPES = ("float32", "bfloat16", "float16")


@dataclass(frozen=True)
class QuerySettings:
    atomic: str
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    revision: str | None = None
    fingerprints: dict = field(default_factory=dict)


@dataclass(frozen=True)
class GenerationSettings:
    model: str
    template: str | None = None
    num_beams: int = 5
    max_new_tokens: int = 24
    dtype: str = "float32"
    revision: str | None = None
    fingerprints: dict = field(default_factory=dict)

    def __post_init__(self) -> None:
        if min(self.num_beams, self.max_new_tokens) < 1:
            raise InputError("knowledge.generation: 'num_beams' and 'max_new_tokens' must be at least 1")
        if self.dtype not in DTYPES:
            raise InputError(f"knowledge.generation.dtype: {self.dtype!r} is not one of {', '.join(DTYPES)}")


Settings = TypeVar("Settings", QuerySettings, GenerationSettings)


def parse_settings(kind: type[Settings], values: Any, place: str) -> Settings:
    """Build `kind` from plain JSON. `place` starts each error message."""
    check_keys(values, [setting.name for setting in fields(kind)], place)
    for setting in fields(kind):
        expected: Any = setting.type
        if setting.name not in values:
            if setting.default is MISSING and setting.default_factory is MISSING:
                raise InputError(f"{place}: '{setting.name}' is required")
        elif isinstance(value := values[setting.name], bool) or not isinstance(value, expected):
            raise InputError(f"{place}.{setting.name}: expected {getattr(expected, '__name__', expected)}: {value!r}")
    return kind(**values)


def check_keys(values: Any, known: Collection[str], place: str) -> None:
    if not isinstance(values, Mapping):
        raise InputError(f"{place}: expected a mapping with keys from {', '.join(known)}, not {values!r}")
    for key in values:
        if key not in known:
            raise InputError(f"{place}: unknown key {key!r}; the keys are {', '.join(known)}")


def check_template(template: str, place: str) -> None:
    """A COMET prompt has both slots and no other."""
    try:
        slots = {name for _, name, _, _ in Formatter().parse(template) if name is not None}
    except ValueError as error:
        raise InputError(f"{place}: {error}: {template!r}") from error
    if slots != {"head", "relation"}:
        raise InputError(f"{place}: {template!r} must hold {{head}} and {{relation}}, and no other slot")

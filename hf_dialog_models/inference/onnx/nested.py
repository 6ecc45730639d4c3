"""A graph's inputs are flat, while a model's may be dicts and named tuples of tensors."""

from collections.abc import Callable, Mapping
from typing import Any

from torch import Tensor


def map_tensors(function: Callable[[str, Tensor], Any], nested: Any, name: str = "") -> Any:
    """The same nesting around `function`'s results. It is given names such as `graphs.speakers.node_rows`."""
    if isinstance(nested, Tensor):
        return function(name, nested)
    parts = nested if isinstance(nested, Mapping) else nested._asdict()
    mapped = {key: map_tensors(function, part, f"{name}.{key}" if name else key) for key, part in parts.items()}
    return mapped if isinstance(nested, Mapping) else type(nested)(**mapped)


def by_name(nested: Mapping[str, Any]) -> dict[str, Tensor]:
    named: dict[str, Tensor] = {}
    map_tensors(named.setdefault, nested)
    return named

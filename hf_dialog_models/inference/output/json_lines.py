"""JSON Lines, in UTF-8 whatever the locale."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from .results import Results
from .rows import rows


def write_json_lines(results: Results, path: Path) -> None:
    with path.open("wb") as file:
        file.writelines(lines(results))


def print_json_lines(results: Results) -> None:
    sys.stdout.buffer.writelines(lines(results))
    sys.stdout.buffer.flush()


def lines(results: Results) -> Iterator[bytes]:
    return (json.dumps(row, ensure_ascii=False).encode() + b"\n" for row in rows(results))

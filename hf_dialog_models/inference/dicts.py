"""A labelled turn table as pipelines, live turns and the server return it: a dict a turn."""

from collections.abc import Mapping
from operator import itemgetter
from typing import Any

import pyarrow as pa

from ..core.tasks import NEXT
from ..core.turns import INPUT_PREFIX, LABEL_PREFIX, SCHEMA

Turn = dict[str, Any]


def as_dicts(table: pa.Table, top_k: Mapping[str, int | None], same_keys: bool = False) -> list[Turn]:
    """`top_k` says, for each answer that is to have `NAME_scores`, how many labels that holds; `None` for all.

    A turn has `truncated` only where that is true, unless all are to have the `same_keys`.
    """
    added = [name for name in table.column_names if name not in SCHEMA.names]
    answers = [name for name in added if not name.startswith((INPUT_PREFIX, LABEL_PREFIX))]
    answers = [name for name in answers if not name.endswith("_scores") or name.removesuffix("_scores") in top_k]
    addressee = ["addressee"] if any(name.startswith(NEXT) for name in answers) else []
    turns = table.select(["speaker", "text", *answers, *addressee]).to_pylist()
    for turn in turns:
        if not (same_keys or turn["truncated"]):
            del turn["truncated"]
        for name, count in top_k.items():
            if scores := turn[f"{name}_scores"]:
                turn[f"{name}_scores"] = dict(sorted(scores.items(), key=itemgetter(1), reverse=True)[:count])
    return turns

"""One offline HTML page. `Summaries` supplies every verdict; the scripts filter, count and draw what is on screen."""

import math
from contextlib import suppress
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
from jinja2 import Environment, PackageLoader

from ...core.errors import InputError
from ...core.polarity import polarity
from ...core.tasks import NEXT
from ...core.turns import INPUT_PREFIX
from ..cells import texts, to_column
from ..columns import as_frame, tasks_among
from ..summaries import PERIODS, RANKING, UNHAPPY, Summaries

LABELS_SHOWN = 3
MAX_FILTER_VALUES = 200


def write_report(table: pa.Table, file: BinaryIO, title: str, by: str | None) -> None:
    """`by` is the grouping whose table shows first."""
    summaries = Summaries(as_frame(table))
    table = table.take(summaries.order)
    data = {
        "settings": {"ranking": RANKING, "unhappy": UNHAPPY, "by": by},
        "speakers": summaries.speaker_names.tolist(),
        "turns": _turns(table, summaries),
        "tasks": [_task(table, task) for task in tasks_among(table.column_names)],
        "details": _details(table),
        "conversations": _conversations(summaries),
        "constants": [{"name": str(name), **_coded(to_column(cells))} for name, cells in summaries.constants.items()],
        "groupings": _groupings(summaries, by),
    }
    environment = Environment(loader=PackageLoader(__name__, "."), autoescape=True, trim_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False, "allow_nan": False}
    page = environment.get_template("page.html.jinja").generate(title=title, data=data)
    file.writelines(part.encode(errors="replace") for part in page)  # A file's name need not be valid Unicode.


def _turns(table: pa.Table, summaries: Summaries) -> dict[str, Any]:
    turns = {
        "speaker": summaries.speaker.tolist(),
        "text": table["text"].to_pylist(),
        "role": _coded(table["role"]),
        "time": _coded(table["time"]),
        "addressee": _coded(table["addressee"]),
        "addressed": summaries.addressee.tolist(),
        "judged": _numbers(summaries.judged),
        "truncated": _numbers(summaries.turns["truncated"]),
    }
    figures = [name for name in ("negativity", "next_negativity") if name in table.column_names]
    return turns | {name: _numbers(summaries.turns[name]) for name in figures}


def _task(table: pa.Table, task: str) -> dict[str, Any]:
    """`top` and `percents` have a list for the likeliest labels, one for the runners-up, and so on."""
    fields = table[f"{task}_scores"].flatten()
    labels = [field.name for field in table[f"{task}_scores"].type]
    scores = np.nan_to_num(np.stack([field.to_numpy() for field in fields]))
    top = np.argsort(-scores, axis=0, kind="stable")[:LABELS_SHOWN]
    return {
        "name": task,
        "labels": labels,
        "signs": [polarity(label) for label in labels],
        "isForecast": task.startswith(NEXT),
        "top": np.where(table[task].is_null().to_numpy(), -1, top).tolist(),
        "percents": np.rint(100 * np.take_along_axis(scores, top, axis=0)).astype(int).tolist(),
    }


def _details(table: pa.Table) -> list[dict[str, Any]]:
    inputs = [name for name in table.column_names if name.startswith(INPUT_PREFIX)]
    columns = {f"{name.removeprefix(INPUT_PREFIX)} (input)": table[name] for name in inputs}
    if "knowledge" in table.column_names:
        knowledge = table["knowledge"]
        columns = {
            field.name: cells for field, cells in zip(knowledge.type, knowledge.flatten(), strict=True)
        } | columns
    return [{"name": name, **_coded(cells)} for name, cells in columns.items()]


def _conversations(summaries: Summaries) -> dict[str, list[Any]]:
    """In the order of the turns, except for `order`."""
    summary = summaries.own_columns
    figures = summary.select_dtypes(["number", "bool", "boolean"])
    words = summary.drop(columns=[*figures, "turned_text"], errors="ignore")
    return (
        {"order": summaries.conversations.index.tolist()}
        | {str(name): _numbers(cells) for name, cells in figures.items()}
        | {str(name): texts(to_column(cells)) for name, cells in words.items()}
    )


def _groupings(summaries: Summaries, by: str | None) -> list[dict[str, Any]]:
    few = min(MAX_FILTER_VALUES, max(len(summaries.turns) // 2, 1))
    columns = [name for name in summaries.input_columns if 0 < summaries.cells(name).nunique() <= few]
    names = dict.fromkeys(["agent", "speaker", *PERIODS, *columns, *([by] if by else [])])
    groupings = []
    for name in [name for name in names if name != "conversation"]:
        with suppress(*([] if name == by else [InputError])):  # There are no agents, or no dates.
            groupings.append(_grouping(summaries, name))
    return groupings


def _grouping(summaries: Summaries, by: str) -> dict[str, Any]:
    episodes = summaries.episodes(by)
    groups = summaries.groups(episodes, by)
    keys = groups.iloc[:, 0]
    if by == "speaker":  # A filter goes by its key, which namesakes must not share.
        keys = keys.mask(keys.duplicated(keep=False), keys + " (" + groups["role"].astype("string") + ")")
    return {
        "name": by,
        "isPeriod": summaries.is_period(by),
        "keys": texts(to_column(keys)),
        "group": groups.index.get_indexer(episodes.index.get_level_values(0)).tolist(),
        "conversation": episodes.index.get_level_values(1).tolist(),
    } | {name: _numbers(episodes[name]) for name in ("turns", "judged", "unhappy", "ended_unhappy")}


def _coded(column: pa.Array | pa.ChunkedArray) -> dict[str, list[Any]]:
    """Each distinct text once, and each cell's place among them, or -1."""
    codes, names = pd.factorize(np.array([text or None for text in texts(column)], dtype=object))
    return {"names": names.tolist(), "codes": codes.tolist()}


def _numbers(cells: pd.Series) -> list[float | None]:
    rounded = cells.astype(float).round(4).tolist()
    return [None if math.isnan(cell) else int(cell) if cell.is_integer() else cell for cell in rounded]

"""One offline HTML page. Python supplies the figures, a conversation at a time; `page.js` draws what is on screen."""

from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

from jinja2 import Environment, PackageLoader

from ....core.polarity import polarity
from ..results import Labelled, Results
from ..rows import text_or_json

LABELS_SHOWN = 3
Polarities = dict[str, dict[str, int]]  # task -> label -> polarity


def write_report(results: Results, path: Path) -> None:
    polarities: Polarities = {task: {} for task in results.tasks}

    def conversations() -> Iterator[dict[str, Any]]:
        """Fills `polarities` on the way; the template writes them after the last conversation."""
        for labelled in results.conversations:
            for task, known in polarities.items():
                labels = {label for turn in labelled.turns for label in scores(turn, task)}
                known |= {label: 0 if task == "act" else polarity(label) for label in sorted(labels)}
            yield describe(labelled, polarities)

    environment = Environment(loader=PackageLoader(__name__, "."), autoescape=True, trim_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    page = environment.get_template("page.html.jinja")
    title = "Standard input" if results.source_name == "-" else results.source_name
    page.stream(title=title, conversations=conversations(), polarities=polarities).dump(str(path), "utf-8")


def describe(labelled: Labelled, polarities: Polarities) -> dict[str, Any]:
    turns = [
        describe_turn(turn, extras, polarities)
        for turn, extras in zip(labelled.turns, labelled.conversation.extras, strict=True)
    ]
    series = {task: [turn["negativity"][task] for turn in turns if task in turn["negativity"]] for task in polarities}
    summaries = {
        task: {"peak": max(values), "mean": round(fmean(values), 4), "last": values[-1]}
        for task, values in series.items()
        if values
    }
    return {"id": labelled.id, "turns": turns, "negativity": summaries}


def describe_turn(turn: dict[str, Any], extras: dict[str, Any], polarities: Polarities) -> dict[str, Any]:
    labels, negativity = {}, {}
    for task, signs in polarities.items():
        ranked = sorted(scores(turn, task).items(), key=lambda item: -item[1])
        labels[task] = [(label, round(score, 4)) for label, score in ranked[:LABELS_SHOWN]]
        if negative := [score for label, score in ranked if signs[label] < 0]:
            negativity[task] = round(sum(negative), 4)
    details = [*(turn.get("knowledge") or {}).items(), *((f"{name} (input)", value) for name, value in extras.items())]
    return {
        "speaker": turn["speaker"],
        "text": turn["text"],
        "truncated": turn.get("truncated", False),
        "labels": labels,
        "negativity": negativity,
        "details": [(name, text_or_json(value)) for name, value in details if value not in (None, "")],
    }


def scores(turn: dict[str, Any], task: str) -> dict[str, float]:
    """Empty for a blank turn."""
    return turn.get(f"{task}_scores") or {}

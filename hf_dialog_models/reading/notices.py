"""What the user is told about how their input was read."""

from collections.abc import Iterable

from .names import title
from .options import USUAL_TASKS
from .source import Source, notify

OTHERS_SHOWN = 10
WITHOUT = {"speaker": "no speaker column, so two alternate", "conversation": "no conversation column"}
OWN_KEYS = {"id", "utterances", "speakers", *(f"{task}s" for task in USUAL_TASKS)}


def report(sources: Iterable[Source]) -> None:
    """Files that share a layout get one line about it."""
    layouts: set[str | None] = {None}
    for source in sources:
        if (layout := describe(source)) not in layouts:
            layouts.add(layout)
            notify(source.name, str(layout))
        if counts := [f"{what}: {count}" for what, count in (+source.counts).items()]:
            notify(source.name, "; ".join(counts))
        if source.doubtful_date and len(source.date_orders) != 1:
            doubt = f"in {source.doubtful_date!r} either number could be the month, so such turns have no time"
            notify(source.name, f"{doubt}; pass --date-order dmy or mdy")


def describe(source: Source) -> str | None:
    """How the columns were understood. `None` for a format without columns, and for records with just our own keys."""
    if not source.chosen or {"utterances", "speakers"} <= source.keys.keys() <= OWN_KEYS:
        return None
    chosen = {field: ", ".join(names) for field, names in source.chosen.items()}
    if "parent" in chosen:
        chosen["conversation"] = f"threads by {chosen['parent']}"
    if chosen.get("role") == chosen.get("speaker"):
        chosen.pop("role", None)
    without = WITHOUT | {
        field: f"no {title(field)} column" for field in source.options.columns if field != title(field)
    }
    parts = [
        f"{title(field)}: {chosen[field]}" if field in chosen else without.get(field)
        for field in source.options.columns
    ]
    used = {name for field in source.options.columns for name in source.chosen.get(field, ())}
    if others := [name for name in source.keys if name not in used]:
        parts.append(f"other columns: {', '.join(others[:OTHERS_SHOWN])}{', ...' * (len(others) > OTHERS_SHOWN)}")
    return " ".join("; ".join(filter(None, parts)).split())

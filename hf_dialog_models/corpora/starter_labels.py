"""The starters' labels, to which the open corpora's own are mapped."""

from collections.abc import Iterable

from ..core.labels import EITHER

# The act that most calls for a reply is first.
ACTS = (
    "complaint",
    "request",
    "question",
    "offer",
    "apology",
    "disagree",
    "agree",
    "thanks",
    "closing",
    "inform",
    "greeting",
    "acknowledge",
)
EMOTIONS = ("neutral", "anger", "sadness", "fear", "disgust", "happiness", "surprise")


def either(*labels: str) -> str:
    """The label that allows all that these do, with its parts in alphabetical order."""
    return EITHER.join(sorted({part for label in labels for part in label.split(EITHER)}))


def label_map(table: dict[str, str]) -> dict[str, str]:
    """Spell out a table: {"bye thanks": "thanks closing"} maps both of its native labels to "closing|thanks"."""
    return {native: either(*allowed.split()) for natives, allowed in table.items() for native in natives.split()}


def main_act(acts: Iterable[str | None]) -> str | None:
    """The label of a turn with several acts: each act that can come first in `ACTS`. `None` may be any act."""
    choices = [{ACTS.index(name) for name in (act.split(EITHER) if act else ACTS)} for act in acts]
    if not choices:
        return None
    last = min(map(max, choices))
    outcomes = {ACTS[rank] for choice in choices for rank in choice if rank <= last}
    return None if len(outcomes) == len(ACTS) else either(*outcomes)

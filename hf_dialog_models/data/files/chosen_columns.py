"""The notice that says how a file's columns were understood."""

from collections.abc import Iterable, Mapping

from ..dialogue import FEATURES

OTHERS_SHOWN = 10
WITHOUT = {
    "text": None,
    "speaker": "no speaker column, so two alternate",
    "conversation": "no conversation column",
    "turn": None,
    "act": "no act column",
    "emotion": "no emotion column",
}


class ChosenColumns:
    """Gathered over a whole file, because JSON records need not all have the same keys."""

    def __init__(self) -> None:
        self._roles: dict[str, dict[str, None]] = {role: {} for role in WITHOUT}
        self._names: dict[str, None] = {}

    def add(self, columns: Mapping[str, str], names: Iterable[str]) -> None:
        for role, name in columns.items():
            self._roles[role][name] = None
        self._names |= dict.fromkeys(names)

    def describe(self) -> str | None:
        """`None` where nothing was chosen: a format without columns, or records with just our own keys."""
        if not self._names or {"utterances", "speakers"} <= self._names.keys() <= FEATURES.keys():
            return None
        parts = [f"{role}: {', '.join(names)}" if names else WITHOUT[role] for role, names in self._roles.items()]
        if others := [name for name in self._names if not any(name in names for names in self._roles.values())]:
            parts.append(f"other columns: {', '.join(others[:OTHERS_SHOWN])}{', ...' * (len(others) > OTHERS_SHOWN)}")
        return " ".join("; ".join(filter(None, parts)).split())

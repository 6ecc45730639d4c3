"""How labels are spelt and compared."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

# How R, pandas, SQL and Excel write a gap. "NA" is one only in capitals, because "na" is a Switchboard act.
MISSING_LABELS = {"", "n/a", "#n/a", "nan", "null"}
EITHER = "|"  # A partial label, such as "question|request", allows any of its parts.
_VOTE = re.compile(r"(.+)\*\s*(\d*\.?\d+(?:[eE]-\d+)?)\s*")


@lru_cache(maxsize=1024)
def normalize_label(label: str) -> str | None:
    """One spelling for "Joy", " joy" and "JOY.", the same in every file; `None` for a gap."""
    label = " ".join(unicodedata.normalize("NFKC", label).split())
    spelling = re.sub(r"(?<=\w)(\.0)*\.?$", "", unicodedata.normalize("NFKC", label.lower()))
    return None if label == "NA" or spelling in MISSING_LABELS else spelling


def label_parts(label: str) -> list[tuple[str, float]]:
    """The classes that a label names, each with its votes. Only a label such as "anger*3|neutral*7" has any."""
    parts = label.split(EITHER)
    unsaid = float(any(map(_VOTE.fullmatch, parts)))  # Beside counts, a bare name has one vote.
    votes = [(found[1], float(found[2])) if (found := _VOTE.fullmatch(part)) else (part, unsaid) for part in parts]
    return [vote for vote in votes if vote[1] or not unsaid]


def voted_label(votes: Mapping[str, int]) -> str:
    cast = {name: count for name, count in votes.items() if count}
    return next(iter(cast)) if len(cast) == 1 else EITHER.join(f"{name}*{count}" for name, count in cast.items())

"""Small steps that several corpora's readers share."""

import csv
import hashlib
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..core.records import Record

SPLITS = {"train": "train", "dev": "validation", "val": "validation", "test": "test", "eval": "test"}


class Turn(NamedTuple):
    text: str
    speaker: str = "A"
    act: str | None = None
    emotion: str | None = None


def dialogue(name: object, turns: Iterable[Turn]) -> Record:
    columns = zip(("utterances", "speakers", "acts", "emotions"), zip(*turns, strict=True), strict=True)
    return {"id": str(name), **dict(columns)}


def named_split(name: str) -> str:
    """The split that a file's or a folder's name tells, as in "casino_valid.json"."""
    return SPLITS[re.findall("|".join(SPLITS), name)[0]]


def hashed_split(key: str) -> str:
    """For a corpus without splits: eight keys in ten train, one validates and one tests."""
    tenth = int.from_bytes(hashlib.sha256(key.encode()).digest()) % 10
    return {0: "validation", 1: "test"}.get(tenth, "train")


def csv_rows(path: Path, delimiter: str = ",", header: Sequence[str] | None = None) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, header, delimiter=delimiter))


def untokenize(text: str) -> str:
    """Close the gaps that a tokenizer left: "I ca n't , sorry" becomes "I can't, sorry"."""
    return re.sub(r" (?=[.,?!:;%)]+(?: |$)|(?i:n't|'(?:s|m|d|re|ve|ll))\b)|(?<=\() ", "", " ".join(text.split()))

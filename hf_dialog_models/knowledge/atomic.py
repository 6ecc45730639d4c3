"""Read the reactions of an ATOMIC file, and word them as one short text."""

import csv
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from ..core.errors import InputError

RELATIONS = ("xReact", "oReact")  # How the subject of an event feels, and how others do.
NO_REACTION = "none"
MAX_REACTIONS = 3


def read_atomic(path: Path) -> dict[str, dict[str, list[str]]]:
    """`{head: {relation: tails}}` from ATOMIC v4's CSV or ATOMIC-2020's TSV, repeats and "none" included."""
    events: dict[str, dict[str, list[str]]] = defaultdict(lambda: {relation: [] for relation in RELATIONS})
    try:
        with path.open(encoding="utf-8-sig") as file:
            first_line = file.readline()
            read_triples = _v4_triples if first_line.startswith("event,") else _tsv_triples
            for head, relation, tail in read_triples(chain([first_line], file), path):
                if relation in RELATIONS and (reaction := _tidy(tail)):
                    events[head][relation].append(reaction)
    except (OSError, UnicodeDecodeError, csv.Error) as error:
        raise InputError(f"{path}: cannot read it as an ATOMIC file: {error}") from error
    if not events:
        raise InputError(f"{path}: no xReact or oReact entries")
    return dict(events)


def join_reactions(tails: Iterable[str]) -> str:
    """The few most frequent real reactions (the earlier on a tie), or "none" if there is no real one."""
    reactions = (_tidy(part) for tail in tails for part in tail.split(","))  # Some tails are lists themselves.
    counts = Counter(reaction for reaction in reactions if reaction not in ("", NO_REACTION))
    return ", ".join(reaction for reaction, _ in counts.most_common(MAX_REACTIONS)) or NO_REACTION


def _tidy(tail: str) -> str:
    return " ".join(tail.lower().split()).strip(" .,")


def _tsv_triples(lines: Iterable[str], path: Path) -> Iterator[tuple[str, str, str]]:
    for number, line in enumerate(lines, start=1):
        match line.split("\t", maxsplit=2):
            case [head, relation, tail]:
                yield head, relation, tail
            case _ if line.strip():
                raise InputError(f"{path}, line {number}: expected a head, a relation and a tail, separated by tabs")


def _v4_triples(lines: Iterable[str], path: Path) -> Iterator[tuple[str, str, str]]:
    rows = csv.DictReader(lines)
    for row in rows:
        for relation in RELATIONS:
            try:
                tails = json.loads(row.get(relation) or "")
            except ValueError:
                tails = None
            if not isinstance(tails, list):
                raise InputError(f"{path}, line {rows.line_num}: expected a JSON list in the column '{relation}'")
            yield from ((row["event"], relation, str(tail)) for tail in tails)

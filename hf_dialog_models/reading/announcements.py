"""Rows from a sender called "System", such as "Ana joined the chat"."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate, compress, pairwise

from ..core.turns import CUSTOMER
from .blocks import Block
from .roles import role_of_name
from .source import Source

SYSTEM = "system"


def without_announcements(blocks: Iterable[Block], source: Source) -> Iterator[Block]:
    """In task-oriented corpora "system" is the one who answers, so it goes only once it proves to be a third party."""
    may_go, goes = SYSTEM not in map(str.casefold, source.options.agents), False
    for block in blocks:
        if may_go and (said := not_the_system_s(block)) and (goes := goes or has_third_party(block, said)):
            source.counts["skipped system and tool messages"] += said.count(False)
            block = kept(block, said)
        if block.places:
            yield block


def not_the_system_s(block: Block) -> list[bool]:
    """For each row. Empty if the system has none."""
    speakers, roles = (list(map(str, block.columns.get(name, ()))) for name in ("speaker", "role"))
    if not (marks := {mark for mark in {*speakers, *roles} if mark.strip().casefold() == SYSTEM}):
        return []
    return [marks.isdisjoint(cells) for cells in zip(*filter(None, (speakers, roles)), strict=True)]


def has_third_party(block: Block, said: list[bool]) -> bool:
    """Whether two others talk in one conversation, and are not just "User 1" and "User 2"."""
    people = defaultdict(set)
    for conversation, name in compress(zip(block.column("conversation"), block.column("speaker"), strict=True), said):
        people[str(conversation)].add(str(name).strip().casefold())
    return any(len(names) > 1 and {*map(role_of_name, names)} != {CUSTOMER} for names in people.values())


def kept(block: Block, rows: list[bool]) -> Block:
    left = Block(
        [*compress(block.places, rows)], {name: [*compress(cells, rows)] for name, cells in block.columns.items()}
    )
    if "opens" in block.columns:  # A record now opens with the first turn that is left of it.
        records = compress(accumulate(map(bool, block.columns["opens"])), rows)
        left.columns["opens"] = [int(this > last) for last, this in pairwise([0, *records])]
    return left

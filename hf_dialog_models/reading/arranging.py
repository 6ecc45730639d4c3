"""Grouped drafts to turn tables: what only a whole conversation shows is checked, and its turns are put in order."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..core.errors import InputError
from ..core.turns import PLACE, SCHEMA
from .cells import as_name, map_distinct
from .collecting import Collector
from .source import Source
from .times import is_dated

NO_TIME = np.iinfo(np.int64).min


def arrange(drafts: pa.Table, ids: Sequence[str], collector: Collector, places: bool) -> pa.Table:
    """`ids` are those of all conversations, by number."""
    group = Group(drafts, collector.sources)
    group.check(ids)
    dmy, mdy = group.times()
    order = group.order(dmy)
    if (dmy != mdy).any():  # Dates that could mean either still order a conversation, if both readings agree.
        order = np.where(group.any(order != group.order(mdy)), group.order(np.full_like(dmy, NO_TIME)), order)
    group.count_moved(order)
    table, turn = drafts.take(order), np.arange(len(drafts)) - group.starts[group.of]
    spellings = collector.drafter.spellings

    def respelt(written: str) -> str | None:
        """A model would take another spelling for a stranger."""
        name = as_name(written)
        return name and spellings.get(name.casefold(), name)

    first = drafts["conversation"][0].as_py()
    made = {
        "dialogue_id": pa.array(ids[first : first + len(group.starts)], pa.string()).take(group.of),
        "turn": turn,
        "speaker": pc.coalesce(table["speaker"], pa.array(["A", "B"]).take(turn % 2)),
        "time": pa.array(dmy[order], SCHEMA.field("time").type, mask=((dmy != mdy) | ~is_dated(dmy))[order]),
        "addressee": map_distinct(table["addressee"].combine_chunks(), respelt, pa.string()),
    }
    schema = pa.schema([*SCHEMA, *pa.schema(collector.types)])
    turns = pa.table([made[name] if name in made else table[name] for name in schema.names], schema)
    return turns.append_column(PLACE, [list(map(group.at, order.tolist()))]) if places else turns


class Group:
    """Whole conversations, each still in the input's order."""

    def __init__(self, drafts: pa.Table, sources: Sequence[Source]) -> None:
        self.drafts = drafts
        numbers = self.array("conversation")
        self.of = numbers - numbers[0]  # Each row's conversation.
        self.is_start = np.diff(self.of, prepend=-1) > 0
        self.starts = np.flatnonzero(self.is_start)
        present, self.source_of = np.unique(self.array("source"), return_inverse=True)
        self.sources = [sources[number] for number in present]

    def array(self, name: str, missing: int = 0) -> np.ndarray:
        return self.drafts[name].fill_null(missing).to_numpy()

    def sum(self, values: np.ndarray) -> np.ndarray:
        """For each row, the sum over its conversation."""
        return np.add.reduceat(values.astype(np.int64), self.starts)[self.of]

    def any(self, values: np.ndarray) -> np.ndarray:
        return self.sum(values) > 0

    def at(self, row: int) -> str:
        return self.sources[self.source_of[row]].at(self.drafts["place"][row].as_py())

    def check(self, ids: Sequence[str]) -> None:
        for row in np.flatnonzero((self.array("opens") > 0) & ~self.is_start)[:1]:
            name, first = ids[self.array("conversation")[row]], self.at(self.starts[self.of[row]])
            raise InputError(f"{self.at(row)}: the id {name!r} is already used at {first}")
        is_named = pc.is_valid(self.drafts["speaker"]).to_numpy()
        for row in np.flatnonzero(~is_named & self.any(is_named))[:1]:
            raise InputError(f"{self.at(row)}: no speaker, though other turns name theirs")
        # A question and its answer may share a number. One that comes back later means two conversations in one.
        numbers = self.drafts["number"].to_numpy()
        runs = np.flatnonzero(~np.isnan(numbers) & (self.is_start | (numbers != np.roll(numbers, 1))))
        runs = runs[np.lexsort((numbers[runs], self.of[runs]))]
        for row in np.sort(runs[1:][(np.diff(numbers[runs]) == 0) & (np.diff(self.of[runs]) == 0)])[:1]:
            raise InputError(
                f"{self.at(row)}: turn {numbers[row]:g} comes twice in one conversation; "
                "name the --conversation-column, or keep the file's order with --turn-column ''"
            )

    def times(self) -> tuple[np.ndarray, np.ndarray]:
        """The day-first and the month-first reading. They are the same in a file that shows which it uses."""
        dmy, mdy = self.array("dmy", NO_TIME), self.array("mdy", NO_TIME)
        is_dmy, is_mdy = (
            np.array([source.date_orders == {order} for source in self.sources])[self.source_of]
            for order in ("dmy", "mdy")
        )
        return np.where(is_mdy, mdy, dmy), np.where(is_dmy, dmy, mdy)

    def order(self, times: np.ndarray) -> np.ndarray:
        """By turn number, time, depth in the thread, and then as in the input, or backwards if it runs newest first."""
        is_fixed = np.array([source.in_order for source in self.sources])[self.source_of]
        times = np.where(self.any(times == NO_TIME) | is_fixed, 0, times)
        steps = np.sign(np.diff(times, prepend=0)) * ~self.is_start
        # A clock with no date also falls at midnight, so it counts only where it keeps falling.
        is_unsure = self.any(~is_dated(times)) & (self.any(steps > 0) | (self.sum(steps) > -2))
        times, steps = times * ~is_unsure, steps * ~is_unsure
        trend = self.sum(steps)
        trend = np.where(trend, trend, np.bincount(self.source_of, steps)[self.source_of])
        part = self.array("part")
        place = (np.arange(len(times)) - part) * np.where(trend < 0, -1, 1)
        return np.lexsort((part, place, self.array("depth"), times, self.array("number"), self.of))

    def count_moved(self, order: np.ndarray) -> None:
        moved = self.any(order != np.arange(len(order))) & self.is_start
        for source, count in zip(self.sources, np.bincount(self.source_of, moved), strict=True):
            source.counts["conversations put in order of number, time or reply"] += int(count)

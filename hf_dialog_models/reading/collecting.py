"""Gathers the turns of a whole input on disk, then hands them back with each conversation's together."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain, repeat

import numpy as np
import pyarrow as pa

from ..core.errors import InputError
from ..core.turns import INPUT_PREFIX, LABEL_PREFIX, MAX_TURNS, with_columns
from .announcements import without_announcements
from .blocks import Block
from .cells import as_name, common_type, retyped
from .drafts import Drafter
from .layout import check_named_columns
from .options import ReadOptions
from .source import Source
from .spool import PILE_BYTES, Spool
from .threads import threaded

MAX_COLUMNS = 5_000
# A turn before it is arranged. `dmy` and `mdy` are two readings of its time, `opens` marks the first turn of a record,
# and `part` the response in a row that also holds its prompt.
DRAFT = {
    **dict.fromkeys(("place", "speaker", "role", "text", "addressee"), pa.string()),
    **dict.fromkeys(("row", "dmy", "mdy"), pa.int64()),
    **dict.fromkeys(("conversation", "source", "depth"), pa.int32()),
    **dict.fromkeys(("opens", "part"), pa.int8()),
    "number": pa.float64(),
}


class Collector:
    """Numbers conversations by first appearance. Only their ids and sizes stay in memory."""

    def __init__(self, options: ReadOptions) -> None:
        self.drafter = Drafter(options.agents)
        self.sources: list[Source] = []
        self.types: dict[str, pa.DataType] = {}  # Of the label and input columns.
        self.numbers: dict[str, int] = {}
        self.turn_count = 0
        self._turns, self._bytes = np.zeros(0, np.int64), np.zeros(0, np.int64)
        self._spool = Spool()

    def add(self, source: Source, blocks: Iterable[Block]) -> None:
        drafts = (self.drafter.draft(block, source) for block in without_announcements(blocks, source))
        if (first := next(drafts, None)) is not None:
            every = chain([first], drafts)
            for draft in threaded(every) if "parent" in first.column_names else every:
                self._add_draft(draft, source)
            check_named_columns(source)
        elif not source.may_be_empty:
            raise InputError(f"{source.name}: holds no turns")
        self.sources.append(source)

    def grouped(self) -> Iterator[pa.Table]:
        """Whole conversations, by number and then in the input's order. Drafts are dealt onto piles that fit memory."""
        sizes = self._bytes[: len(self.numbers)]
        pile_of = (np.cumsum(sizes) - sizes) // PILE_BYTES
        with closing(Spool()) as spool:
            for run in self._runs():
                run = run.sort_by("conversation")
                spool.deal(run, pile_of[run["conversation"].to_numpy()])
            self.close()
            yield from (pa.concat_tables(pile).sort_by("conversation") for pile in spool.piles())

    def close(self) -> None:
        self._spool.close()

    def _add_draft(self, draft: pa.Table, source: Source) -> None:
        rows = len(draft)
        if "conversation" in draft.column_names:
            encoded = draft["conversation"].combine_chunks().dictionary_encode()
            numbers = self._numbered(encoded.dictionary.to_pylist(), source.id_prefix)[encoded.indices.to_numpy()]
        else:
            numbers = np.full(rows, self.numbers.setdefault(source.id, len(self.numbers)))
        self._count(numbers, draft, source)
        row = draft["place"].cast(pa.int64()) if source.places_are_rows else np.arange(rows) + self.turn_count
        found = {"conversation": numbers, "source": np.full(rows, len(self.sources)), "row": row}
        self._spool.add(with_columns(draft, found))
        self.turn_count += rows
        for field in draft.schema:
            if field.name.startswith((LABEL_PREFIX, INPUT_PREFIX)):
                known = self.types.get(field.name, field.type)
                self.types[field.name] = known if known == field.type else common_type(known, field.type)
        if len(self.types) > MAX_COLUMNS:
            raise InputError(f"{source.name}: the input is over the limit of {MAX_COLUMNS:,} columns")

    def _numbered(self, names: list[str], prefix: str) -> np.ndarray:
        """Only a name that is not known as it stands is respelt, which takes far longer than looking it up."""
        numbers = np.fromiter(map(self.numbers.get, map(prefix.__add__, names), repeat(-1)), np.int64)
        for at in np.flatnonzero(numbers < 0).tolist():
            numbers[at] = self.numbers.setdefault(f"{prefix}{as_name(names[at])}", len(self.numbers))
        return numbers

    def _count(self, numbers: np.ndarray, draft: pa.Table, source: Source) -> None:
        if len(self.numbers) > len(self._turns):
            self._turns, self._bytes = (np.pad(sums, (0, len(self.numbers))) for sums in (self._turns, self._bytes))
        np.add.at(self._turns, numbers, 1)
        np.add.at(self._bytes, numbers, draft.nbytes // len(draft) + 8 * len(DRAFT))
        if len(over := numbers[self._turns[numbers] > MAX_TURNS]):
            row = np.flatnonzero(numbers == over[0])[MAX_TURNS - self._turns[over[0]]]
            raise source.error(
                draft["place"][row].as_py(),
                f"conversation {list(self.numbers)[over[0]]!r} is over the limit of {MAX_TURNS:,} turns; "
                "split it, or name the --conversation-column",
            )

    def _runs(self) -> Iterator[pa.Table]:
        """The drafts in one schema, joined so that each pile gets few, large pieces."""
        types, run, size = DRAFT | self.types, [], 0
        for draft in self._spool.tables():
            found = set(draft.column_names)
            columns = [
                retyped(draft[name], kind) if name in found else pa.nulls(len(draft), kind)
                for name, kind in types.items()
            ]
            run.append(pa.table(columns, pa.schema(types)))
            if (size := size + run[-1].nbytes) >= PILE_BYTES:
                yield pa.concat_tables(run)
                run, size = [], 0
        if run:
            yield pa.concat_tables(run)

"""A stream of labelled turn tables as the output's rows, in the order of the input and in flat memory."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import chain
from tempfile import gettempdir

import pyarrow as pa
import pyarrow.compute as pc

from ..core.drafts import needing_room
from ..core.turns import chunks, join
from ..reading.spool import PILE_BYTES, Spool
from .columns import output_columns, without_unknowns


def streamed_rows(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Rows leave as soon as they can, so one table may have a column that another lacks."""
    return map(output_columns, _in_input_order(map(without_unknowns, tables)))


def uniform_rows(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Every table has the same columns, so the first leaves only when the last has come."""
    with _spool() as spool:
        empty = pa.table({})
        for table in _in_input_order(map(without_unknowns, tables)):
            spool.add(table)
            empty = join([empty, table.schema.empty_table()])
        yield from (output_columns(join([empty, table])) for table in spool.tables())


def _in_input_order(tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
    """Tables pass straight through until two of them interleave."""
    held = next(tables)
    for table in tables:
        if pc.min(table["row"]).as_py() < pc.max(held["row"]).as_py():
            yield from _sorted_on_disk(chain([held, table], tables), 1 + PILE_BYTES * len(held) // held.nbytes)
            return
        yield held.sort_by("row")
        held = table
    yield held.sort_by("row")


def _sorted_on_disk(tables: Iterable[pa.Table], pile_rows: int) -> Iterator[pa.Table]:
    """Deal the rows onto piles by their places, and sort each pile in memory."""
    with _spool() as spool:
        for run in chunks(tables, pile_rows):
            run = run.sort_by("row")
            spool.deal(run, run["row"].to_numpy() // pile_rows)
        yield from (join(pile).sort_by("row") for pile in spool.piles())


@contextmanager
def _spool() -> Iterator[Spool]:
    with needing_room(gettempdir()), closing(Spool()) as spool:
        yield spool

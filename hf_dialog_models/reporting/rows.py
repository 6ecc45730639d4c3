"""A stream of labelled turn tables as the output's rows, in the order of the input and in flat memory."""

from collections.abc import Iterable, Iterator
from itertools import chain
from tempfile import TemporaryFile, gettempdir

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from ..core.drafts import needing_room, scratch_folder
from ..core.errors import InputError
from ..core.turns import join
from .cells import simple
from .columns import output_columns, output_names, without_unknowns

BATCH_ROWS = 20_000
SORT_MEMORY = "256MB"


def streamed_rows(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Rows leave as soon as they can, so one table may have a column that another lacks."""
    return map(output_columns, _in_input_order(map(_storable, tables)))


def uniform_rows(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Every table has the same columns, so the first leaves only when the last has come."""
    return map(output_columns, _in_input_order(_uniform(map(_storable, tables))))


def _storable(table: pa.Table) -> pa.Table:
    table = without_unknowns(table)
    names = [*output_names(table.column_names), "row"]
    return pa.table({name: table[name] if name == "time" else simple(table[name]) for name in names})


def _uniform(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    with needing_room(gettempdir()), TemporaryFile() as file:  # It has no name, so nothing can leave it behind.
        empty, count = pa.table({}), 0
        for table in tables:
            with pa.ipc.new_stream(file, table.schema) as writer:
                writer.write_table(table)
            empty, count = join([empty, table.schema.empty_table()]), count + 1
        file.seek(0)
        for _ in range(count):
            yield join([empty, pa.ipc.open_stream(file).read_all()])


def _in_input_order(tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
    """Tables pass straight through until two of them interleave."""
    held = next(tables)
    for table in tables:
        if pc.min(table["row"]).as_py() < pc.max(held["row"]).as_py():
            yield from _sorted_on_disk(_uniform(chain([held, table], tables)))
            return
        yield held.sort_by("row")
        held = table
    yield held.sort_by("row")


def _sorted_on_disk(tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
    first = next(tables)
    # DuckDB ignores case in names, and has no type for a column of nulls.
    places = [place for place, field in enumerate(first.schema) if field.type != pa.null()]
    schema = first.select(places).schema
    numbered = (table.select(places).rename_columns(list(map(str, places))) for table in chain([first], tables))
    with scratch_folder() as folder:
        settings = {"temp_directory": str(folder), "memory_limit": SORT_MEMORY, "threads": 1}
        try:
            with duckdb.connect(config=settings) as database:  # type: ignore[arg-type]
                database.from_arrow(next(numbered)).create("turns")
                for table in numbered:
                    database.from_arrow(table).insert_into("turns")
                ordered = database.table("turns").order(f'"{first.column_names.index("row")}"')
                for batch in ordered.to_arrow_reader(BATCH_ROWS):
                    yield join([first[:0], pa.table(batch).rename_columns(schema.names).cast(schema)])
        except duckdb.IOException as error:
            raise InputError.at(gettempdir(), error) from error

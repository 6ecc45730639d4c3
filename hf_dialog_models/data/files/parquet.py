"""Parquet."""

from collections.abc import Iterator

import pyarrow
from pyarrow.parquet import ParquetFile

from ...core.errors import InputError
from .cells import as_json
from .dialogue_records import Record
from .records import read_records
from .source import Source
from .turn import Turn


def read_parquet(source: Source) -> Iterator[Turn]:
    return read_records(parquet_records(source), source)


def parquet_records(source: Source) -> Iterator[Record]:
    try:
        with ParquetFile(source.path, buffer_size=65_536, pre_buffer=False) as file:
            rows = (row for batch in file.iter_batches(256, use_threads=False) for row in batch.to_pylist())
            for number, row in enumerate(rows, 1):
                yield f"{source.name}, row {number}", as_json(row)
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{source.name}: not readable as Parquet: {' '.join(str(error).split())}") from None

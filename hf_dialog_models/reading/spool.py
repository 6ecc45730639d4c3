"""Tables that wait on disk."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from tempfile import SpooledTemporaryFile

import pyarrow as pa

IN_MEMORY_BYTES = 4 << 20


class Spool:
    """Numbered piles of tables in one temporary file. The file has no name, so even a killed process leaves nothing."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
        self._piles: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)

    def add(self, table: pa.Table, pile: int = 0) -> None:
        sink = pa.BufferOutputStream()  # Given the file, Arrow would go on writing to it after a full disk's error.
        with pa.ipc.new_stream(sink, table.schema) as writer:
            writer.write(table)
        self._piles[pile].append((self._file.seek(0, 2), self._file.write(sink.getvalue())))

    def tables(self, pile: int = 0) -> Iterator[pa.Table]:
        for start, size in self._piles[pile]:
            self._file.seek(start)
            yield pa.ipc.open_stream(self._file.read(size)).read_all()

    def close(self) -> None:
        with suppress(OSError):  # What a full disk kept it from writing is no longer needed.
            self._file.close()

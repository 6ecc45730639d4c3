"""Tables that wait on disk."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from tempfile import SpooledTemporaryFile

import numpy as np
import pyarrow as pa

IN_MEMORY_BYTES = 4 << 20
PILE_BYTES = 8 << 20  # As much as is sorted in memory at once.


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

    def deal(self, table: pa.Table, piles: np.ndarray) -> None:
        """Put each row on its pile. The rows must be sorted by pile."""
        numbers, starts = np.unique(piles, return_index=True)
        for pile, (start, end) in zip(numbers, pairwise([*starts, len(table)]), strict=True):
            self.add(table[start:end], pile)

    def piles(self) -> Iterator[Iterator[pa.Table]]:
        return map(self.tables, sorted(self._piles))

    def tables(self, pile: int = 0) -> Iterator[pa.Table]:
        for start, size in self._piles[pile]:
            self._file.seek(start)
            yield pa.ipc.open_stream(self._file.read(size)).read_all()

    def close(self) -> None:
        with suppress(OSError):  # What a full disk kept it from writing is no longer needed.
            self._file.close()

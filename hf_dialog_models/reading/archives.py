"""Packed bytes, and how far they may grow."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import IO, Any
from zipfile import BadZipFile

from ..core.errors import InputError

MAX_GROWTH, ALWAYS_ALLOWED_BYTES, MAX_UNPACKED_BYTES = 100, 20_000_000, 4_000_000_000
ZIP = b"PK\x03\x04"
UNPACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {b"\x1f\x8b": gzip.open, b"BZh9": bz2.open, b"\xfd7zXZ": lzma.open}
# zipfile raises the last two for a password and for a method that it lacks.
DAMAGE = (BadZipFile, gzip.BadGzipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError, RuntimeError)


@dataclass
class Allowance:
    """What one file on disk may unpack to, with all the archives inside it."""

    name: str
    packed: int
    spent: int = 0

    def spend(self, size: int) -> None:
        self.spent += size
        limit = min(max(MAX_GROWTH * self.packed, ALWAYS_ALLOWED_BYTES), MAX_UNPACKED_BYTES)
        if self.spent > limit:
            raise InputError(
                f"{self.name}: unpacks to more than the limit of {limit // 10**6:,} MB for a file of its size; "
                "if you trust it, unpack it or save it as CSV"
            )


@contextmanager
def refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        raise InputError.at(
            f"{name}: not a readable archive or workbook; it is damaged or has a password", error
        ) from None


@contextmanager
def copy_of(stream: IO[bytes], spend: Callable[[int], None] = lambda size: None) -> Iterator[IO[bytes]]:
    """Formats look at a file more than once, which a stream does not allow. The copy has no name to outlive us by."""
    with TemporaryFile() as copy:
        while part := stream.read(1 << 20):
            spend(len(part))
            copy.write(part)
        copy.seek(0)
        yield copy

"""How long each format takes to read, check and group, and in how much memory: `python -m benchmarks.reading`."""

import argparse
import csv
import json
import logging
import random
import resource
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import datetime, timedelta
from itertools import chain, groupby
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from hf_dialog_models.reading import open_turns

HEADER = ("conversation_id", "sent_at", "speaker", "text", "emotion")
WORDS = ["my", "parcel", "never", "came", "and", "it", "has", "been", "two", "weeks,", "sorry", "about", "that", "café"]

Rows = Iterator[tuple[str, ...]]


def rows(turns: int) -> Rows:
    """Twelve-word turns in conversations of ten, each spread over the whole file: the worst case for grouping."""
    choices, start = random.Random(0).choices, datetime(2026, 3, 2)
    for row in range(turns):
        turn, conversation = divmod(row, max(turns // 10, 1))
        text = " ".join(choices(WORDS, k=12))
        yield f"t{conversation}", str(start + timedelta(seconds=row)), ("Ana", "Bo")[turn % 2], text, "neutral"


def write_csv(path: Path, rows: Rows) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(chain([HEADER], rows))


def write_parquet(path: Path, rows: Rows) -> None:
    import pyarrow as pa
    from pyarrow.parquet import write_table

    write_table(pa.table(list(zip(*rows, strict=True)), names=HEADER), path)


def write_workbook(path: Path, rows: Rows) -> None:
    from openpyxl import Workbook

    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in chain([HEADER], rows):
        sheet.append(row)
    book.save(path)


def lines(make: Callable[[Rows], Iterator[str]]) -> Callable[[Path, Rows], object]:
    return lambda path, rows: path.write_text("\n".join(make(rows)), encoding="utf-8")


def chats(rows: Rows) -> Iterator[str]:
    for name, turns in groupby(sorted(rows), key=lambda row: row[0]):
        yield json.dumps({"id": name, "messages": [{"role": row[2], "content": row[3]} for row in turns]})


WRITERS = {
    "turns.csv": write_csv,
    "turns.jsonl": lines(lambda rows: (json.dumps(dict(zip(HEADER, row, strict=True))) for row in rows)),
    "messages.jsonl": lines(chats),
    "turns.parquet": write_parquet,
    "turns.xlsx": write_workbook,
    "transcript.txt": lines(lambda rows: (f"{row[2]}: {row[3]}" for row in rows)),
    "whatsapp.txt": lines(lambda rows: (f"{row[1]} - {row[2]}: {row[3]}" for row in rows)),
    "captions.vtt": lines(lambda rows: (f"00:01.000 --> 00:02.000\n<v {row[2]}>{row[3]}.\n" for row in rows)),
}


def write(path: Path, turns: int) -> None:
    WRITERS[path.name](path, rows(turns))


def read(path: Path) -> int:
    with open_turns(path) as turns:
        return sum(map(len, turns))


def measure(small: Path, path: Path) -> tuple[int, float, float]:
    """Turns, processor seconds, and the megabytes that they add to the peak after a small file of the same format."""
    logging.disable()
    read(small)
    start, before = time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    turns = read(path)
    return turns, time.process_time() - start, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", default=list(WRITERS), help=f"of {', '.join(WRITERS)}")
    parser.add_argument("--turns", type=int, nargs="+", default=[100_000])
    arguments = parser.parse_args()
    with (
        TemporaryDirectory() as small,
        TemporaryDirectory() as large,
        ProcessPoolExecutor(1, get_context("fork")) as writer,
    ):
        for name in arguments.files:
            for turns in arguments.turns:
                writer.submit(write, Path(small, name), 100).result()
                writer.submit(write, Path(large, name), turns).result()
                with ProcessPoolExecutor(1, get_context("fork")) as reader:  # A process's peak never falls.
                    count, seconds, megabytes = reader.submit(measure, Path(small, name), Path(large, name)).result()
                print(f"{name:16} {count:>10,} turns {seconds:6.2f} s {megabytes:5.0f} MB", flush=True)


if __name__ == "__main__":
    main()

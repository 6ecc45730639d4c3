"""JSON and Parquet records, each a turn or a whole dialogue, to turns."""

from collections.abc import Iterable, Iterator
from itertools import chain

from .chat import spoken_messages
from .dialogue_records import Record, is_dialogue, read_dialogue_records, turn_rows
from .options import ReadOptions
from .rows import read_rows
from .source import Source
from .turn import Turn

WRAPPERS = ("data", "conversations", "dialogues", "dialogs", "chats", "records", "items")


def read_records(records: Iterable[Record], source: Source) -> Iterator[Turn]:
    records = unwrap(records, source.options)
    if (first := next(records, None)) is None:
        return
    records = chain([first], records)
    if is_dialogue(first[1], source.options):
        yield from read_dialogue_records(records, source)
    else:
        yield from read_rows(spoken_messages(turn_rows(records, source.options), source), source, first[0])


def unwrap(records: Iterable[Record], options: ReadOptions) -> Iterator[Record]:
    """Look inside records such as `{"conversations": [dialogue, ...]}`."""
    for place, record in records:
        lists = [record[key] for key in WRAPPERS if key in record] if isinstance(record, dict) else []
        if len(lists) == 1 and isinstance(lists[0], list) and lists[0] and is_dialogue(lists[0][0], options):
            yield from ((f"{place}, dialogue {number}", item) for number, item in enumerate(lists[0], 1))
        else:
            yield place, record

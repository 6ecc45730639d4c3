"""Any input to turn tables."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from tempfile import gettempdir
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from ..core.drafts import needing_room
from ..core.errors import InputError, printable
from ..core.records import to_records
from ..core.turns import INPUT_PREFIX, join
from .arranging import arrange
from .collecting import Collector
from .drafts import Drafter
from .files import open_files
from .formats import read_file
from .notices import report
from .options import ReadOptions
from .source import Source, notify
from .spool import Spool
from .tables.frames import read_frame

if TYPE_CHECKING:
    from datasets import Dataset


@dataclass(frozen=True)
class Turns:
    """A checked input. Each pass gives its turn tables: whole conversations, by first appearance, in one schema."""

    name: str
    paths: list[Path]
    turn_count: int
    conversation_count: int
    input_columns: list[str]  # As the user calls them.
    keeps_rows: bool  # The input is a frame with a row a turn, and `row` is the position in it.
    names_conversations: bool  # A column or the records tell them apart.
    _spool: Spool

    def __iter__(self) -> Iterator[pa.Table]:
        return self._spool.tables()


@contextmanager
def open_turns(source: Any, options: ReadOptions | None = None, places: bool = False) -> Iterator[Turns]:
    """Read and check all of a file, a folder, "-" (standard input), a DataFrame, an Arrow table or a `Dataset`."""
    options = options or ReadOptions()
    with closing(Spool()) as spool:
        try:
            with needing_room(gettempdir()), closing(Collector(options)) as collector:
                turns = collect(source, options, collector, spool, places)
        except OSError as error:
            raise InputError(printable(f"{error.filename or name_of(source)}: {error.strerror or error}")) from None
        except InputError as error:
            raise InputError(printable(str(error))) from None
        yield turns


def read_table(source: Any, places: bool = False, **options: Any) -> pa.Table:
    """The whole input as one turn table. `places` adds the column `PLACE`. `options` are those of `ReadOptions`."""
    with open_turns(source, ReadOptions(**options), places) as turns:
        return join(turns)


def read_dialogues(source: Any, **options: Any) -> "Dataset":
    """A row a dialogue: `id`, `utterances`, `speakers`, and each task's labels under its plural."""
    from datasets import Dataset

    chosen = ReadOptions(**options)
    with open_turns(source, chosen) as turns:
        return Dataset(join(to_records(table, chosen.tasks) for table in turns))


def name_of(source: Any) -> str:
    return Path(source).absolute().name if isinstance(source, str | PathLike) else type(source).__name__


def collect(given: Any, options: ReadOptions, collector: Collector, spool: Spool, places: bool) -> Turns:
    paths: list[Path] = []
    if isinstance(given, str | PathLike):
        for source in open_files(given, options, paths):
            collector.add(source, read_file(source))
    else:
        source = Source(name_of(given), options, unit="row")
        collector.add(source, read_frame(given, source))
    if not collector.turn_count:
        raise InputError(f"{given}: holds no turns")
    ids = list(collector.numbers)
    for drafts in collector.grouped():
        spool.add(arrange(drafts, ids, collector, places))
    check_agents(collector.drafter, name_of(given))
    report(collector.sources)
    columns = [name.removeprefix(INPUT_PREFIX) for name in collector.types if name.startswith(INPUT_PREFIX)]
    counts, is_keyed = (collector.turn_count, len(ids)), len(ids) > 1 or "conversation" in source.chosen
    return Turns(name_of(given), paths, *counts, columns, source.places_are_rows, is_keyed, spool)


def check_agents(drafter: Drafter, name: str) -> None:
    if absent := [agent for key, agent in drafter.agents.items() if key not in drafter.spellings]:
        cause = f"no speaker is called {' or '.join(map(repr, absent))}"
        if len(absent) == len(drafter.agents):
            some = ", ".join(map(repr, list(drafter.spellings.values())[:10])) or "none by name"
            raise InputError(f"{name}: --agents: {cause}; it has {some}")
        notify(name, f"--agents: {cause}")

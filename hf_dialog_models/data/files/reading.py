"""A file, a folder or standard input to conversations."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from datasets import Dataset

from ...core.errors import InputError
from ..dialogue import to_dataset
from .formats import SUFFIXES, read_turns
from .options import ReadOptions
from .source import Source, logger
from .spool import Spool


def read_dialogues(path: str | Path, **options: str | None) -> Dataset:
    """One row a dialogue: `id`, `utterances`, `speakers`, `acts`, `emotions`. `options` are those of `ReadOptions`."""
    with open_conversations(path, ReadOptions(**options)) as conversations:
        return to_dataset(conversation.dialogue for conversation in conversations)


@contextmanager
def open_conversations(source: str | Path, options: ReadOptions | None = None) -> Iterator[Spool]:
    """Read and check all of a file, a folder or "-" (standard input), then give its conversations one at a time."""
    path, options = Path(source).expanduser(), options or ReadOptions()
    with closing(Spool()) as spool:
        try:
            if str(source) == "-" or path.is_fifo():
                add_stream(spool, None if str(source) == "-" else path, options)
            elif path.is_dir():
                add_folder(spool, path, options)
            else:
                spool.paths.append(path)
                add_file(spool, Source(path, str(source), options), path.stem)
        except OSError as error:
            raise InputError(f"{error.filename or source}: {error.strerror or error}") from None
        spool.check()
        yield spool


def add_file(spool: Spool, source: Source, file_id: str, id_prefix: str = "") -> None:
    turns_before = spool.turn_count
    for turn in read_turns(source):
        spool.add(turn, file_id if turn.conversation is None else id_prefix + turn.conversation)
    if spool.turn_count == turns_before:
        raise InputError(f"{source.name}: holds no turns")
    source.report(spool.layouts)


def add_folder(spool: Spool, folder: Path, options: ReadOptions) -> None:
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        if not path.is_file() or is_hidden(name):
            continue
        if path.suffix.lower() in SUFFIXES:
            spool.paths.append(path)
            add_file(spool, Source(path, str(path), options), name.as_posix(), f"{name.as_posix()}/")
        else:
            logger.warning("%s: skipped for its extension", path)
    if not spool.paths:
        raise InputError(f"{folder}: holds no file that ends in {', '.join(SUFFIXES)}")


def is_hidden(name: Path) -> bool:
    return any(part.startswith((".", "~$", "__MACOSX")) for part in name.parts)


def folder_would_read(source: str | Path, path: Path) -> bool:
    """Whether `source` is a folder that would count a file at `path` as input."""
    folder, path = Path(source).expanduser().resolve(), path.parent.resolve() / path.name
    return folder in path.parents and path.suffix.lower() in SUFFIXES and not is_hidden(path.relative_to(folder))


def add_stream(spool: Spool, pipe: Path | None, options: ReadOptions) -> None:
    """Readers look at a file more than once, which a pipe does not allow."""
    with ExitStack() as stack:
        stream = stack.enter_context(pipe.open("rb")) if pipe else sys.stdin.buffer
        copy = Path(stack.enter_context(TemporaryDirectory()), pipe.name if pipe else "stdin")
        with copy.open("wb") as file:
            shutil.copyfileobj(stream, file)
        add_file(spool, Source(copy, str(pipe or "standard input"), options), copy.stem)

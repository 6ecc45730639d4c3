"""A path to the files that it stands for: itself, a folder's, an archive's, or standard input."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, Any
from zipfile import ZipFile, ZipInfo

from ..core.errors import InputError, printable
from .archives import UNPACKERS, ZIP, Allowance, copy_of, refusing_damage
from .exports import bundled
from .formats import SUFFIXES, office_format
from .options import ReadOptions
from .source import Source, notify

PACKED = (".gz", ".bz2", ".xz")
NAMES_SHOWN = 3

Opener = Callable[[], AbstractContextManager[Source]]


def open_files(given: str | PathLike, options: ReadOptions, paths: list[Path]) -> Iterator[Source]:
    """Each source is open until the next is asked for. `paths` gains the files on disk that were read."""
    path = Path(given).expanduser()

    @contextmanager
    def open_path(path: Path, name: str) -> Iterator[Source]:
        with ExitStack() as stack:
            file = sys.stdin.buffer if str(given) == "-" else stack.enter_context(path.open("rb"))
            if str(given) != "-" and path.is_file():
                paths.append(path)
            else:
                file = stack.enter_context(copy_of(file))
            yield Source(name, options, file, PurePosixPath(path.name), Allowance(name, file.seek(0, 2)))

    if str(given) != "-" and path.is_dir():
        found = (file for file in path.rglob("*") if file.is_file())
        folder = {PurePosixPath(file.relative_to(path)): partial(open_path, file, str(file)) for file in found}
        yield from open_folder(folder, str(given))
    else:
        with open_path(Path("stdin"), "standard input") if str(given) == "-" else open_path(path, str(given)) as source:
            yield from unpacked(replace(source, id=printable(bare(source.path).stem)))


def open_folder(files: Mapping[PurePosixPath, Opener], name: str, archive: Source | None = None) -> Iterator[Source]:
    visible = sorted(path for path in files if not is_hidden(path))
    chats, covered = bundled(visible)
    others = [path for path in visible if path not in covered]
    wanted = sorted(
        [*chats, *(path for path in others if is_readable(path) and not (archive and path.suffix.lower() == ".zip"))]
    )
    for reason, skipped in (
        ("for their extension", {*others} - {*wanted}),
        ("as the rest of an export", covered - chats),
    ):
        if shown := ", ".join(map(str, sorted(skipped)[:NAMES_SHOWN])):
            more = f" and {len(skipped) - NAMES_SHOWN:,} more" * (len(skipped) > NAMES_SHOWN)
            notify(name, f"skipped {reason}: {shown}{more}")
    if not wanted:
        raise InputError(f"{name}: holds no file that ends in {', '.join(SUFFIXES)}")
    prefix = archive.id_prefix if archive else ""
    lookups: dict[str, Any] = {}
    for path in wanted:
        own = prefix + printable(str(path))
        with files[path]() as source:
            source.path, source.neighbours, source.lookups, source.may_be_empty = path, files, lookups, path in chats
            source.id, source.id_prefix = (archive.id, prefix) if archive and len(wanted) == 1 else (own, f"{own}/")
            yield from unpacked(source)


def unpacked(source: Source) -> Iterator[Source]:
    with ExitStack() as stack:
        with refusing_damage(source.name):
            for signature, unpack in UNPACKERS.items():
                if source.bytes().read(len(signature)) == signature:
                    source.file = stack.enter_context(copy_of(unpack(source.bytes()), source.allowance.spend))
                    source.path = bare(source.path)
            archive = stack.enter_context(ZipFile(source.bytes())) if source.bytes().read(4) == ZIP else None
        if archive and not office_format(archive):
            if source.is_member:
                raise InputError(f"{source.name}: an archive within an archive; unpack it")
            members = (member for member in archive.infolist() if not member.is_dir())
            folder = {PurePosixPath(one.filename): partial(open_member, archive, one, source) for one in members}
            yield from open_folder(folder, source.name, source)
        else:
            source.allowance.spend(sum(member.file_size for member in archive.infolist()) if archive else 0)
            yield source


@contextmanager
def open_member(archive: ZipFile, member: ZipInfo, outer: Source) -> Iterator[Source]:
    outer.allowance.spend(member.file_size)
    name = f"{outer.name}/{member.filename}"
    with ExitStack() as stack:
        with refusing_damage(name), archive.open(member) as stream:
            file: IO[bytes] = stack.enter_context(copy_of(stream))
        yield Source(name, outer.options, file, allowance=outer.allowance, is_member=True)


def bare(path: PurePosixPath) -> PurePosixPath:
    return path.with_suffix("") if path.suffix.lower() in PACKED else path


def is_readable(path: PurePath) -> bool:
    return bare(PurePosixPath(path.name)).suffix.lower() in SUFFIXES


def is_hidden(path: PurePath) -> bool:
    return any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)


def folder_would_read(source: str | Path, path: Path) -> bool:
    """Whether `source` is a folder that would count a file at `path` as input."""
    folder, path = Path(source).expanduser().resolve(), path.parent.resolve() / path.name
    return folder in path.parents and is_readable(path) and not is_hidden(path.relative_to(folder))

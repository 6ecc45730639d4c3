"""Make a file or a folder appear whole or not at all, and leave no temporary one behind."""

import errno
import os
import shutil
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import gettempdir, mkdtemp

from .errors import InputError

NO_ROOM = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}
STOP_SIGNALS = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]

_owners: dict[Path, int] = {}  # Each live scratch folder's process, since a forked worker inherits the handler.


@contextmanager
def draft_of(destination: Path) -> Iterator[Path]:
    """A path to write to, which moves to `destination` if the block ends without an error.

    As if written in place, a file keeps its permissions, and a link to it stays a link.
    """
    with needing_room(destination):
        if destination.is_fifo() or destination.is_char_device():  # These are written to, never replaced.
            yield destination
            return
        target = Path(os.path.realpath(destination))
        with scratch_folder(target.parent) as folder:  # A rename is atomic only within one file system.
            draft = folder / target.name
            yield draft
            if target.exists():
                _copy_permissions(target, draft)
            draft.replace(target)


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """A private folder that goes when the block ends, or when the process is told to stop."""
    try:
        folder = Path(mkdtemp(prefix=".hf-dialog-", dir=parent)).absolute()
    except OSError as error:
        raise InputError(f"cannot write in {parent or gettempdir()}: {error.strerror}") from error
    _owners[folder] = os.getpid()
    _swap_handlers(signal.SIG_DFL, _clean_and_stop)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        del _owners[folder]
        if not _owners:
            _swap_handlers(_clean_and_stop, signal.SIG_DFL)


@contextmanager
def needing_room(place: object) -> Iterator[None]:
    """Say where a write found the disk full."""
    try:
        yield
    except OSError as error:
        if error.errno not in NO_ROOM:
            raise
        raise InputError(f"{place}: cannot write: {os.strerror(error.errno or 0)}") from error


def _copy_permissions(source: Path, draft: Path) -> None:
    old = source.stat()
    for owner in (-1, old.st_uid):  # Members may set the group; only root may set the owner too.
        with suppress(PermissionError, AttributeError):  # Windows has no chown.
            os.chown(draft, owner, old.st_gid)
    shutil.copymode(source, draft)


def _swap_handlers(old: "signal._HANDLER", new: "signal._HANDLER") -> None:
    """A handler that the program has set for itself stays."""
    for number in STOP_SIGNALS:
        if signal.getsignal(number) is old:
            with suppress(ValueError):  # Only the main thread may.
                signal.signal(number, new)


def _clean_and_stop(number: int, _frame: object) -> None:
    for folder, owner in list(_owners.items()):
        if owner == os.getpid():
            shutil.rmtree(folder, ignore_errors=True)
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    raise SystemExit(128 + number)  # A container's first process outlives its own signal.

"""Make a file or a folder appear whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from .errors import InputError


@contextmanager
def draft_of(destination: Path) -> Iterator[Path]:
    """A path to write to, which moves to `destination` if the block ends without an error."""
    try:  # Beside the destination, because a rename is atomic only within one file system.
        drafts = TemporaryDirectory(prefix=".hf-dialog-", dir=destination.parent)
    except OSError as error:
        raise InputError(f"{destination}: cannot write in {destination.parent}: {error.strerror}") from error
    with drafts as folder:
        draft = Path(folder, destination.name)
        yield draft
        draft.replace(destination)

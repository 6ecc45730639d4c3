"""Where a corpus's files are: in the user's folder, in an archive of theirs, or downloaded into the cache."""

import hashlib
import lzma
import tarfile
from pathlib import Path

from filelock import FileLock
from huggingface_hub import cached_assets_path

from ..core.drafts import draft_of
from ..core.errors import InputError
from .corpus import Corpus


def cache_folder(name: str) -> Path:
    return cached_assets_path("hf-dialog-models", "corpora", name)


def find(corpus: Corpus, root: Path) -> Path:
    """The corpus's folder, or else its archive unpacked, from `root` or one folder down."""
    for name in filter(None, (corpus.name, corpus.other_name)):
        for pattern in (f"{name}/", f"{name}.tar.xz", f"*/{name}/", f"*/{name}.tar.xz"):
            if found := min(root.glob(pattern), default=None):
                return found if found.is_dir() else unpack(found)
    raise InputError(f"{root}: found no {corpus.name}/ or {corpus.name}.tar.xz there or one folder down")


def unpack(archive: Path) -> Path:
    """Unpack once. The folder is named after the archive's content, so a changed archive is unpacked anew."""
    with archive.open("rb") as file:
        folder = cache_folder("unpacked") / hashlib.file_digest(file, "sha256").hexdigest()[:16]
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            try:
                with draft_of(folder) as draft, tarfile.open(archive, "r:xz") as packed:
                    packed.extractall(draft, filter="data")
            except (tarfile.TarError, lzma.LZMAError, EOFError) as error:
                raise InputError.at(f"{archive}: cannot be unpacked", error) from error
    return folder

"""Fetch a corpus into the Hugging Face cache, once."""

import hashlib
import io
import zipfile
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from ..core.drafts import draft_of
from ..core.errors import InputError
from .corpus import Corpus
from .storage import cache_folder


def download(corpus: Corpus) -> Path:
    """The folder with the corpus's files. A file appears there only whole and checked."""
    folder = cache_folder(corpus.name)
    for name, expected in corpus.files.items():
        if (folder / name).exists():
            continue
        url = corpus.address(name)
        try:
            with urlopen(url, timeout=60) as response:
                content = response.read()
        except (OSError, HTTPException) as error:
            raise InputError(f"{url}: {error}; or set HF_DIALOG_DATA to a folder with {corpus.name}/{name}") from error
        if expected is not None and expected not in (
            found := hashlib.sha256(content).hexdigest(),
            content_hash(content),
        ):
            raise InputError(f"{url}: the SHA-256 is {found}, not {expected}")
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with draft_of(folder / name) as draft:
            draft.write_bytes(content)
    return folder


def content_hash(content: bytes) -> str:
    """Of a zip, the hash of its text files in name order: mirrors pack the same files differently."""
    if zipfile.is_zipfile(io.BytesIO(content)):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            names = [name for name in archive.namelist() if name.endswith(".txt") and "/._" not in name]
            content = b"".join(archive.read(name) for name in sorted(names))
    return hashlib.sha256(content).hexdigest()

"""Fetch a corpus into the Hugging Face cache, once."""

import hashlib
import io
import tempfile
import zipfile
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from huggingface_hub import cached_assets_path

from ..core.errors import InputError
from .corpus import Corpus


def download(corpus: Corpus) -> Path:
    """The folder with the corpus's files. A file appears there only whole and checked."""
    folder = cached_assets_path("hf-dialog-models", "corpora", corpus.name)
    for name, expected in corpus.files.items():
        if (folder / name).exists():
            continue
        url = f"{corpus.url}/{name}"
        try:
            with urlopen(url, timeout=60) as response:
                content = response.read()
        except (OSError, HTTPException) as error:
            raise InputError(f"{url}: {error}; or set HF_DIALOG_DATA to a folder with {corpus.name}/{name}") from error
        if expected is not None and (found := content_hash(content)) != expected:
            raise InputError(f"{url}: the SHA-256 is {found}, not {expected}")
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as partial:
            partial.write(content)
        Path(partial.name).replace(folder / name)
    return folder


def content_hash(content: bytes) -> str:
    """Of a zip, the hash of its text files in name order: mirrors pack the same files differently."""
    if zipfile.is_zipfile(io.BytesIO(content)):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            names = [name for name in archive.namelist() if name.endswith(".txt") and "/._" not in name]
            content = b"".join(archive.read(name) for name in sorted(names))
    return hashlib.sha256(content).hexdigest()

"""Fetch a corpus into the Hugging Face cache, once."""

import hashlib
import io
import zipfile
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from ..core.drafts import draft_of
from ..core.errors import InputError
from .corpus import Corpus
from .storage import cache_folder

CONNECTIONS = 4  # AMI has over a thousand small files


def download(corpus: Corpus) -> Path:
    """The folder with the corpus's files. A file appears there only whole and checked."""
    folder = cache_folder(corpus.name)
    missing = [file for file in corpus.files if not (folder / file).exists()]
    with ThreadPoolExecutor(CONNECTIONS) as pool:  # The first error cancels the files that still wait.
        list(pool.map(lambda file: _fetch(corpus, file, folder / file), missing))
    return folder


def hashes(content: bytes) -> list[str]:
    """A file's SHA-256. A zip also goes by that of its texts in name order, because mirrors pack them differently."""
    forms = [content]
    if zipfile.is_zipfile(io.BytesIO(content)):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if names := [name for name in archive.namelist() if name.endswith(".txt") and "/._" not in name]:
                forms.append(b"".join(map(archive.read, sorted(names))))
    return [hashlib.sha256(form).hexdigest() for form in forms]


def _fetch(corpus: Corpus, file: str, destination: Path) -> None:
    url, expected = corpus.address(file), corpus.files[file]
    try:
        with urlopen(url, timeout=60) as response:
            content = response.read()
    except (OSError, HTTPException) as error:
        raise InputError(f"{url}: {error}; or set HF_DIALOG_DATA to a folder with {corpus.name}/{file}") from error
    if expected is not None and expected not in (found := hashes(content)):
        raise InputError(f"{url}: the SHA-256 is {found[0]}, not {expected}")
    destination.parent.mkdir(parents=True, exist_ok=True)
    with draft_of(destination) as draft:
        draft.write_bytes(content)

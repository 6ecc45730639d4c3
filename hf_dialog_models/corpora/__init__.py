"""The public corpora."""

import os
from pathlib import Path
from zipfile import BadZipFile

from datasets import DatasetDict

from ..core.errors import InputError
from ..data.dialogue import Dialogue, to_dataset
from .corpus import Corpus
from .dailydialog import DAILYDIALOG
from .download import download
from .mastodon import MASTODON
from .meld import MELD
from .topical_chat import TOPICAL_CHAT

CORPORA: dict[str, Corpus] = {corpus.name: corpus for corpus in (DAILYDIALOG, MASTODON, MELD, TOPICAL_CHAT)}


def load_corpus(name: str, data_dir: str | Path | None = None) -> DatasetDict:
    """A corpus's splits, one row a dialogue.

    It is read from the folder `name` in `data_dir` or `HF_DIALOG_DATA`, which may lack some splits. Without either,
    it is downloaded once.
    """
    if name not in CORPORA:
        raise InputError(f"unknown corpus {name!r}; choose from {', '.join(CORPORA)}")
    corpus, root = CORPORA[name], data_dir or os.environ.get("HF_DIALOG_DATA")
    folder = Path(root, name) if root else download(corpus)
    paths = [folder / file for file in corpus.files if (folder / file).is_file()]
    if not paths:
        raise InputError(f"{folder}: found none of {', '.join(corpus.files)}")
    return DatasetDict({split: to_dataset(rows) for path in paths for split, rows in _read(corpus, path).items()})


def _read(corpus: Corpus, path: Path) -> dict[str, list[Dialogue]]:
    try:
        return corpus.read(path)
    except InputError:
        raise
    except (BadZipFile, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path}: is damaged, or is not a file of {corpus.name} ({error!r})") from error

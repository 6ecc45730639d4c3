"""The public corpora."""

import csv
import os
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import BadZipFile

import pyarrow as pa

from ..core.errors import InputError
from ..core.records import Record, from_records, to_records
from .ami import AMI
from .casino import CASINO
from .clinc150 import CLINC150
from .conture import CONTURE
from .convabuse import CONVABUSE
from .corpus import Corpus
from .cped import CPED
from .dailydialog import DAILYDIALOG
from .dbdc3 import DBDC3
from .download import download
from .goemotions import GOEMOTIONS
from .maia import MAIA
from .mastodon import MASTODON
from .meld import MELD
from .mrda import MRDA
from .multidogo import MULTIDOGO
from .multiwoz import MULTIWOZ
from .nlupp import NLUPP
from .persuasion4good import PERSUASION4GOOD
from .storage import find
from .swda import SWDA
from .swedish_speech_acts import SWEDISH_SPEECH_ACTS
from .tatoeba_manythings import TATOEBA_MANYTHINGS
from .topical_chat import TOPICAL_CHAT

if TYPE_CHECKING:  # Slow to import, and labelling does without it.
    from datasets import Dataset, DatasetDict

TASKS = ("act", "emotion")
CORPORA: dict[str, Corpus] = {
    corpus.name: corpus
    for corpus in (
        AMI,
        CASINO,
        CLINC150,
        CONTURE,
        CONVABUSE,
        CPED,
        DAILYDIALOG,
        DBDC3,
        GOEMOTIONS,
        MAIA,
        MASTODON,
        MELD,
        MRDA,
        MULTIDOGO,
        MULTIWOZ,
        NLUPP,
        PERSUASION4GOOD,
        SWDA,
        SWEDISH_SPEECH_ACTS,
        TATOEBA_MANYTHINGS,
        TOPICAL_CHAT,
    )
}
# What parsers raise on a file that is not what they expect. XML's error is a SyntaxError, and bzip2's an OSError.
DAMAGE = (AttributeError, BadZipFile, csv.Error, LookupError, OSError, SyntaxError, TypeError, ValueError)


def load_corpus(name: str, data_dir: str | Path | None = None) -> "DatasetDict":
    """A corpus's splits, one row a dialogue.

    It is read from the folder `name` or the archive `name.tar.xz`, in `data_dir` or `HF_DIALOG_DATA` or one folder
    down. Without either, it is downloaded once.
    """
    from datasets import DatasetDict

    if name not in CORPORA:
        raise InputError(f"unknown corpus {name!r}; choose from {', '.join(CORPORA)}")
    corpus, root = CORPORA[name], data_dir or os.environ.get("HF_DIALOG_DATA")
    splits: dict[str, list[Record]] = {}
    for path in _paths(corpus, find(corpus, Path(root)) if root else download(corpus)):
        try:
            for split, record in corpus.read(path):
                splits.setdefault(split, []).append(record)
        except InputError:
            raise
        except DAMAGE as error:
            raise InputError(f"{path}: is damaged, or is not a file of {name} ({error!r})") from error
    order = sorted(splits, key=lambda split: (not split.startswith("train"), split.startswith("test"), split))
    return DatasetDict({split: _dataset(splits[split]) for split in order})


def _paths(corpus: Corpus, folder: Path) -> list[Path]:
    """The files to read. A copy that lacks part of a split is refused."""
    missing = [file for file in corpus.files if not (folder / file).is_file()]
    if missing and not corpus.files_are_splits:
        raise InputError(f"{folder}: lacks {len(missing)} of {corpus.name}'s files, such as {missing[0]}")
    if len(missing) == len(corpus.files):
        raise InputError(f"{folder}: found none of {', '.join(corpus.files)}")
    return [folder / file for file in ([corpus.index] if corpus.index else corpus.files) if file not in missing]


def _dataset(records: list[Record]) -> "Dataset":
    """The records checked and filled in, with any further columns that the corpus has."""
    from datasets import Dataset

    table = to_records(from_records(records, TASKS), TASKS)
    for key in records[0]:
        if key not in table.column_names:
            table = table.append_column(key, pa.array([record[key] for record in records]))
    return Dataset(table)

"""What has been computed, kept in the Hugging Face cache."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from huggingface_hub import cached_assets_path

from .files import digest

VERSION = 1  # Raise it when a change to the code changes what a source answers.


def cache_path(identity: Any, suffix: str) -> Path:
    """The file for results that `identity`, a JSON value, fully determines."""
    return cached_assets_path("hf-dialog-models", "knowledge") / f"{digest([VERSION, identity])}{suffix}"


class ReactionCache:
    """One source's answers, by the hash of the utterance. Threads and processes may share it."""

    def __init__(self, identity: Any) -> None:
        self.identity = identity

    def read(self, texts: Iterable[str]) -> dict[str, list[str]]:
        """The answers to those of `texts` that have one."""
        with self._transaction() as database:
            return {
                text: json.loads(answer)
                for text in texts
                for (answer,) in database.execute("SELECT answer FROM reactions WHERE hash = ?", [digest(text)])
            }

    def add(self, answers: Mapping[str, list[str]]) -> None:
        """Store all of `answers` or none. An answer that is already there stays."""
        rows = [(digest(text), json.dumps(answer)) for text, answer in answers.items()]
        with self._transaction() as database:
            database.executemany("INSERT OR IGNORE INTO reactions VALUES (?, ?)", rows)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(cache_path(self.identity, ".sqlite"), timeout=600)) as database, database:
            database.execute("CREATE TABLE IF NOT EXISTS reactions (hash TEXT PRIMARY KEY, answer TEXT) WITHOUT ROWID")
            yield database

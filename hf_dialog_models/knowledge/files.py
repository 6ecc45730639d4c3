"""Find a source's files and fingerprint their content, wherever they lie."""

import hashlib
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download
from huggingface_hub.errors import HFValidationError

from ..core.errors import InputError

# The files that decide what a model writes. Its card and training logs do not.
WEIGHT_FILES = "model*.safetensors"
TOKENIZER_FILES = ["tokenizer*", "vocab.*", "merges.txt", "*.model", "special_tokens_map.json", "added_tokens.json"]
MODEL_FILES = ["config.json", "generation_config.json", WEIGHT_FILES, "model.safetensors.index.json", *TOKENIZER_FILES]


@dataclass(frozen=True)
class Found:
    path: Path
    fingerprint: str
    revision: str | None = None  # The commit, for a model from the Hub.


def find_atomic(name: str, recorded: str | None = None) -> Found:
    """The file at `name`, or under `HF_DIALOG_DATA`. It must match the `recorded` fingerprint, if there is one."""
    remedy = "give its path with --atomic or atomic=, or set HF_DIALOG_DATA"
    for path in (Path(name).expanduser(), Path(os.environ.get("HF_DIALOG_DATA", ""), name).expanduser()):
        if path.is_file():
            found = Found(path.absolute(), _file_digest(path))
            return _verified(found, recorded, f"The ATOMIC file '{path}'", remedy)
    raise InputError(f"The ATOMIC file '{name}' is missing: {remedy}")


def find_model(name: str, revision: str | None, recorded: str | None, *, role: str, remedy: str) -> Found:
    """The folder at `name`, or that Hub model. It must match the `recorded` fingerprint, if there is one."""
    subject, folder = f"The {role} '{name}'", Path(name).expanduser()
    if folder.is_dir():
        revision = None
    else:
        try:
            folder = Path(snapshot_download(name, revision=revision, allow_patterns=MODEL_FILES))
        except (OSError, HFValidationError) as error:
            raise InputError(f"{subject} is neither a folder nor a Hub model within reach: {remedy}") from error
        revision = folder.name
    for pattern in ("config.json", WEIGHT_FILES):
        if not any(folder.glob(pattern)):
            raise InputError(f"{subject} has no {pattern}: write it with save_pretrained, then {remedy}")
    digests = {file.name: _file_digest(file) for glob in MODEL_FILES for file in folder.glob(glob) if file.is_file()}
    return _verified(Found(folder.absolute(), digest(digests), revision), recorded, subject, remedy)


def digest(value: Any) -> str:
    """The SHA-256 of a JSON value."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _verified(found: Found, recorded: str | None, subject: str, remedy: str) -> Found:
    if recorded not in (None, found.fingerprint):
        raise InputError(f"{subject} differs from the one this model was trained with. Find the original and {remedy}")
    return found

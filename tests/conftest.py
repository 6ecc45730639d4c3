"""Tiny checkpoints, built offline, and caches that keep the tests out of the user's own."""

import os
import tempfile
from pathlib import Path

import pytest

# The libraries read these on import, and subprocesses inherit them. Downloaded models stay where they are.
CACHES = tempfile.TemporaryDirectory(prefix="hf-dialog-tests-")
for variable in ("HF_ASSETS_CACHE", "HF_DATASETS_CACHE", "HF_METRICS_CACHE", "HF_MODULES_CACHE"):
    os.environ[variable] = str(Path(CACHES.name, variable.lower()))

from hf_dialog_models.modeling.predict import encode_turns  # noqa: E402
from tests.tiny import make_dialogues, tiny_encoder, tiny_model, tiny_tokenizer, write_dialogues  # noqa: E402


def pytest_unconfigure():
    CACHES.cleanup()


@pytest.fixture(scope="session")
def encoder_folder(tmp_path_factory):
    """A random BERT and its tokenizer."""
    folder = tmp_path_factory.mktemp("encoder")
    tiny_encoder().save_pretrained(folder)
    tiny_tokenizer().save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def checkpoints(tmp_path_factory):
    """The folders of a random "mirer" and a random "ceicg". Copy one before changing it."""
    folders = {kind: tmp_path_factory.mktemp("checkpoints") / kind for kind in ("mirer", "ceicg")}
    for kind, settings in (("mirer", {}), ("ceicg", {"use_addressee": True})):
        model, processor = tiny_model(kind, **settings)
        model.save_checkpoint(folders[kind], processor)
    return folders


@pytest.fixture
def encoded(monkeypatch):
    """The token ids of each turn that a labeller encodes, as the test goes on."""
    turns = []

    def watched(model, input_ids, padding):
        turns.extend(input_ids)
        return encode_turns(model, input_ids, padding)

    monkeypatch.setattr("hf_dialog_models.inference.predictor.encode_turns", watched)
    return turns


@pytest.fixture(scope="session")
def labelled_file(tmp_path_factory):
    """Twenty labelled dialogues as JSON Lines."""
    return write_dialogues(tmp_path_factory.mktemp("data") / "chats.jsonl", make_dialogues(20))

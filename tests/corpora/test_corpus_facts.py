"""The real corpora against their published figures."""

import os
import re
from collections import Counter
from functools import cache
from pathlib import Path

import pytest
from sklearn.metrics import f1_score

from hf_dialog_models import forecast_targets, load_corpus
from hf_dialog_models.corpora import CORPORA
from hf_dialog_models.corpora.download import content_hash

pytestmark = pytest.mark.skipif(not os.environ.get("HF_DIALOG_DATA"), reason="HF_DIALOG_DATA is not set")


@cache
def splits(name):
    return {split: dialogues.to_list() for split, dialogues in load_corpus(name).items()}


def labels(dialogues, column):
    return [label for dialogue in dialogues for label in dialogue[column]]


def forecast_samples(name, split):
    targets = [forecast_targets(dialogue, CORPORA[name].forecast_samples) for dialogue in splits(name)[split]]
    return [label for label in labels(targets, "next_emotions") if label]


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("dailydialog", {"train": 11_118, "validation": 1_000, "test": 1_000}),
        ("mastodon", {"train": 243, "validation": 25, "test": 267}),
        ("meld", {"train": 1_038, "validation": 114, "test": 280}),
        ("topical_chat", {"valid_freq": 539, "valid_rare": 539, "test_freq": 539}),
    ],
)
def test_split_sizes(name, sizes):
    assert {split: len(splits(name)[split]) for split in sizes} == sizes
    ids = [dialogue["id"] for split in sizes for dialogue in splits(name)[split]]
    assert len(set(ids)) == len(ids)


@pytest.mark.parametrize("name", CORPORA)
def test_a_download_of_these_files_would_pass_its_check(name):
    expected = {file: digest for file, digest in CORPORA[name].files.items() if digest}
    folder = Path(os.environ["HF_DIALOG_DATA"], name)
    assert {file: content_hash((folder / file).read_bytes()) for file in expected} == expected


def test_dailydialog_labels():
    validation = splits("dailydialog")["validation"]
    emotions = Counter(labels(validation, "emotions"))
    assert (len(emotions), emotions["disgust"], emotions["fear"]) == (7, 3, 11)
    asking = [
        act
        for text, act in zip(labels(validation, "utterances"), labels(validation, "acts"), strict=True)
        if "?" in text
    ]
    assert Counter(asking).most_common(1)[0][0] == "question"


def test_dailydialog_test_repeats_train():
    def copies(key):
        seen = {key(dialogue["utterances"]) for dialogue in splits("dailydialog")["train"]}
        return sum(key(dialogue["utterances"]) in seen for dialogue in splits("dailydialog")["test"])

    assert copies(tuple) == 93
    assert copies(lambda turns: re.sub(r"\W", "", "".join(turns).lower())) == 151


def test_mastodon_labels():
    mastodon = splits("mastodon")
    assert len(labels(mastodon["validation"], "acts")) == 96
    assert len(set(labels(mastodon["train"], "acts"))) == 15
    assert set(labels(mastodon["train"], "emotions")) == {"positive", "negative", "neutral"}


def test_meld_speakers_and_lengths():
    dialogues = [dialogue for split in splits("meld").values() for dialogue in split]
    assert sum(len(dialogue["utterances"]) == 1 for dialogue in dialogues) == 88
    assert max(len(set(dialogue["speakers"])) for dialogue in dialogues) == 9


def test_topical_chat_has_eight_emotions():
    assert len(set(labels(splits("topical_chat")["valid_freq"], "emotions"))) == 8


@pytest.mark.parametrize(("name", "count", "always_neutral"), [("meld", 1_540, 31.4), ("dailydialog", 1_000, 54.1)])
def test_forecast_test_samples(name, count, always_neutral):
    gold = forecast_samples(name, "test")
    assert len(gold) == count
    assert round(100 * f1_score(gold, ["neutral"] * count, average="weighted"), 1) == always_neutral


def test_other_forecast_samples():
    assert len(forecast_samples("meld", "validation")) == 685
    turns = len(labels(splits("topical_chat")["test_freq"], "utterances"))
    assert len(forecast_samples("topical_chat", "test_freq")) == turns - 2 * 539

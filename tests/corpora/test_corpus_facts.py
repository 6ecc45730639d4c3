"""The real corpora against their published figures."""

import os
import re
from collections import Counter
from functools import cache
from pathlib import Path

import pytest
from sklearn.metrics import f1_score

from hf_dialog_models import forecast_targets, load_corpus
from hf_dialog_models.corpora import CORPORA, goemotions
from hf_dialog_models.corpora.download import hashes
from hf_dialog_models.corpora.starter_labels import ACTS, EMOTIONS
from hf_dialog_models.corpora.storage import find

pytestmark = pytest.mark.skipif(not os.environ.get("HF_DIALOG_DATA"), reason="HF_DIALOG_DATA is not set")


@cache
def splits(name):
    return {split: dialogues.to_list() for split, dialogues in load_corpus(name).items()}


def folder_of(name):
    return find(CORPORA[name], Path(os.environ["HF_DIALOG_DATA"]))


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
    folder = folder_of(name)
    for file, digest in CORPORA[name].files.items():
        assert digest is None or digest in hashes((folder / file).read_bytes()), file


@pytest.mark.parametrize(
    ("name", "dialogues", "turns"),
    [  # By split, or in all, or None where no figure is published.
        ("ami", [98 + 1, 20, 20], 117_915 - 7_120),  # one meeting has no split, and some acts have no words
        ("casino", [900, 30, 100], None),
        ("clinc150", [15_100, 3_100, 5_500], 22_500 + 1_200),
        ("conture", 119, None),
        ("convabuse", [2_501 - 1, 831, 853], None),  # one row has no text
        ("cped", [934], 11_137),
        ("dbdc3", [415, 200 + 150], None),
        ("goemotions", [43_410, 5_426, 5_427], None),
        ("mrda", [12, 12], [16_433, 16_702]),
        ("multidogo", 14_147, 116_597),
        ("multiwoz", [999, 1_000], [14_730, 14_744]),
        ("nlupp", 3_080, 3_080),
        ("persuasion4good", 300, None),
        ("swda", [21, 19], [3_272, 4_078]),
        ("swedish_speech_acts", [2_232, 2_435], None),
        ("tatoeba_manythings", 9 * 3_000 + 2_979, None),
    ],
)
def test_a_mapped_corpus_has_its_size_distinct_ids_and_the_starters_labels(name, dialogues, turns):
    corpus = load_corpus(name)

    def column(key):
        return [value for split in corpus.values() for value in split.data[key].to_pylist()]

    sizes = [len(split) for split in corpus.values()]
    lengths = [len(split.data["utterances"].combine_chunks().values) for split in corpus.values()]
    assert dialogues in (sizes, sum(sizes))
    assert turns in (None, lengths, sum(lengths))
    assert len(set(column("id"))) == sum(sizes)
    for key, allowed in (("acts", ACTS), ("emotions", EMOTIONS)):
        used = {label for dialogue in column(key) for label in dialogue if label}
        assert {part for label in used for part in label.split("|")} <= set(allowed)


def test_goemotions_numbers_are_those_of_its_own_list():
    folder = folder_of("goemotions")
    assert (folder / "data/original/labels.txt").read_text().split() == goemotions.NAMES


@pytest.mark.parametrize(
    ("split", "chats", "messages", "by_code"),
    [
        ("validation", 65, 696, [122, 30, 667, 62, 53, 58, 11, 376]),
        ("test_pt_br", 113, 1_440, [22, 141, 2_173, 193, 197, 124, 52, 9]),
        ("test_pt_pt", 21, 192, [0, 1, 204, 0, 19, 93, 1, 1]),
    ],
)
def test_maias_customers(split, chats, messages, by_code):
    dialogues = splits("maia")[split]
    sentences = [
        (chat["id"], message, emotion)
        for chat in dialogues
        for role, message, emotion in zip(chat["roles"], chat["messages"], chat["emotions"], strict=True)
        if role == "customer"
    ]
    counts = Counter(emotion for *_, emotion in sentences)
    names = (folder_of("maia") / "Emotion/data/maia/labels.txt").read_text()
    assert (len(dialogues), len({sentence[:2] for sentence in sentences})) == (chats, messages)
    assert [counts[name] for name in names.lower().split()] == by_code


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

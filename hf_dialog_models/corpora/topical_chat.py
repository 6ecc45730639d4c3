"""Topical-Chat: long two-person chats in which each speaker reports their own emotion."""

import json
from pathlib import Path

from .corpus import Corpus, Dialogues


def read(path: Path) -> Dialogues:
    for name, conversation in json.loads(path.read_bytes()).items():
        turns = conversation["content"]
        record = {
            "id": name,
            "utterances": [turn["message"] for turn in turns],
            "speakers": [turn["agent"] for turn in turns],
            "emotions": [turn["sentiment"].lower() for turn in turns],
        }
        yield path.stem, record


TOPICAL_CHAT = Corpus(
    name="topical_chat",
    credit="Topical-Chat (Gopalakrishnan et al. 2019)",
    licence="cdla-sharing-1.0",
    url="https://raw.githubusercontent.com/alexa/Topical-Chat/7c939229cbcf6f55f6977b341a5a2f2fe982d53f/conversations",
    files={
        "train.json": None,
        "valid_freq.json": "d14e8bde94fa5556d4aad8fd3fb666df674e4fef8b4193c8c3c06c72822a366b",
        "valid_rare.json": "b0f3c59584ea4ed61e368dc94feade6ba499a207a6437573b028d1f3ff918714",
        "test_freq.json": "3c65693d59e40a1fb58ead35dcfe85fbcc88ea93a4d74557df620996f72c8f08",
        "test_rare.json": None,
    },
    read=read,
    files_are_splits=True,
    scoring={"emotion": "weighted"},
    forecast_samples="turns_after_two",
    split_names={"validation": "valid_freq", "test": "test_freq"},
)

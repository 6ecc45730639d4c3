"""CLINC150: single queries to an assistant."""

import json
from pathlib import Path

from ..core.turns import CUSTOMER
from .corpus import Corpus, Dialogues, checksums, github
from .parsing import Turn, dialogue, named_split
from .starter_labels import either

ACTS = {"greeting": "greeting", "goodbye": "closing", "thank_you": "thanks", "yes": "agree", "no": "disagree"}
UNLABELLED = {"maybe", "oos"}
TASK = either("request", "question")  # any other intent


def read(path: Path) -> Dialogues:
    for part, queries in json.loads(path.read_bytes()).items():
        for index, (text, intent) in enumerate(queries):
            act = None if intent in UNLABELLED else ACTS.get(intent, TASK)
            yield named_split(part), dialogue(f"{part}-{index}", [Turn(text, CUSTOMER, act)])


CLINC150 = Corpus(
    name="clinc150",
    credit="CLINC150 (Larson et al. 2019)",
    licence="cc-by-3.0",
    url=github("clinc/oos-eval", "828f8093932c8fe6ca7936c3d2e52903b1c523de"),
    files=checksums("clinc150"),
    read=read,
)

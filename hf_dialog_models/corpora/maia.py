"""MAIA: real support chats in German and Portuguese, a turn a sentence, with its own emotions. For evaluation only."""

import json
from pathlib import Path

from ..core.turns import AGENT, CUSTOMER
from .corpus import Corpus, Dialogues, checksums, github

SPLITS = {"de_client_02_a": "validation", "pt_br_client_02_a": "test_pt_br", "pt_pt_client_03_a": "test_pt_pt"}
ROLES = {"inbound": CUSTOMER, "outbound": AGENT}
EMOTIONS = ("empathy", "happiness", "neutral", "disappointment", "confusion", "frustration", "anger", "anxiety")
COLUMNS = ("utterances", "translations", "emotions", "roles", "messages")


def read(path: Path) -> Dialogues:
    for chat in json.loads(path.read_bytes()):
        sentences = [
            (text, translation, EMOTIONS[code], ROLES[message["floor"]], number)
            for number, message in enumerate(chat["turns"])
            for text, translation, code in zip(message["text_src"], message["text_mt"], message["Emotion"], strict=True)
        ]
        record = dict(zip(COLUMNS, zip(*sentences, strict=True), strict=True))
        yield SPLITS[path.stem], {"id": chat["id"], "speakers": record["roles"], **record}


MAIA = Corpus(
    name="maia",
    credit="MAIA-DQE (Mendonça et al. 2023)",
    licence="cc-by-nd-4.0",
    url=github("johndmendonca/MAIA-DQE", "8583dfe40ac2e2f8fd56e5ccb3d1388d4017b1d5"),
    files=checksums("maia"),
    read=read,
    other_name="maia_dqe",
    trainable=False,
)

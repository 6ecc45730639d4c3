"""ConTurE: people chat with open-domain chatbots. No labels."""

import json
from pathlib import Path

from ..core.turns import AGENT, CUSTOMER
from .corpus import Corpus, Dialogues, checksums, github
from .parsing import Turn, dialogue, hashed_split

SPEAKERS = {"user": CUSTOMER, "chatbot": AGENT}


def read(path: Path) -> Dialogues:
    for chat in json.loads(path.read_bytes()):
        name = str(chat["dialog_id"])
        turns = (
            Turn(text, speaker)
            for exchange in chat["turns"]
            for key, speaker in SPEAKERS.items()
            if (text := exchange[key].removeprefix(f"{key.title()}:").strip())
        )
        yield hashed_split(name), dialogue(name, turns)


CONTURE = Corpus(
    name="conture",
    credit="ConTurE (Ghazarian et al. 2022; Gunasekara et al. 2020)",
    licence="cc-by-4.0",
    url=github("alexa/conture", "fab26235f33db54d0b2b5dcb1793d04fd12f512e"),
    files=checksums("conture"),
    read=read,
)

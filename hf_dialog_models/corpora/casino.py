"""CaSiNo: campers negotiate for food, water and firewood. No labels."""

import json
from pathlib import Path

from .corpus import Corpus, Dialogues, checksums, github
from .parsing import Turn, dialogue, named_split

BUTTONS = {"Submit-Deal", "Accept-Deal", "Reject-Deal", "Walk-Away"}


def read(path: Path) -> Dialogues:
    for chat in json.loads(path.read_bytes()):
        turns = (Turn(turn["text"].strip(), turn["id"]) for turn in chat["chat_logs"] if turn["text"] not in BUTTONS)
        yield named_split(path.name), dialogue(chat["dialogue_id"], turns)


CASINO = Corpus(
    name="casino",
    credit="CaSiNo (Chawla et al. 2021)",
    licence="cc-by-4.0",
    url=github("kushalchawla/CaSiNo", "2f6ed4a6a55110152a7699fbaa8150d6036314be"),
    files=checksums("casino"),
    read=read,
)

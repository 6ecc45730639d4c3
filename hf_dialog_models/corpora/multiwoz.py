"""MultiWOZ 2.1: bookings between a customer and an agent. Only its validation and test splits."""

import json
import zipfile
from pathlib import Path

from ..core.turns import AGENT, CUSTOMER
from .corpus import Corpus, Dialogues, checksums, github
from .parsing import Turn, dialogue, named_split, untokenize
from .starter_labels import either, label_map, main_act

# "greet" and "welcome" mark any pleasantry, and are passed over.
AGENT_ACTS = label_map(
    {
        "bye": "closing",
        "thank": "thanks",
        "Request": "question request",
        "reqmore OfferBook Booking-Inform": "question offer",
        "Select": "question",
        "Recommend": "inform offer",
        "Inform Book OfferBooked": "inform",
        "NoOffer NoBook": "inform apology",
    }
)
ACTS = {AGENT: AGENT_ACTS, CUSTOMER: AGENT_ACTS | {"Inform": either("inform", "request", "question")}}


def read(path: Path) -> Dialogues:
    with zipfile.ZipFile(path) as archive:
        conversations = json.loads(archive.read(path.stem))
    for name, conversation in conversations.items():
        turns = []
        for number, turn in enumerate(conversation["log"]):
            speaker = (CUSTOMER, AGENT)[number % 2]
            known = ACTS[speaker]
            acts = (known.get(key) or known.get(key.partition("-")[2]) for key in turn.get("dialog_act", ()))
            turns.append(Turn(untokenize(turn["text"]), speaker, main_act(filter(None, acts))))
        yield named_split(path.name), dialogue(name, turns)


MULTIWOZ = Corpus(
    name="multiwoz",
    credit="MultiWOZ 2.1 (Budzianowski et al. 2018; Eric et al. 2020; Zhu et al. 2020)",
    licence="cc-by-4.0",
    url=github("thu-coai/ConvLab-2", "b014b81fcb1ff74f54681917eee39c14c87af3e5"),
    files=checksums("multiwoz"),
    read=read,
)

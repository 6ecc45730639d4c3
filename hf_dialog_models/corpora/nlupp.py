"""NLU++: single messages from customers of banks and hotels, each with several intents."""

import json
from pathlib import Path

from ..core.turns import CUSTOMER
from .corpus import Corpus, Dialogues, checksums, github
from .parsing import Turn, dialogue
from .starter_labels import either, label_map, main_act

SPLITS = {"fold16": "validation", "fold17": "validation", "fold18": "test", "fold19": "test"}
SOCIAL = {
    "greet": "greeting",
    "end_call": "closing",
    "thank": "thanks",
    "affirm": "agree",
    "deny": "disagree",
    "acknowledge": "acknowledge",
}
PURPOSES = label_map(
    {
        "request_info handoff repeat": "question request",
        "how how_long how_much when why": "question",
        "wrong_notworking_notshowing": "complaint inform question",
    }
)
TOPIC = either("request", "question", "inform")  # any other intent


def read(path: Path) -> Dialogues:
    for index, message in enumerate(json.loads(path.read_bytes())):
        turn = Turn(message["text"], CUSTOMER, _act(message.get("intents", [])))
        yield SPLITS.get(path.stem, "train"), dialogue(f"{path.parent.name}-{path.stem}-{index}", [turn])


def _act(intents: list[str]) -> str | None:
    social = [SOCIAL[intent] for intent in intents if intent in SOCIAL]
    purposes = [PURPOSES[intent] for intent in intents if intent in PURPOSES]
    # "Hi, cancel my card" has only a greeting and topics for intents, but it is more than a greeting.
    if not purposes and 0 < len(social) < len(intents):
        purposes = [TOPIC]
    return main_act(social + purposes)


NLUPP = Corpus(
    name="nlupp",
    credit="NLU++ (Casanueva et al. 2022)",
    licence="cc-by-4.0",
    url=github("PolyAI-LDN/task-specific-datasets", "57ec275d8078af65b7731c2a98be812d844a6d6b"),
    files=checksums("nlupp"),
    read=read,
)

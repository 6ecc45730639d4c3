"""MultiDoGO: the customer's side of service chats in six domains, labelled by turn."""

from itertools import groupby
from pathlib import Path

from ..core.turns import CUSTOMER
from .corpus import Corpus, Dialogues, checksums, github
from .parsing import Turn, csv_rows, dialogue, named_split
from .starter_labels import either, label_map, main_act

ACTS = label_map(
    {
        "openinggreeting": "greeting",
        "closinggreeting": "closing",
        "thankyou": "thanks",
        "confirmation": "agree acknowledge",
        "rejection": "disagree",
        "contentonly": "inform",
        "reportbrokenphone reportbrokensoftware reportlostcard disputecharge": "complaint request inform",
    }
) | {"outofdomain": None}
TASK = either("request", "question")  # any other intent


def read(path: Path) -> Dialogues:
    rows = sorted(csv_rows(path, "\t"), key=lambda row: (row["conversationId"], float(row["turnNumber"])))
    for name, group in groupby(rows, key=lambda row: row["conversationId"]):
        turns = (_turn(row["utterance"].strip(), row["intent"]) for row in group)
        yield named_split(path.name), dialogue(f"{path.parent.name}-{name}", turns)


def _turn(text: str, intents: str) -> Turn:
    act = main_act(ACTS.get(intent, TASK) for intent in intents.split("<div>"))
    return Turn(text, CUSTOMER, act if text else None)  # A few turns have lost their text.


MULTIDOGO = Corpus(
    name="multidogo",
    credit="MultiDoGO (Peskov et al. 2019)",
    licence="cdla-permissive-1.0",
    url=github("awslabs/multi-domain-goal-oriented-dialogues-dataset", "baa30639c4b271f394b81443c842193407cdf26d"),
    files=checksums("multidogo"),
    read=read,
)

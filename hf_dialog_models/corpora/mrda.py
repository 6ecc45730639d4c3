"""MRDA: spoken research meetings, a turn a dialogue act. This copy is under the GPL, so it is only scored on."""

from pathlib import Path

from .corpus import Corpus, Dialogues, checksums, github
from .parsing import Turn, dialogue, named_split
from .starter_labels import label_map, main_act

QUESTIONS = {"qy", "qw", "qr", "qrr", "qo"}  # general tags; the rest are full ones
ACTS = label_map(
    {
        "ft": "thanks",
        "fa": "apology",
        "co": "request",
        "cs": "request offer",
        "cc": "offer",
        "aa aap": "agree",
        "na": "agree inform",
        "ar arp nd": "disagree",
        "ng": "disagree inform",
        "b bk bh": "acknowledge",
        "ba": "acknowledge agree inform",
        "s df e": "inform",
    }
)


def read(path: Path) -> Dialogues:
    turns = []
    for line in path.read_text(encoding="utf-8").splitlines():
        speaker, text, _, general, full = line.split("|")
        act = ACTS.get(full)
        if general in QUESTIONS and full != "bh":  # "Oh, really?" asks nothing
            act = main_act(["question", act]) if act else "question"
        turns.append(Turn(text, speaker, act))
    yield named_split(path.parent.name), dialogue(path.stem, turns)


MRDA = Corpus(
    name="mrda",
    credit="MRDA (Janin et al. 2003; Shriberg et al. 2004)",
    licence="gpl-3.0",
    url=github("NathanDuran/MRDA-Corpus", "58006b32d4e36ca518e365899924cd56035466a2"),
    files=checksums("mrda"),
    read=read,
    trainable=False,
)

"""Switchboard: telephone calls, a turn a dialogue act. For evaluation only."""

from pathlib import Path

from .corpus import Corpus, Dialogues, checksums, github
from .parsing import Turn, dialogue, named_split
from .starter_labels import label_map

ACTS = label_map(
    {
        "fp": "greeting",
        "fc": "closing",
        "ft": "thanks",
        "fa": "apology",
        "qy qw qo qrr qy^d qw^d ^g": "question",
        "ad": "request",
        "oo_co_cc": "offer",
        "sd sv": "inform",
        "aa": "agree",
        "ny na": "agree inform",
        "ar arp_nd": "disagree",
        "nn ng": "disagree inform",
        "b bk bh": "acknowledge",
        "ba": "acknowledge agree inform",
    }
)


def read(path: Path) -> Dialogues:
    lines = (line.split("|") for line in path.read_text(encoding="utf-8").splitlines())
    turns = (Turn(text, speaker, ACTS.get(tag)) for speaker, text, tag in lines)
    yield named_split(path.parent.name), dialogue(path.stem, turns)


SWDA = Corpus(
    name="swda",
    credit="Switchboard Dialog Act Corpus (Jurafsky et al. 1997; Stolcke et al. 2000)",
    licence="cc-by-nc-sa-3.0",
    url=github("NathanDuran/Switchboard-Corpus", "2aec5da98f15808d578c83328b871907b9d31f05"),
    files=checksums("swda"),
    read=read,
    other_name="swda_eval_only",
    trainable=False,
)

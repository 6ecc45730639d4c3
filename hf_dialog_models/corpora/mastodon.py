"""Mastodon: branches of public threads with acts and sentiment."""

import re
from pathlib import Path

from ..core.errors import InputError
from .corpus import Corpus, Dialogues
from .parsing import Turn, dialogue

SENTIMENTS = {"+": "positive", "-": "negative", "*": "neutral"}
# The files do not explain the letters: the names are our reading.
ACTS = {
    "I": "statement",
    "A": "agreement",
    "D": "disagreement",
    "Q": "yes/no question",
    "O": "open question",
    "W": "answer",
    "R": "request",
    "S": "suggestion",
    "E": "offer",
    "H": "greeting",
    "T": "thanking",
    "J": "exclamation",
    "F": "acknowledgement",
    "M": "sympathy",
    "V": "performative",
}
LINE = re.compile(rf"(\d+) ([-+*])_([{''.join(ACTS)}]) ?(.*)")
# Co-GAT's validation dialogues, less the one that is a branch of a test thread.
VALIDATION = {12, 15, 16, 17, 49, 53, 63, 72, 79, 81, 103, 110, 117, 118, 138, 144, 164, 166, 192, 211, 214, 236, 245, 253, 259}  # fmt: skip  # noqa: E501


def read(path: Path) -> Dialogues:
    source = "train" if "train" in path.name else "test"
    threads: list[list[Turn]] = []
    for number, line in enumerate(path.read_text(encoding="utf-8").rstrip().split("\n"), start=1):
        if not (match := LINE.fullmatch(line)):
            raise InputError(f"{path}, line {number}: expected '<position> <sentiment>_<act> <text>'")
        position, sentiment, act, text = match.groups()
        if position == "0" or not threads:
            threads.append([])
        threads[-1].append(Turn(text.strip(), "AB"[len(threads[-1]) % 2], ACTS[act], SENTIMENTS[sentiment]))

    for index, turns in enumerate(threads):
        split = "validation" if source == "train" and index in VALIDATION else source
        yield split, dialogue(f"{source}-{index}", turns)


MASTODON = Corpus(
    name="mastodon",
    credit="Mastodon (Cerisara et al. 2018)",
    licence="gpl-3.0",
    url="https://raw.githubusercontent.com/cerisara/DialogSentimentMastodon/a4d3c8a02866b40633e7ab76ae854599b51be10c/corpus",
    files={
        "datatrainJoint.txt": "549785afe70213804cea08a0b0e9901e51f70c8e3e61fe7eaf4d528df8e5bd75",
        "datatestJoint.txt": "a2eb6dc51e35b766ef29105d34946cea0504783204aa4f0456e8e73f4592eb0d",
    },
    read=read,
    files_are_splits=True,
    scoring={"act": "harmonic", "emotion": "polar"},
)

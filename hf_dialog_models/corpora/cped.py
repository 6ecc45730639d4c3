"""CPED: lines from Chinese television, with acts and emotions. For evaluation only."""

from itertools import groupby
from operator import itemgetter
from pathlib import Path

from .corpus import Corpus, Dialogues, checksums, github
from .parsing import Turn, csv_rows, dialogue, named_split
from .starter_labels import label_map

ACTS = label_map(
    {
        "greeting": "greeting",
        "conventional-closing": "closing",
        "thanking": "thanks",
        "apology": "apology",
        "comfort": "apology inform",
        "question": "question",
        "command": "request",
        "statement-opinion statement-non-opinion": "inform",
        "answer": "agree disagree inform",
        "agreement": "agree",
        "disagreement reject": "disagree",
        "acknowledge": "acknowledge",
        "appreciation": "acknowledge agree inform",
    }
)
EMOTIONS = label_map(
    {
        "neutral": "neutral",
        "anger": "anger",
        "sadness depress": "sadness",
        "fear worried": "fear",
        "disgust": "disgust",
        "happy": "happiness",
        "astonished": "surprise",
        "grateful relaxed positive-other": "happiness neutral",
        "negative-other": "anger disgust fear sadness",
    }
)


def read(path: Path) -> Dialogues:
    rows = sorted(csv_rows(path), key=itemgetter("Dialogue_ID", "Utterance_ID"))
    for name, group in groupby(rows, key=itemgetter("Dialogue_ID")):
        turns = (Turn(row["Utterance"], row["Speaker"], ACTS.get(row["DA"]), EMOTIONS[row["Emotion"]]) for row in group)
        yield named_split(path.name), dialogue(name, turns)


CPED = Corpus(
    name="cped",
    credit="CPED (Chen et al. 2022)",
    licence="apache-2.0",
    url=github("scutcyr/CPED", "1e4b81c28a123f22387e06664f37e5dc9322380f"),
    files=checksums("cped"),
    read=read,
    trainable=False,
)

"""Swedish speech acts: single sentences from forums."""

import bz2
import re
from pathlib import Path

from .corpus import Corpus, Dialogues, checksums, github
from .parsing import Turn, dialogue, named_split, untokenize
from .starter_labels import label_map

ACTS = label_map(
    {
        "assertion": "inform",
        "question": "question",
        "directive": "request",
        "expressive": "greeting closing thanks apology complaint agree disagree inform",
    }
)


def read(path: Path) -> Dialogues:
    for sentence in bz2.decompress(path.read_bytes()).decode().strip().split("\n\n"):
        comments = dict(re.findall(r"^# (\w+) = (.*)", sentence, re.MULTILINE))
        turn = Turn(untokenize(comments["text"]), act=ACTS[comments["speech_act"]])
        yield named_split(path.name), dialogue(comments["sent_id"], [turn])


SWEDISH_SPEECH_ACTS = Corpus(
    name="swedish_speech_acts",
    credit="Swedish speech acts (Tufvesson 2024; Språkbanken)",
    licence="cc-by-4.0",
    url=github("Daniel-B-Tufvesson/speech-act-classifier", "a10231e7dc36d6416a2c0e5f3a2a7c4a04f9473f"),
    files=checksums("swedish_speech_acts"),
    read=read,
)

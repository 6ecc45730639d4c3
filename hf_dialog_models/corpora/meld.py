"""MELD: scenes from Friends, with up to nine speakers and their emotions."""

from itertools import groupby
from pathlib import Path

from .corpus import Corpus, Dialogues
from .parsing import csv_rows, named_split

COLUMNS = {"utterances": "Utterance", "speakers": "Speaker", "emotions": "Emotion"}
# Older copies hold Windows punctuation as control characters.
PUNCTUATION = {code: bytes([code]).decode("cp1252") for code in (0x85, 0x91, 0x92, 0x93, 0x94, 0x96, 0x97)}


def read(path: Path) -> Dialogues:
    split = named_split(path.name)
    rows = sorted(csv_rows(path), key=lambda row: (int(row["Dialogue_ID"]), int(row["Utterance_ID"])))
    for number, group in groupby(rows, key=lambda row: row["Dialogue_ID"]):
        turns = list(group)
        record = {key: [turn[column].translate(PUNCTUATION) for turn in turns] for key, column in COLUMNS.items()}
        yield split, {"id": f"{split}-{number}", **record}


MELD = Corpus(
    name="meld",
    credit="MELD (Poria et al. 2019)",
    licence="gpl-3.0",
    url="https://raw.githubusercontent.com/declare-lab/MELD/2d2011b409d3ca2d7e94460cd007d434b1d0a102/data/MELD",
    files={
        "train_sent_emo.csv": "d2fa2d6529cf03cac2989efec05c9b27d8fd2f4c8fc5974c7ae88aa537fa02db",
        "dev_sent_emo.csv": "2e89c6f8aa182d6f62f8c6331aece905ac7273ca4999660bfb5213e1d0370c1c",
        "test_sent_emo.csv": "8d37103938f7067600839fe29d5a114a6cd1bcdafb75bec101e06464c5006888",
    },
    read=read,
    files_are_splits=True,
    scoring={"emotion": "weighted"},
    forecast_samples="replies_after_two",
)

"""DailyDialog: everyday two-person dialogues with acts and emotions."""

import zipfile
from pathlib import Path

from .corpus import Corpus, Dialogues

ACTS = dict(zip("1234", ("inform", "question", "directive", "commissive"), strict=True))
EMOTIONS = dict(
    zip("0123456", ("neutral", "anger", "disgust", "fear", "happiness", "sadness", "surprise"), strict=True)
)


def read(path: Path) -> Dialogues:
    split = path.stem
    with zipfile.ZipFile(path) as archive:
        texts, acts, emotions = (
            archive.read(f"{split}/dialogues_{kind}{split}.txt").decode().strip().split("\n")
            for kind in ("", "act_", "emotion_")
        )
    for index, (text, act_codes, emotion_codes) in enumerate(zip(texts, acts, emotions, strict=True)):
        utterances = [turn.strip() for turn in text.split("__eou__")[:-1]]
        record = {"id": f"{split}-{index}", "utterances": utterances}
        # One line of an older release has a label too few, and nothing says for which turn.
        if len(act_codes.split()) == len(utterances):
            record["acts"] = [ACTS[code] for code in act_codes.split()]
            record["emotions"] = [EMOTIONS[code] for code in emotion_codes.split()]
        yield split, record


DAILYDIALOG = Corpus(
    name="dailydialog",
    credit="DailyDialog (Li et al. 2017)",
    licence="cc-by-nc-sa-4.0",
    url="https://huggingface.co/datasets/roskoN/dailydialog/resolve/main",
    files={
        "train.zip": "8bab8e1c0885f231dd06ab031136486941b1afb80457d79e80a32ed0cdb009ba",
        "validation.zip": "f0cb7f27e22cfb5468473314627ae2e958a3264c876bc40f39b50cc6fb649436",
        "test.zip": "5052df0725d651db90b3ee6699ec37829f3492fec297573fa3370fd350b6ae29",
    },
    read=read,
    files_are_splits=True,
    scoring={"act": "macro", "emotion": "macro"},
    forecast_samples="last_turn",
)

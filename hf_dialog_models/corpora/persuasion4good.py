"""Persuasion for Good: chats about donating. Its labelled sentences are joined into turns."""

from itertools import groupby
from operator import itemgetter
from pathlib import Path

import pandas as pd

from .corpus import Corpus, Dialogues, checksums, github
from .parsing import Turn, dialogue, hashed_split
from .starter_labels import label_map, main_act

ROLES = {0: ("persuader", "er_label_1"), 1: ("persuadee", "ee_label_1")}
ACTS = label_map(
    {
        "greeting": "greeting",
        "closing": "closing",
        "thank": "thanks",
        "acknowledgement": "acknowledge",
        "task-related-inquiry personal-related-inquiry source-related-inquiry": "question",
        "ask-org-info ask-donation-procedure ask-donation-amount": "question",
        "ask-persuader-donation-intention ask-not-donate-reason": "question",
        "ask-donate-more proposition-of-donation": "request question",
        "agree-donation": "agree",
        "disagree-donation disagree-donation-more": "disagree",
        "positive-to-inquiry positive-reaction-to-donation": "agree inform",
        "negative-to-inquiry negative-reaction-to-donation": "disagree inform",
        "provide-donation-amount": "inform offer",
        "credibility-appeal donation-information personal-story self-modeling": "inform",
        "logical-appeal emotion-appeal foot-in-the-door": "inform request",
    }
)


def read(path: Path) -> Dialogues:
    sentences = pd.read_excel(path, engine="openpyxl", keep_default_na=False).to_dict("records")
    for name, rows in groupby(sentences, key=itemgetter("B2")):
        turns = []
        for (_, role), group in groupby(rows, key=itemgetter("Turn", "B4")):
            speaker, column = ROLES[role]
            texts, acts = zip(*((row["Unit"].strip(), ACTS.get(row[column])) for row in group), strict=True)
            turns.append(Turn(" ".join(texts), speaker, main_act(acts)))
        yield hashed_split(name), dialogue(name, turns)


PERSUASION4GOOD = Corpus(
    name="persuasion4good",
    credit="Persuasion for Good (Wang et al. 2019)",
    licence="apache-2.0",
    url=github("ohyj1002/persuasionforgood", "3fbc0df7bd2a081413cad6e6092e7c712efc26c4"),
    files=checksums("persuasion4good"),
    read=read,
)

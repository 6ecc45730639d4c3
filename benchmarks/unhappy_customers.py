"""How well `negativity` and its forecast find the unhappy customers in MAIA's real support chats."""

from collections.abc import Sequence
from typing import Any, get_args

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.metrics import f1_score, roc_auc_score

from hf_dialog_models import load_corpus
from hf_dialog_models.core.records import from_records
from hf_dialog_models.core.turns import AGENT, CUSTOMER
from hf_dialog_models.training.metrics import binned_gap

from .negativity_peers import bart, peer_scores, sst2
from .views import Reader, View

# Confusion, anxiety and empathy are left out.
UNHAPPY = {"disappointment": 1, "frustration": 1, "anger": 1, "neutral": 0, "happiness": 0}
LISTS = ["utterances", "speakers", "emotions", "translations", "messages"]


def sentences(split: str) -> pd.DataFrame:
    frame = load_corpus("maia")[split].to_pandas()[["id", *LISTS]].explode(LISTS, ignore_index=True)
    return frame.assign(unhappy=frame.emotions.map(UNHAPPY).where(frame.speakers == CUSTOMER))


def messages(frame: pd.DataFrame) -> pd.DataFrame:
    """Sentences joined as they were sent. One unhappy sentence makes a message unhappy."""
    groups = frame.groupby(["id", "messages"], sort=False)
    return groups.agg({"utterances": " ".join, "speakers": "first", "unhappy": "max"}).reset_index()


def as_table(frame: pd.DataFrame) -> pa.Table:
    return from_records(frame.groupby("id", sort=False)[["utterances", "speakers"]].agg(list).to_dict("records"))


def detection(gold: Sequence[float], scores: Sequence[float]) -> dict[str, float]:
    known = ~np.isnan(gold)
    unhappy, found = np.asarray(gold)[known], np.asarray(scores)[known]
    return {
        "samples": len(unhappy),
        "unhappy": int(unhappy.sum()),
        "auroc": roc_auc_score(unhappy, found),
        "f1": f1_score(unhappy, found > 0.5),
        "calibration_error": binned_gap(found, unhappy),
    }


def tagger_figures(tagger: Reader, splits: Sequence[str]) -> dict[str, Any]:
    figures, scored = {}, []
    for split in splits:
        frame = sentences(split)
        table, sent = as_table(frame), messages(frame)
        views = {view: tagger.negativity(table, view) for view in get_args(View)}
        scored.append(frame.assign(score=views["whole"]))
        figures[split] = {view: detection(frame.unhappy, scores) for view, scores in views.items()} | {
            "messages": detection(sent.unhappy, tagger.negativity(as_table(sent)))
        }
    pooled = pd.concat(scored)
    apologies = pooled[(pooled.speakers == AGENT) & (pooled.emotions == "empathy")]
    figures["pooled"] = {"whole": detection(pooled.unhappy, pooled.score)}
    figures["pooled"]["apologies"] = {"samples": len(apologies), "flagged": (apologies.score > 0.5).mean()}
    return figures


def forecast_figures(forecaster: Reader, tagger: Reader, splits: Sequence[str]) -> dict[str, Any]:
    """For each customer's message after their first. Neither score sees it, or anything after it."""
    parts = {}
    for split in splits:
        sent = messages(sentences(split))
        sent = sent.assign(ahead=forecaster.negativity(as_table(sent)), now=tagger.negativity(as_table(sent), "live"))
        sent["forecast"] = sent.groupby("id").ahead.shift()
        sent["carried"] = sent.groupby(["id", "speakers"]).now.shift()
        parts[split] = sent.dropna(subset=["unhappy", "carried"])
    parts["pooled"] = pd.concat(parts.values())
    return {
        split: {name: detection(part.unhappy, part[name]) for name in ("forecast", "carried")}
        for split, part in parts.items()
    }


def peer_figures(splits: Sequence[str]) -> dict[str, Any]:
    figures = {}
    for split in splits:
        frame = sentences(split).dropna(subset="unhappy")
        figures[split] = {
            peer.__name__: detection(frame.unhappy, peer_scores(peer, frame.translations.tolist()))
            for peer in (sst2, bart)
        } | {"length": {"auroc": roc_auc_score(frame.unhappy, frame.utterances.str.len())}}
    return figures

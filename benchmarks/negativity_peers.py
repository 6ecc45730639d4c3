"""What people would use in place of a starter to find unhappy customers. Each reads English, a sentence at a time."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

from transformers import pipeline

SAVED = Path("runs/negativity-peers")


def sst2(texts: list[str]) -> list[float]:
    classify = pipeline("text-classification", "distilbert/distilbert-base-uncased-finetuned-sst-2-english")
    answers = classify(texts, batch_size=16, truncation=True)
    return [answer["score"] if answer["label"] == "NEGATIVE" else 1 - answer["score"] for answer in answers]


def bart(texts: list[str]) -> list[float]:
    classify = pipeline("zero-shot-classification", "facebook/bart-large-mnli")
    answers = classify(texts, ["unhappy"], hypothesis_template="The customer is {}.", multi_label=True, batch_size=16)
    return [answer["scores"][0] for answer in answers]


def peer_scores(peer: Callable[[list[str]], list[float]], texts: Sequence[str]) -> list[float]:
    """Scores are kept between runs, since BART takes a quarter of an hour."""
    path = SAVED / f"{peer.__name__}.json"
    known = json.loads(path.read_bytes()) if path.exists() else {}
    if new := sorted(set(texts) - known.keys(), key=len):
        known |= dict(zip(new, peer(new), strict=True))
        SAVED.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(known))
    return [known[text] for text in texts]

"""Which measure best finds the chats with an unhappy customer, on MAIA's validation chats.

python -m benchmarks.ranking [--model mirer] [--translated]
"""

import numpy as np
import pandas as pd
import typer
from scipy.stats import mannwhitneyu

from hf_dialog_models import annotate, load_corpus, summarize
from hf_dialog_models.core.turns import CUSTOMER
from hf_dialog_models.reporting.summaries import MEASURES, RANKING

from .unhappy_customers import UNHAPPY

LENGTH = "turns"
RESAMPLES = 2_000


def main(model: str = "mirer", translated: bool = False) -> None:
    """`--translated` labels the corpus's English translation, for a model that reads no German."""
    chats = load_corpus("maia")["validation"]
    unhappy = pd.Series({chat["id"]: has_unhappy_customer(chat) for chat in chats})
    if translated:
        chats = chats.remove_columns("utterances").rename_column("translations", "utterances")
    turns = annotate(chats.select_columns(["id", "utterances", "speakers", "roles"]), model=model)
    summary = summarize(turns).set_index("dialogue_id").loc[unhappy.index]
    print(f"{len(unhappy)} chats, {unhappy.sum()} with an unhappy customer. The default is {RANKING}.")
    print(compare(summary[[*MEASURES, LENGTH]].astype(float).fillna(0), unhappy).round(3).to_string())


def has_unhappy_customer(chat: dict) -> bool:
    return any(
        role == CUSTOMER and UNHAPPY.get(label) for role, label in zip(chat["roles"], chat["emotions"], strict=True)
    )


def compare(scores: pd.DataFrame, unhappy: pd.Series) -> pd.DataFrame:
    """Each column's AUROC, and a 95% interval for its gain over length, from resampling the chats of each kind."""
    sides = scores[unhappy].to_numpy(), scores[~unhappy].to_numpy()
    generator = np.random.default_rng(0)
    resampled = [auroc(*(generator.choice(side, len(side)) for side in sides)) for _ in range(RESAMPLES)]
    samples = pd.DataFrame(resampled, columns=scores.columns)
    low, high = samples.sub(samples[LENGTH], axis=0).quantile([0.025, 0.975]).to_numpy()
    table = pd.DataFrame({"AUROC": auroc(*sides), "gain from": low, "gain to": high}, scores.columns)
    return table.sort_values("AUROC", ascending=False)


def auroc(positives: np.ndarray, negatives: np.ndarray) -> np.ndarray:
    return mannwhitneyu(positives, negatives, method="asymptotic").statistic / (len(positives) * len(negatives))


if __name__ == "__main__":
    typer.run(main)

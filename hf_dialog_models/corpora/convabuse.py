"""ConvAbuse: up to four turns between a person and a chatbot, the last rated for abuse."""

from pathlib import Path

from ..core.turns import AGENT, CUSTOMER
from .corpus import Corpus, Dialogues, checksums, github
from .parsing import Turn, csv_rows, dialogue, named_split
from .starter_labels import either

SPEAKERS = {"prev_agent": AGENT, "prev_user": CUSTOMER, "agent": AGENT, "user": CUSTOMER}
NO_TURN = {"_", ""}
ANNOTATORS = [f"Annotator{number}" for number in range(1, 9)]


def read(path: Path) -> Dialogues:
    for row in csv_rows(path):
        if row["user"] not in NO_TURN:
            turns = [Turn(row[column], speaker) for column, speaker in SPEAKERS.items() if row[column] not in NO_TURN]
            if _abuses_the_bot(row):
                turns[-1] = turns[-1]._replace(emotion=either("anger", "disgust"))
            yield named_split(path.name), dialogue(row["example_id"].removesuffix(".0"), turns)


def _abuses_the_bot(row: dict[str, str]) -> bool:
    """All who rated the turn found abuse, none found it sexual, and most found it aimed at the bot."""
    raters = [name for name in ANNOTATORS if row[f"{name}_is_abuse.1"]]

    def votes(column: str) -> int:
        return sum("1" in row[f"{name}_{column}"] for name in raters)  # "1, 0" where one person rated twice

    doubted = any(map(votes, ("is_abuse.1", "is_abuse.0", "sex_harassment")))
    return not doubted and votes("target.system") > len(raters) / 2


CONVABUSE = Corpus(
    name="convabuse",
    credit="ConvAbuse (Cercas Curry, Abercrombie and Rieser 2021)",
    licence="cc-by-4.0",
    url=github("amandacurry/convabuse", "c0a9469f48956e868276c605d499010ea3c7c0d0"),
    files=checksums("convabuse"),
    read=read,
)

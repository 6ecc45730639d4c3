"""DBDC3: people chat with chatbots that often fail, in English and Japanese. No labels."""

import json
import re
import zipfile
from pathlib import Path

from ..core.turns import AGENT, CUSTOMER
from .corpus import Corpus, Dialogues, checksums, github
from .parsing import Turn, dialogue, named_split

SPEAKERS = {"U": CUSTOMER, "S": AGENT}
MEMBER = re.compile(r"DBDC3/dbdc3_revised/(\w+)/(\w+)/\w+/(.+)\.log\.json")


def read(path: Path) -> Dialogues:
    with zipfile.ZipFile(path) as archive:
        for member in filter(None, map(MEMBER.fullmatch, sorted(archive.namelist()))):
            language, part, name = member.groups()
            chat = json.loads(archive.read(member.string))
            turns = (Turn(turn["utterance"].strip(), SPEAKERS[turn["speaker"]]) for turn in chat["turns"])
            yield named_split(part), dialogue(f"{language}-{name}", (turn for turn in turns if turn.text))


DBDC3 = Corpus(
    name="dbdc3",
    credit="DBDC3 (Higashinaka et al. 2017)",
    licence="mit",
    url=github("dbd-challenge/dbdc3", "c0927f91fc59dedfcf3d4986502d65a93e8fa28e"),
    files=checksums("dbdc3"),
    read=read,
)

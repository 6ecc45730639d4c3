"""AMI: spoken design meetings, a turn a dialogue act."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, parse

from .corpus import Corpus, Dialogues, checksums, github
from .parsing import Turn, dialogue, untokenize
from .starter_labels import either, label_map

ID, CHILD, POINTER = ("{http://nite.sourceforge.net/}" + name for name in ("id", "child", "pointer"))
SPLITS = {"training": "train", "development": "validation", "unseen": "test"}
ASSESSMENT = "ami_da_9"
ACTS = label_map(
    {
        "ami_da_1": "acknowledge",  # backchannel
        "ami_da_4": "inform",
        "ami_da_5 ami_da_11 ami_da_13": "question",  # elicits information, an assessment or understanding
        "ami_da_6": "request offer inform",  # suggests
        "ami_da_7": "offer",
        "ami_da_8": "question request",  # elicits an offer or a suggestion
        ASSESSMENT: "agree disagree inform",
        "ami_da_12": "acknowledge question",  # comments on understanding
        "ami_da_14": "greeting closing thanks apology inform",  # is positive, which includes jokes and praise
    }
)
# An assessment that replies to another act is marked as for it or against it.
REPLIES = {"apt_1": either("agree", "inform"), "apt_2": either("disagree", "inform")}


def read(path: Path) -> Dialogues:
    folder = path.parents[1] / "dialogueActs"
    for meeting in parse(path).iter("meeting"):
        name = meeting.attrib["observation"]
        if speakers := sorted(folder.glob(f"{name}.*.dialog-act.xml")):
            pairs = map(_pointers, parse(folder / f"{name}.adjacency-pairs.xml").getroot())
            replies = {pair.get("target"): REPLIES[pair["type"]] for pair in pairs if pair.get("type") in REPLIES}
            timed = sorted((unit for file in speakers for unit in _units(file, replies)), key=lambda unit: unit[0])
            split = SPLITS[meeting.get("seen_type") or meeting.get("visibility") or "training"]
            yield split, dialogue(name, (turn for _, turn in timed))


def _units(path: Path, replies: dict[str | None, str]) -> Iterator[tuple[float, Turn]]:
    """One speaker's acts that have words, each after its time."""
    meeting, speaker, *_ = path.name.split(".")
    tokens = list(parse(path.parents[1] / "words" / f"{meeting}.{speaker}.words.xml").getroot())
    places = {token.attrib[ID]: place for place, token in enumerate(tokens)}
    start = 0.0
    for unit in parse(path).iter("dact"):
        ends = [places[name] for child in unit.findall(CHILD) for name in _targets(child)]
        span = tokens[ends[0] : ends[-1] + 1] if ends else []
        if words := [token.text for token in span if token.tag == "w" and token.text]:
            start = float(span[0].get("starttime", start))
            kind = _pointers(unit).get("da-aspect", "")
            act = replies.get(unit.attrib[ID], ACTS[kind]) if kind == ASSESSMENT else ACTS.get(kind)
            yield start, Turn(untokenize(" ".join(words).replace("_", "")), speaker, act)  # "T_V_" is spelt out


def _targets(link: Element) -> list[str]:
    return re.findall(r"id\((.*?)\)", link.attrib["href"])


def _pointers(element: Element) -> dict[str, str]:
    return {pointer.attrib["role"]: _targets(pointer)[0] for pointer in element.findall(POINTER)}


AMI = Corpus(
    name="ami",
    credit="AMI (Carletta et al. 2005)",
    licence="cc-by-4.0",
    url=github("ColingPaper2018/DialogueAct-Tagger", "4307e9899ed9058e80d0861530de124d4f134317"),
    files=checksums("ami"),
    read=read,
    index="data/AMI/corpus/corpusResources/meetings.xml",
)

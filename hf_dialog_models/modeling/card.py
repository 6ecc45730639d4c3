"""The model card, written from what the config records. One that somebody has edited is never replaced."""

import hashlib
import logging
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from huggingface_hub import ModelCard, ModelCardData

from .configuration import DialogueConfig

CARD_FILE = "README.md"
# The Hub takes one licence, so the card's metadata names the strictest of the training data's.
LICENCE_TERMS = {
    "cc-by-nc-sa-4.0": "non-commercial use only, with credit, and shared alike",
    "gpl-3.0": "commercial use allowed; what is derived and distributed stays under the GPL",
    "cdla-sharing-1.0": "commercial use allowed; republished data keeps the licence",
}
PERMISSIVE_LICENCES = ("apache-2.0", "mit", "cc-by-2.0", "cc-by-3.0", "cc-by-4.0", "cdla-permissive-1.0")
SEAL = "<!-- hf-dialog-models rewrites this card until you edit it. Checksum: {} -->\n"
ONLY_METADATA = re.compile(rb"---\s(?:(?!\n---).)*\n---\s+", re.DOTALL)
logger = logging.getLogger(__name__)


def model_card(
    config: DialogueConfig, name: str, is_starter: bool = False, tags: Sequence[str] = (), more_scores: str = ""
) -> ModelCard:
    provenance = config.provenance or {}
    licences = [source["licence"] for source in provenance.get("data", [])]
    metadata = ModelCardData(
        library_name="transformers",
        tags=[*_own_tags(config), *tags],
        license=_licence(licences),
        base_model=config.public_encoder_name,
    )
    template = Path(__file__).with_name("card.md.jinja").read_text(encoding="utf-8")
    terms = LICENCE_TERMS | dict.fromkeys(PERMISSIVE_LICENCES, "any use, with credit")
    fields: dict[str, Any] = {
        "config": config,
        "name": name,
        "is_starter": is_starter,
        "terms": terms,
        "more_scores": more_scores,
    }
    content = str(ModelCard.from_template(metadata, template_str=template, **fields, **provenance)).rstrip()
    return ModelCard(f"{content}\n\n{_seal(content)}")


def is_edited(card: Path) -> bool:
    """Whether there is a card that is not, word for word, one that `model_card` made."""
    if not card.exists():
        return False
    content, _, last_line = card.read_text(encoding="utf-8", errors="replace").rstrip().rpartition("\n")
    return f"{last_line}\n" != _seal(content)


def update_card(card: Path, config: DialogueConfig, name: str, tags: Sequence[str] = ()) -> None:
    """Write the card anew or, if it is edited, only add the tags."""
    if not is_edited(card):
        earlier = ModelCard.load(card).data["tags"][len(_own_tags(config)) :] if card.exists() else []
        model_card(config, name, tags=[*earlier, *tags]).save(card)
        return
    logger.warning(f"{name}: its card is edited, so it is kept; check that it still describes the model")
    if ONLY_METADATA.fullmatch(card.read_bytes()):  # As the Hub's form for a new repository leaves it.
        card.write_bytes(card.read_bytes() + model_card(config, name).text.rpartition("<!--")[0].encode())
    if tags:
        edited = ModelCard.load(card)
        edited.data["tags"] = list(dict.fromkeys([*(edited.data.get("tags") or []), *tags]))
        edited.save(card)


def _own_tags(config: DialogueConfig) -> list[str]:
    return ["hf-dialog-models", config.model_type, config.pipeline_task]


def _seal(content: str) -> str:
    return SEAL.format(hashlib.sha256(re.sub(r"\s+", " ", content).strip().encode()).hexdigest()[:16])


def _licence(licences: list[str | None]) -> str | None:
    """Weights that learnt from permissive data alone take the package's licence."""
    permissive = bool(licences) and set(licences) <= set(PERMISSIVE_LICENCES)
    return "apache-2.0" if permissive else next((licence for licence in LICENCE_TERMS if licence in licences), None)

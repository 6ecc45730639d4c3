"""The model card, written from what the config records."""

from pathlib import Path
from typing import Any

from huggingface_hub import ModelCard, ModelCardData

from .configuration import DialogueConfig

# The Hub takes one licence, so the card's metadata names the strictest of the training data's.
LICENCE_TERMS = {
    "cc-by-nc-sa-4.0": "non-commercial use only, with credit, and shared alike",
    "gpl-3.0": "commercial use allowed; what is derived and distributed stays under the GPL",
    "cdla-sharing-1.0": "commercial use allowed; republished data keeps the licence",
}
PERMISSIVE_LICENCES = ("apache-2.0", "mit", "cc-by-2.0", "cc-by-3.0", "cc-by-4.0", "cdla-permissive-1.0")


def model_card(config: DialogueConfig, name: str, is_starter: bool = False) -> ModelCard:
    provenance = config.provenance or {}
    licences = [source["licence"] for source in provenance.get("data", [])]
    metadata = ModelCardData(
        library_name="transformers",
        tags=["hf-dialog-models", config.model_type, config.pipeline_task],
        license=_licence(licences),
        base_model=config.public_encoder_name,
    )
    template = Path(__file__).with_name("card.md.jinja").read_text(encoding="utf-8")
    terms = LICENCE_TERMS | dict.fromkeys(PERMISSIVE_LICENCES, "any use, with credit")
    fields: dict[str, Any] = {"config": config, "name": name, "is_starter": is_starter, "terms": terms}
    return ModelCard.from_template(metadata, template_str=template, **fields, **provenance)


def _licence(licences: list[str | None]) -> str | None:
    """Weights that learnt from permissive data alone take the package's licence."""
    permissive = bool(licences) and set(licences) <= set(PERMISSIVE_LICENCES)
    return "apache-2.0" if permissive else next((licence for licence in LICENCE_TERMS if licence in licences), None)

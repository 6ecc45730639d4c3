"""The models that ship with the package, as slim checkpoints that are made whole on first use."""

import hashlib
from pathlib import Path

import torch
from filelock import FileLock
from huggingface_hub import cached_assets_path
from transformers import AutoModel

from ..core.drafts import draft_of
from ..core.errors import InputError
from ..modeling.card import CARD_FILE, model_card
from ..tokenization.processor import DialogueProcessor
from .slim import WEIGHTS_FILE, Loaded, base_of, is_slim, load_slim

SHIPPED = Path(__file__).parent / "weights"
SCORES_FILE = "scores.md"  # What was measured after training, for the card.


def starter_names() -> list[str]:
    return sorted(path.parent.name for path in SHIPPED.glob(f"*/{WEIGHTS_FILE}"))


def starter(name: str) -> str:
    """The path of an ordinary checkpoint folder, built once from a starter's weights and its encoder on the Hub.

    `name` may also be a folder of such weights, like those under `checkpoints/`.
    """
    slim = SHIPPED / name if name in starter_names() else Path(name)
    if not is_slim(slim):
        raise InputError(f"unknown starter {name!r}; choose from {', '.join(starter_names())}")
    folder = cached_assets_path("hf-dialog-models", "starters", slim.resolve().name) / _version(slim)
    if not folder.exists():
        with FileLock(f"{folder}.lock"):
            if not folder.exists():  # Another process may have built it while we waited.
                _build(slim, folder, name)
    return str(folder)


def load_starter(name: str) -> Loaded:
    folder = starter(name)
    return AutoModel.from_pretrained(folder, trust_remote_code=False), DialogueProcessor.from_pretrained(folder)


def _version(slim: Path) -> str:
    files = b"".join(path.read_bytes() for path in sorted(slim.iterdir()) if path.is_file())
    parent = base_of(slim).get("starter")
    return hashlib.sha256(files + (_version(SHIPPED / parent).encode() if parent else b"")).hexdigest()[:16]


def _build(slim: Path, folder: Path, name: str) -> None:
    parent = base_of(slim).get("starter")
    with torch.random.fork_rng(devices=[]):
        model, processor = load_slim(slim, load_starter(parent) if parent else None)
    model.turn_encoder.merge_lora()
    with draft_of(folder) as draft:
        model.save_checkpoint(draft, processor)
        scores = (slim / SCORES_FILE).read_text(encoding="utf-8") if (slim / SCORES_FILE).exists() else ""
        model_card(model.config, name, is_starter=True, more_scores=scores).save(draft / CARD_FILE)

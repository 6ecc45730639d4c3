"""The models that ship with the package. Each folder here holds only the weights that we trained."""

import hashlib
import json
import tempfile
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock
from huggingface_hub import cached_assets_path
from safetensors.torch import load_file, save_file
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedConfig

from ..core.errors import InputError
from ..modeling.base import DialoguePreTrainedModel
from ..modeling.bilstm import BiLstmEncoder, input_table
from ..modeling.card import model_card
from ..modeling.configuration import DialogueConfig
from ..tokenization.processor import DialogueProcessor

SHIPPED = Path(__file__).parent
WEIGHTS_FILE = "trained.safetensors"


def starter_names() -> list[str]:
    return sorted(path.parent.name for path in SHIPPED.glob(f"*/{WEIGHTS_FILE}"))


def starter(name: str) -> str:
    """The path of an ordinary checkpoint folder. It is built once, from our weights and the encoder on the Hub."""
    if name not in starter_names():
        raise InputError(f"unknown starter {name!r}; choose from {', '.join(starter_names())}")
    version = hashlib.sha256(b"".join(path.read_bytes() for path in sorted((SHIPPED / name).iterdir()))).hexdigest()
    folder = cached_assets_path("hf-dialog-models", "starters", name) / version[:16]
    if not folder.exists():
        with FileLock(f"{folder}.lock"), tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            if not folder.exists():  # Another process may have built it while we waited.
                with torch.random.fork_rng(devices=[]):
                    model, processor = load_starter(SHIPPED / name)
                model.save_checkpoint(Path(scratch, name), processor)
                model_card(model.config, name, is_starter=True).save(Path(scratch, name, "README.md"))
                Path(scratch, name).rename(folder)
    return str(folder)


def load_config(name: str) -> DialogueConfig:
    """A model's config, by folder, starter name or Hub id. Its `name_or_path` says where the rest is."""
    if not Path(name).is_dir():
        if name in starter_names():
            name = starter(name)
        elif name.count("/") != 1 or name.startswith((".", "/")):
            raise InputError(f"{name}: not a folder, a Hub id or a starter ({', '.join(starter_names())})")
    config = find_config(name)
    if not isinstance(config, DialogueConfig):
        raise InputError(f"{name}: is a {config.model_type} model, not MIRER or CEICG")
    return config


def find_config(name: str) -> PreTrainedConfig:
    """Any model's config, with an error that says where it was looked for."""
    if Path(name).is_dir() and not Path(name, "config.json").exists():
        raise InputError(f"{name}: has no config.json, so it is not a checkpoint")
    try:
        return AutoConfig.from_pretrained(name, trust_remote_code=False)
    except OSError as error:
        raise InputError.at(
            name if Path(name).is_dir() else f"{name}: no such folder, and on the Hub", error
        ) from error


def load_model(name: str) -> tuple[DialoguePreTrainedModel, DialogueProcessor]:
    """A model and its processor, by folder, starter name or Hub id. Every weight must be there."""
    config = load_config(name)
    name = str(config.name_or_path)
    model, found = AutoModel.from_pretrained(name, config=config, output_loading_info=True, trust_remote_code=False)
    if missing := sorted(found["missing_keys"]):
        raise InputError(f"{name}: {len(missing)} weights are missing, such as {missing[0]}")
    return model, DialogueProcessor.from_pretrained(name)


def save_starter(model: DialoguePreTrainedModel, processor: DialogueProcessor, folder: Path) -> None:
    """Save the trained weights alone, in half precision."""
    folder.mkdir(parents=True, exist_ok=True)
    trained = {name: weight.detach().half() for name, weight in model.named_parameters() if weight.requires_grad}
    save_file(trained, folder / WEIGHTS_FILE)
    model.config.to_json_file(folder / "config.json")
    settings = {key: value for key, value in processor.to_dict().items() if key not in ("auto_map", "processor_class")}
    (folder / "processor.json").write_text(json.dumps(settings, indent=2) + "\n")


def load_starter(folder: Path) -> tuple[DialoguePreTrainedModel, DialogueProcessor]:
    """Join what `save_starter` wrote to the frozen weights that it left out."""
    config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
    model = AutoModel.from_config(config, trust_remote_code=False)
    pretrained: Any
    if parent := (config.provenance or {}).get("started_from"):
        pretrained = load_model(starter(parent))[0].turn_encoder.text_model
    else:
        pretrained = AutoModel.from_pretrained(config.encoder_name, dtype=torch.float32)
    if isinstance(model.turn_encoder.text_model, BiLstmEncoder):
        model.turn_encoder.word_vectors.load_state_dict({"weight": input_table(pretrained)})
    else:
        model.turn_encoder.adopt(pretrained)
    frozen = {name: weight for name, weight in model.named_parameters() if not weight.requires_grad}
    model.load_state_dict(frozen | load_file(folder / WEIGHTS_FILE))
    model.turn_encoder.merge_lora()
    settings = json.loads((folder / "processor.json").read_bytes())
    return model.eval(), DialogueProcessor(AutoTokenizer.from_pretrained(config.encoder_name), **settings)

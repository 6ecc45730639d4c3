"""A slim checkpoint holds only the weights that its base lacks: an encoder on the Hub, or another starter."""

import copy
import hashlib
import json
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase
from transformers.utils import cached_file

from ..core.errors import InputError
from ..modeling.base import DialoguePreTrainedModel
from ..modeling.bilstm import BiLstmEncoder, input_table
from ..modeling.configuration import DialogueConfig
from ..tokenization.processor import DialogueProcessor

WEIGHTS_FILE, BASE_FILE, PROCESSOR_FILE = "trained.safetensors", "base.json", "processor.json"

Loaded = tuple[DialoguePreTrainedModel, DialogueProcessor]


def is_slim(folder: Path) -> bool:
    return (folder / WEIGHTS_FILE).is_file()


def base_of(folder: Path) -> dict[str, Any]:
    """The name of a `starter`; or an `encoder`, its `revision` and the `sha256` of its weights and vocabulary."""
    return json.loads((folder / BASE_FILE).read_bytes())


def save_slim(trained: Loaded, folder: Path, parent: tuple[str, Loaded] | None = None) -> None:
    """Save in half precision. The base is `parent`, a starter after its name, or else the config's encoder."""
    model, processor = trained
    config, base = copy.deepcopy(model.config), {}
    if parent:
        base["starter"], untrained = parent[0], _on_parent(config, parent[1][0])
    else:
        base["encoder"] = name = str(config.encoder_name)
        if not Path(name).is_dir():
            base["revision"] = Path(str(cached_file(name, "config.json"))).parent.name
        encoder, _, base["sha256"] = _download(base)
        untrained = _on_encoder(config, encoder)
    given = _frozen(untrained)
    own = {
        name: weight.detach().half()
        for name, weight in model.named_parameters()
        if name not in given or not torch.equal(weight.cpu(), given[name])
    }
    folder.mkdir(parents=True, exist_ok=True)
    save_file(own, folder / WEIGHTS_FILE)
    model.config.to_json_file(folder / "config.json")
    settings = {key: value for key, value in processor.to_dict().items() if key not in ("auto_map", "processor_class")}
    for file, content in ((PROCESSOR_FILE, settings), (BASE_FILE, base)):
        (folder / file).write_text(json.dumps(content, indent=2) + "\n")


def load_slim(folder: Path, parent: Loaded | None = None) -> Loaded:
    """Join what `save_slim` wrote to the weights that it left out."""
    config: Any = AutoConfig.from_pretrained(folder, trust_remote_code=False)
    if parent:
        model, tokenizer = _on_parent(config, parent[0]), parent[1].tokenizer
    else:
        encoder, tokenizer, checksum = _download(base := base_of(folder))
        if checksum != base["sha256"]:
            raise InputError(f"{base['encoder']}: its weights or words are not those that {folder.name} was trained on")
        model = _on_encoder(config, encoder)
    model.load_state_dict(_frozen(model) | load_file(folder / WEIGHTS_FILE))
    model.turn_encoder.merge_lora()
    return model.eval(), DialogueProcessor(tokenizer, **json.loads((folder / PROCESSOR_FILE).read_bytes()))


def _download(base: dict[str, Any]) -> tuple[PreTrainedModel, PreTrainedTokenizerBase, str]:
    name, revision = base["encoder"], base.get("revision")
    encoder = AutoModel.from_pretrained(name, revision=revision, dtype=torch.float32)
    tokenizer = AutoTokenizer.from_pretrained(name, revision=revision)
    checksum = hashlib.sha256(json.dumps(tokenizer.get_vocab(), sort_keys=True).encode())
    for key, weight in sorted(encoder.named_parameters()):
        if not key.startswith("pooler."):  # Unused, and random where the repository has none.
            checksum.update(weight.detach().numpy())
    return encoder, tokenizer, checksum.hexdigest()


def _on_encoder(config: DialogueConfig, encoder: PreTrainedModel) -> DialoguePreTrainedModel:
    model = AutoModel.from_config(config, trust_remote_code=False)
    if isinstance(model.turn_encoder.text_model, BiLstmEncoder):
        model.turn_encoder.word_vectors.load_state_dict({"weight": input_table(encoder)})
    else:
        model.turn_encoder.adopt(encoder)
    return model


def _on_parent(config: DialogueConfig, parent: DialoguePreTrainedModel) -> DialoguePreTrainedModel:
    model = AutoModel.from_config(config, trust_remote_code=False)
    model.turn_encoder.adopt(parent.turn_encoder.text_model)
    model.turn_encoder.take_pooling(parent.turn_encoder)
    return model


def _frozen(model: DialoguePreTrainedModel) -> dict[str, Any]:
    return {name: weight for name, weight in model.named_parameters() if not weight.requires_grad}

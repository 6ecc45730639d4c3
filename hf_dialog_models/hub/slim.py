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
Parent = tuple[str, Loaded]  # A starter, after its name.


def is_slim(folder: Path) -> bool:
    return (folder / WEIGHTS_FILE).is_file()


def base_of(folder: Path) -> dict[str, Any]:
    """The name of a `starter`; or an `encoder`, its `revision` and the `sha256` of its weights and vocabulary."""
    return json.loads((folder / BASE_FILE).read_bytes())


def check_slim(trained: Loaded, folder: Path, parent: Parent | None = None) -> None:
    """Raise now what `save_slim` would raise after training."""
    with torch.random.fork_rng(devices=[]):
        _base(trained, folder, parent)


def save_slim(trained: Loaded, folder: Path, parent: Parent | None = None) -> None:
    """Save in half precision. The base is `parent` or else the config's encoder."""
    model, processor = trained
    base, given = _base(trained, folder, parent)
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
    """Join what `save_slim` wrote to the weights that it left out. An adapter stays unmerged."""
    config: Any = AutoConfig.from_pretrained(folder, trust_remote_code=False)
    if parent:
        model, tokenizer = _on_parent(config, parent[0]), parent[1].tokenizer
    else:
        encoder, tokenizer, checksum = _download(base := base_of(folder))
        if checksum != base["sha256"]:
            raise InputError(f"{base['encoder']}: its weights or words are not those that {folder.name} was trained on")
        model = _on_encoder(config, encoder)
    trained = {name for name, weight in model.named_parameters() if weight.requires_grad}
    if missing := trained - (weights := load_file(folder / WEIGHTS_FILE)).keys():
        raise InputError(f"{folder}: {len(missing)} weights are missing, such as {min(missing)}")
    model.load_state_dict(model.state_dict() | weights)
    return model.eval(), DialogueProcessor(tokenizer, **json.loads((folder / PROCESSOR_FILE).read_bytes()))


def _base(trained: Loaded, folder: Path, parent: Parent | None) -> tuple[dict[str, Any], dict[str, Any]]:
    """The content of `BASE_FILE`, and the weights that the base supplies."""
    if folder.exists() and not is_slim(folder) and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder}: is not empty, and holds no slim checkpoint to replace")
    config = copy.deepcopy(trained[0].config)
    if parent:
        return {"starter": parent[0]}, _frozen(_on_parent(config, parent[1][0]))
    if (name := config.encoder_name) is None:
        raise InputError(f"{folder}: a slim checkpoint builds on a starter or a named encoder, and this has neither")
    base = {"encoder": name}
    if not Path(name).is_dir():
        base["revision"] = Path(str(cached_file(name, "config.json"))).parent.name
    encoder, tokenizer, base["sha256"] = _download(base)
    if tokenizer.get_vocab() != trained[1].tokenizer.get_vocab():
        raise InputError(f"{folder}: a slim checkpoint takes its words from {name}, and this model has others")
    return base, _frozen(_on_encoder(config, encoder))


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
    else:  # Built from our config, whose `encoder_settings` may have left out layers.
        text_model = AutoModel.from_config(config.encoder_config)
        text_model.load_state_dict(encoder.state_dict(), strict=False)
        model.turn_encoder.adopt(text_model)
    return model


def _on_parent(config: DialogueConfig, parent: DialoguePreTrainedModel) -> DialoguePreTrainedModel:
    model = AutoModel.from_config(config, trust_remote_code=False)
    model.turn_encoder.adopt(parent.turn_encoder.text_model)
    model.turn_encoder.take_pooling(parent.turn_encoder)
    return model


def _frozen(model: DialoguePreTrainedModel) -> dict[str, Any]:
    return {name: weight for name, weight in model.named_parameters() if not weight.requires_grad}

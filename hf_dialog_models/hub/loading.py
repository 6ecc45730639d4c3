"""A model by its name: a folder, a starter or a Hub id."""

from pathlib import Path

from transformers import AutoConfig, AutoModel, PreTrainedConfig, PreTrainedTokenizerBase
from transformers.utils import cached_file

from ..core.errors import InputError
from ..modeling.base import DialoguePreTrainedModel
from ..modeling.configuration import DialogueConfig
from ..tokenization.processor import DialogueProcessor
from .slim import is_slim
from .starters import starter, starter_names


def load_config(name: str) -> DialogueConfig:
    """A model's config, by folder, starter name or Hub id. Its `name_or_path` says where the rest is."""
    if is_slim(Path(name)) or (name in starter_names() and not Path(name).is_dir()):
        name = starter(str(Path(name).absolute()) if Path(name).is_dir() else name)
    elif not Path(name).is_dir() and (name.count("/") != 1 or name.startswith((".", "/"))):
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


def load_model(
    name: str, known: PreTrainedTokenizerBase | None = None
) -> tuple[DialoguePreTrainedModel, DialogueProcessor]:
    """A model and its processor, by folder, starter name or Hub id. Every weight must be there.

    A large vocabulary is slow to load, so the processor shares the `known` tokenizer if that came from equal files.
    """
    config = load_config(name)
    name = str(config.name_or_path)
    model, found = AutoModel.from_pretrained(name, config=config, output_loading_info=True, trust_remote_code=False)
    if missing := sorted(found["missing_keys"]):
        raise InputError(f"{name}: {len(missing)} weights are missing, such as {missing[0]}")
    is_known = known is not None and _tokenizer_files(known.name_or_path) == _tokenizer_files(name)
    shared = {"tokenizer": known} if is_known else {}
    return model, model.fitted_processor(DialogueProcessor.from_pretrained(name, **shared))


def _tokenizer_files(name: str) -> tuple[bytes, bytes]:
    """Their content, but for the note of whether the tokenizer was first read from a folder."""
    words, settings = (Path(str(cached_file(name, f"tokenizer{end}.json"))).read_bytes() for end in ("", "_config"))
    return words, settings.replace(b'"is_local": true', b'"is_local": false')

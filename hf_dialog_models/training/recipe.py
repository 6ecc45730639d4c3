"""A recipe: one flat YAML mapping of run settings, config fields, file options and `TrainingArguments`."""

import difflib
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from itertools import takewhile
from pathlib import Path
from typing import Any, Literal

import yaml
from huggingface_hub.dataclasses import strict
from huggingface_hub.errors import StrictDataclassError
from transformers import PreTrainedConfig, TrainingArguments

from ..core.errors import InputError
from ..core.tasks import LABELS_SUFFIX
from ..corpora import CORPORA
from ..hub.loading import load_config
from ..modeling.kinds import MODELS
from ..reading import ReadOptions
from . import arguments

DERIVED_CONFIG_FIELDS = {"encoder_config", "encoder_name", "calibration", "provenance", "format_version"}
REPEATABLE = {"label", "agents"}
# With only these and the file options, nothing says how to train, so the data decides.
NOT_ABOUT_TRAINING = {
    *("output_dir", "seed", "use_cpu", "bf16", "label_aliases", "negativity_shift", "weaknesses"),
    *("model", "encoder", "start_from", "max_length", "text_rules", "token_window"),
    *("push_to_hub", "hub_model_id", "hub_private_repo", "hub_token", "hub_revision"),
}
AUTOMATIC_START = "mirer"
FILE_PATIENCE_STEPS = 200  # An epoch of a small file is a step or two.


@strict
@dataclass(kw_only=True)
class RunSettings:
    """The recipe keys that belong to neither the model's config nor `TrainingArguments`; see docs/training.md."""

    dataset: str | dict | list
    model: str = "mirer"
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    encoder_settings: dict | None = None
    word_vectors: str | None = None
    start_from: str | None = None
    keep_adapter: bool | None = None
    train_split: str = "train"
    validation_split: str = "validation"
    folds: int | None = None
    extra_train: str | dict | list | None = None
    unlabelled: str | dict | list | None = None
    teacher: str | None = None
    label_aliases: dict[str, str] | None = None
    excerpt_turns: int | None = None
    unpunctuated_share: float | int | None = None
    mistyped_share: float | int | None = None
    pasted_share: float | int | None = None
    paste_from: str | None = None
    most_pastes: int | None = None
    max_length: int | Literal["whole"] | None = None
    text_rules: list[str] | None = None
    encoder_learning_rate: float | int | None = 1e-4
    patience: int | None = 5
    patience_steps: int | None = None
    shift_by_prior: bool = False
    negativity_shift: float | int | None = None
    train_on_every_prefix: bool = False
    weaknesses: str | None = None
    starter_dir: str | None = None

    def __post_init__(self) -> None:
        for key in ("unpunctuated_share", "mistyped_share", "pasted_share"):
            if not 0 <= (getattr(self, key) or 0) <= 1:
                raise InputError(f"{key} must be from 0 to 1")
        if self.pasted_share and not self.paste_from:
            raise InputError("pasted_share needs paste_from, a file of the texts to paste")
        for key in ("excerpt_turns", "most_pastes"):
            if (count := getattr(self, key)) is not None and count < 1:
                raise InputError(f"{key} must be at least 1")


@dataclass
class Recipe:
    run: RunSettings
    config: dict[str, Any] = field(default_factory=dict)
    read_options: dict[str, Any] = field(default_factory=dict)
    training: dict[str, Any] = field(default_factory=dict)
    automatic: bool = False  # It is for `automatic.train`, and `dataset` is a list of files.

    @classmethod
    def load(cls, path: str | Path, overrides: Sequence[str] = ()) -> "Recipe":
        """Read a YAML recipe or, given anything else, make the default recipe for that data.

        `overrides` are command-line words: any more files, and then such as `["--learning_rate", "1e-3"]`.
        """
        if str(path).startswith("--"):
            raise InputError(f"give the recipe or the file first, then {path} and the other settings")
        path = Path(path)
        usual = {"output_dir": f"runs/{path.stem}"}
        if path.suffix in (".yaml", ".yml"):
            settings = _parse_yaml(path.read_text(encoding="utf-8-sig"), str(path))
            if not isinstance(settings, dict):
                raise InputError(f"{path}: a recipe is a mapping of keys to values")
            return cls.from_settings(usual | settings | _parse_overrides(overrides), str(path))

        files = [str(path), *takewhile(lambda word: not word.startswith("--"), overrides)]
        return cls._for_data(files, usual | _parse_overrides(overrides[len(files) - 1 :]))

    @classmethod
    def _for_data(cls, names: list[str], flags: dict[str, Any]) -> "Recipe":
        recipe = cls.from_settings({"dataset": names if names[1:] else names[0]} | flags, names[0])
        run, is_default_kind = recipe.run, recipe.run.model == RunSettings.model
        if CORPORA.keys() & names:
            return recipe
        if is_default_kind and run.encoder != "bilstm" and flags.keys() <= NOT_ABOUT_TRAINING | _keys(ReadOptions):
            start = run.start_from or (None if "encoder" in flags else AUTOMATIC_START)
            return replace(recipe, run=replace(run, dataset=names, start_from=start), automatic=True)
        if is_default_kind and not run.start_from:
            recipe.config.setdefault("use_shortcut", True)  # Else few labels teach only the commonest answer.
        if not flags.keys() & {"patience", "patience_steps"}:
            run.patience_steps = FILE_PATIENCE_STEPS
        return recipe

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any], place: str = "recipe") -> "Recipe":
        if "model" not in settings and isinstance(parent := settings.get("start_from"), str):
            settings = {"model": load_config(parent).model_type.removesuffix("-onnx"), **settings}
        if (model := str(settings.get("model", "mirer"))) not in MODELS:
            raise InputError(f"{place}: model must be one of {', '.join(MODELS)}, not {model!r}")
        config_class: Any = MODELS[model].config_class
        config_keys = _keys(config_class) - _keys(PreTrainedConfig) - DERIVED_CONFIG_FIELDS
        config_keys |= {key for key in settings if str(key).endswith(LABELS_SUFFIX)}
        groups = [_keys(RunSettings), config_keys, _keys(ReadOptions), _keys(TrainingArguments)]
        _check_keys(settings, set().union(*groups), place)
        run, config, read_options, training = ({k: v for k, v in settings.items() if k in keys} for keys in groups)
        try:
            arguments.check_arguments(training)
            config_class(**config)
            ReadOptions(**read_options)
            return cls(RunSettings(**run), config, read_options, arguments.DEFAULTS | training)
        except (StrictDataclassError, InputError) as error:
            raise InputError.at(place, error) from error

    @property
    def settings(self) -> dict[str, Any]:
        """Every key but the Hub token, since these are written to the output folder."""
        settings = asdict(self.run) | self.config | self.read_options | self.training
        return {key: value for key, value in settings.items() if key != "hub_token"}

    def training_arguments(self) -> TrainingArguments:
        return arguments.training_arguments(self.training)


class _Loader(yaml.SafeLoader):
    """Reads `1e-3` as a number, which YAML 1.1 does not."""


_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"^[-+]?\d+\.?\d*[eE][-+]?\d+$"), list("-+0123456789")
)


def _parse_yaml(text: str, place: str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.YAMLError as error:
        raise InputError.at(place, error) from error


def _parse_overrides(words: Sequence[str]) -> dict[str, Any]:
    """`--key value` or `--key=value`, with values in YAML. A bare `--key` is true."""
    given: list[list[str]] = []
    waiting = False
    for word in words:
        if word.startswith("--"):
            name, equals, value = word[2:].partition("=")
            given.append([name.replace("-", "_"), value if equals else "true"])
            waiting = not equals
        elif not waiting:
            raise InputError(f"unexpected argument {word!r}: settings are written --key value")
        else:
            given[-1][1], waiting = word, False
    as_typed = _keys(ReadOptions) | {"output_dir", "eval_strategy", "save_strategy", "logging_strategy"}
    settings = {key: text if key in as_typed else _parse_yaml(text, f"--{key}") for key, text in given}
    return settings | {key: [text for name, text in given if name == key] for key in REPEATABLE & settings.keys()}


def _keys(settings_class: Any) -> set[str]:
    return {setting.name for setting in fields(settings_class) if setting.init}


def _check_keys(settings: Mapping[str, Any], known: set[str], place: str) -> None:
    for key in settings:
        if key not in known:
            hint = "".join(f"; did you mean {match!r}?" for match in difflib.get_close_matches(str(key), known, n=1))
            raise InputError(f"{place}: unknown key {key!r}{hint}")
    if not settings.get("dataset"):
        raise InputError(f"{place}: the key 'dataset' is missing")

"""Knowledge by generation: the reactions that a COMET model writes for an utterance."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import torch
from transformers import AutoModelForSeq2SeqLM, PreTrainedConfig

from ..core.errors import InputError
from .atomic import RELATIONS, join_reactions
from .cache import ReactionCache
from .files import find_model
from .runner import Runner, clip
from .settings import GenerationSettings, check_template

BATCH_TOKENS = 2048  # Counted over all beams.


class CometGenerator:
    key, field_prefix = "generation", "generated"

    def __init__(self, settings: GenerationSettings) -> None:
        self.comet = find_model(
            settings.model,
            settings.revision,
            settings.fingerprints.get("model"),
            role="COMET model",
            remedy="give its folder or Hub id with --comet or comet=",
        )
        self.template = settings.template or _saved_template(self.comet.path)
        check_template(self.template, "knowledge.generation.template")
        self.settings = replace(
            settings,
            template=self.template,
            revision=self.comet.revision,
            fingerprints={"model": self.comet.fingerprint},
        )
        # Every setting counts but those that say where the model is.
        self.cache = ReactionCache(vars(self.settings) | {"model": None, "revision": None})

    @torch.inference_mode()
    def react(self, utterances: Sequence[str]) -> list[list[str]]:
        """One text a relation for each utterance. The best beam is often "none", so all beams are read."""
        runner, beams = self._runner, self.settings.num_beams
        prompts = [self.template.format(head=clip(text), relation=name) for text in utterances for name in RELATIONS]
        reactions = [""] * len(prompts)
        for rows, inputs in runner.batches(prompts, BATCH_TOKENS // beams):
            sequences = runner.model.generate(
                **inputs,
                do_sample=False,
                num_beams=beams,
                num_return_sequences=beams,
                max_new_tokens=self.settings.max_new_tokens,
            )
            for row, tails in zip(rows, sequences.split(beams), strict=True):
                reactions[row] = join_reactions(runner.tokenizer.batch_decode(tails, skip_special_tokens=True))
        return [reactions[start : start + len(RELATIONS)] for start in range(0, len(prompts), len(RELATIONS))]

    @cached_property
    def _runner(self) -> Runner:
        return Runner(AutoModelForSeq2SeqLM, self.comet.path, self.settings.dtype)


def _saved_template(folder: Path) -> str:
    config, _ = PreTrainedConfig.get_config_dict(folder)
    if "prompt_template" not in config:
        raise InputError(
            f"{folder} records no prompt: set knowledge.generation.template, as in '{{head}} {{relation}}'"
        )
    return config["prompt_template"]

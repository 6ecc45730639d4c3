"""Peak memory on the longest inputs, on a CPU: `python -m benchmarks.memory CASE`, a process a case."""

import resource
import sys
from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from transformers import AutoConfig, PreTrainedConfig

from hf_dialog_models import DialogueCollator
from hf_dialog_models.core.turns import MAX_TURNS
from hf_dialog_models.modeling.base import DialoguePreTrainedModel
from hf_dialog_models.modeling.bilstm import BiLstmEncoderConfig
from hf_dialog_models.modeling.kinds import MODELS
from hf_dialog_models.modeling.predict import predict_logits

WORDS = 1000
MINILM = AutoConfig.for_model("bert", hidden_size=384, num_hidden_layers=6, intermediate_size=1536)
TASKS = {"first": list("abcdefghijkl"), "second": list("abcdefg")}
SETTINGS = {"mirer": {"use_shortcut": True}, "ceicg": {"use_addressee": True}}
random = np.random.default_rng(0)


def build(kind: str, encoder: PreTrainedConfig) -> DialoguePreTrainedModel:
    model = MODELS[kind]
    return model(model.config_class(encoder_config=encoder, tasks=TASKS, **SETTINGS[kind]))


def dialogue(kind: str, turns: int) -> dict:
    row = {"speaker_ids": random.integers(3, size=turns).tolist()}
    row["input_ids"] = [random.integers(WORDS, size=length).tolist() for length in random.geometric(1 / 16, turns)]
    return row | ({"addressee_ids": row["speaker_ids"][::-1]} if kind == "ceicg" else {})


def train(kind: str) -> None:
    """One step on ten conversations of 300 turns, tuning an encoder of MiniLM's size."""
    model = build(kind, MINILM).train()
    rows = [dialogue(kind, 300) | {"labels": [[0, 1]] * 300} for _ in range(10)]
    model(**DialogueCollator(0)(rows)).loss.backward()
    torch.optim.AdamW(model.parameters()).step()


def label(kind: str) -> None:
    """The longest conversation allowed, from its turns' vectors."""
    row = dialogue(kind, MAX_TURNS) | {"turn_vectors": torch.randn(MAX_TURNS, MINILM.hidden_size)}
    predict_logits(build(kind, MINILM).eval(), [row], 0)


def stream() -> None:
    """Many chunks of short conversations through the BiLSTM, whose shapes vary most. The peak should level off."""
    model = build("mirer", BiLstmEncoderConfig(vocab_size=WORDS)).eval()
    for chunk in range(1, 41):
        predict_logits(model, [dialogue("mirer", turns) for turns in random.geometric(1 / 10, 200)], 0)
        if chunk in (1, 10, 20):
            print(f"after {chunk} chunks: {peak_megabytes():,} MB")


def peak_megabytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


CASES: dict[str, Callable[[], None]] = {
    f"{work.__name__}-{kind}": partial(work, kind) for work in (train, label) for kind in MODELS
} | {"stream": stream}

if __name__ == "__main__":
    CASES[sys.argv[1]]()
    print(f"{sys.argv[1]}: {peak_megabytes():,} MB at the peak")

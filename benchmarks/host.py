"""Everything but the model, file to file, against the tokenizer alone on the same turns."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import torch

from hf_dialog_models.inference.labeller import Labeller
from hf_dialog_models.inference.loading import load_labeller

from .labelling import file_to_file, sample_dialogues
from .timing import Stopwatch, Work


def compare(stopwatch: Stopwatch, model: str, corpus: str, count: int) -> Iterator[dict[str, Any]]:
    """The tokenizer is timed twice: as people call it, and as its Rust core with nothing around it."""
    labeller, dialogues = without_model(model), pd.DataFrame(sample_dialogues(corpus, count, "train"))
    turns = dialogues.explode(["utterances", "speakers"]).set_axis(["conversation_id", "text", "speaker"], axis=1)
    turns = turns.drop_duplicates("text")  # We would gain from repeats, and the tokenizer would not.
    texts = list(turns["text"])
    tokenizer: Any = labeller.predictors[0].processor.tokenizer
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        turns.to_csv(folder / "in.csv", index=False)
        turns.to_parquet(folder / "in.parquet", index=False)
        turns.to_json(folder / "in.jsonl", orient="records", lines=True)
        sides: dict[str, Work] = {
            "tokenizer(texts)": partial(tokenizer, texts),
            "its core": lambda: [each.ids for each in tokenizer.backend_tokenizer.encode_batch_fast(texts)],
        }
        for kind in ("csv", "jsonl", "parquet"):
            sides[f"{kind} to {kind}"] = partial(file_to_file, labeller, folder / f"in.{kind}", folder / f"out.{kind}")
        grouped = turns.groupby("conversation_id", sort=False).agg(list).set_axis(["utterances", "speakers"], axis=1)
        grouped.to_json(folder / "dialogues.jsonl", orient="records", lines=True)
        sides["a dialogue a line"] = partial(file_to_file, labeller, folder / "dialogues.jsonl", folder / "out.jsonl")
        seconds = stopwatch.interleaved(*sides.values())
    for name, own in zip(sides, seconds, strict=True):
        ratios = {"of_tokenizer": own / seconds[0], "of_its_core": own / seconds[1]}
        yield {"name": name, "turns": len(texts), "us_a_turn": 1e6 * own / len(texts)} | ratios


def without_model(name: str) -> Labeller:
    """The encoder's layers and the head do no work. Padding, grouping and all the rest run as they do."""
    labeller = load_labeller(name)
    model: Any = labeller.predictors[0].model.cpu()
    size, tasks = model.config.encoder_config.hidden_size + bool(model.config.token_window), model.config.predicted
    model.turn_encoder.encode_group = lambda input_ids, _: torch.zeros(len(input_ids), size)
    model.forward = lambda speaker_ids, **_: {
        f"{task}_logits": torch.rand(*speaker_ids.shape, len(labels)) for task, labels in tasks.items()
    }
    return labeller

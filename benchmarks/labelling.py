"""Labelling a corpus's test dialogues, against a stock `text-classification` pipeline on the same encoder.

The stock pipeline gives one label a turn, without context. Its head is untrained, which costs the same.
"""

import json
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import torch
from transformers import pipeline

from hf_dialog_models.hub.loading import load_model
from hf_dialog_models.inference.annotate import annotate
from hf_dialog_models.inference.pipelines import load_pipeline
from hf_dialog_models.training.sources import Source

from .timing import Stopwatch, Work

BATCH_SIZES = {"cpu": (1, 4, 8, 16, 32, 64), "cuda": (64, 256, 1024)}


def compare(stopwatch: Stopwatch, corpus: str, count: int) -> Iterator[dict[str, Any]]:
    device = torch.device(stopwatch.device)
    dialogues = sample_dialogues(corpus, count)
    texts = [text for dialogue in dialogues for text in dialogue["utterances"]]
    ours = load_pipeline("mirer", device)
    stock = pipeline("text-classification", model=ours.model.config.encoder_name, device=device)

    def stock_work(texts: list[str], size: int) -> Work:
        return partial(stock, texts, batch_size=size, truncation=True)

    sample, sizes = texts[: 4 * max(BATCH_SIZES[device.type])], BATCH_SIZES[device.type]
    stock_size = fastest(stopwatch, partial(stock_work, sample), sizes)
    bare_size = fastest(stopwatch, partial(bare_encoder, stock, texts[:: 4 if device.type == "cpu" else 1]), sizes[-3:])
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "in.jsonl"), Path(folder, "out.jsonl")
        source.write_text("".join(json.dumps(dialogue) + "\n" for dialogue in dialogues))
        sides: dict[str, Work] = {
            f"stock pipeline, batch {stock_size}": stock_work(texts, stock_size),
            f"bare encoder, sorted, batch {bare_size}": bare_encoder(stock, texts, bare_size),
            "pipeline": partial(ours, dialogues),
            "annotate, model loaded": partial(annotate, source, lambda: [ours], output),
            "mirer-fast": partial(load_pipeline("mirer-fast", device), dialogues),
        }
        if device.type == "cpu":
            sides |= {name: partial(exported, dialogues) for name, exported in onnx_pipelines(Path(folder))}
        seconds = stopwatch.interleaved(*sides.values())
    for name, own in zip(sides, seconds, strict=True):
        yield {"name": name, "speedup": seconds[0] / own, "of_bare": seconds[1] / own, "turns_a_s": len(texts) / own}


def sample_dialogues(corpus: str, count: int) -> list[dict[str, Any]]:
    records = Source(corpus).split("test").records[:count]
    return [{key: record[key] for key in ("id", "utterances", "speakers")} for record in records]


def fastest(stopwatch: Stopwatch, work: Callable[[int], Work], sizes: Iterable[int]) -> int:
    return min(sizes, key=lambda size: stopwatch.interleaved(work(size), rounds=1))


def bare_encoder(stock: Any, texts: list[str], size: int) -> Work:
    """The encoder alone, on batches that are tokenised and sorted beforehand."""
    ordered = sorted(texts, key=lambda text: len(stock.tokenizer.tokenize(text)))
    batches = [
        stock.tokenizer(ordered[start : start + size], padding=True, truncation=True, return_tensors="pt")
        for start in range(0, len(ordered), size)
    ]
    batches = [batch.to(stock.device) for batch in batches]
    return torch.inference_mode()(lambda: [stock.model.base_model(**batch).pooler_output for batch in batches])


def onnx_pipelines(folder: Path) -> Iterator[tuple[str, Any]]:
    from hf_dialog_models.inference.onnx.export import export

    for precision in ("fp32", "int8"):
        export(*load_model("mirer"), folder / precision, int8=precision == "int8")
        yield f"ONNX {precision}", load_pipeline(str(folder / precision), torch.device("cpu"))

"""Labelling a corpus's test dialogues, against a stock `text-classification` pipeline on the same encoder.

The stock pipeline gives one label a turn, without context, and gets its turns sorted by length and its best batch size.
Its head is untrained, which costs the same. Ours encodes a repeated turn once, so each row gives the share of those,
and the last two run the same dialogues with every second turn taken from a few templates.
"""

import json
import random
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any

import torch
from transformers import pipeline

from hf_dialog_models.core.records import to_records
from hf_dialog_models.core.turns import chunks
from hf_dialog_models.hub.loading import load_model
from hf_dialog_models.inference.labeller import Labeller
from hf_dialog_models.inference.loading import load_pipeline
from hf_dialog_models.modeling.predict import TURNS_AT_ONCE
from hf_dialog_models.reading import open_turns
from hf_dialog_models.reporting import write
from hf_dialog_models.training.sources import Source

from .timing import Stopwatch, Work

BATCH_SIZES = {"cpu": (8, 16, 32, 64), "cuda": (64, 256, 1024)}
TEMPLATES = 10


def compare(stopwatch: Stopwatch, corpus: str, count: int) -> Iterator[dict[str, Any]]:
    device = torch.device(stopwatch.device)
    dialogues = sample_dialogues(corpus, count)
    texts = texts_of(dialogues)
    ours = load_pipeline("mirer", device)
    with_forecast = Labeller(ours.predictor, load_pipeline("ceicg", device).predictor)
    stock: Any = pipeline("text-classification", model=ours.model.config.encoder_name, device=device)

    def stock_work(texts: list[str], size: int) -> Work:
        return partial(
            stock, sorted(texts, key=lambda text: len(stock.tokenizer.tokenize(text))), batch_size=size, truncation=True
        )

    sample, sizes = texts[:: 4 if device.type == "cpu" else 1], BATCH_SIZES[device.type]
    stock_size = fastest(stopwatch, partial(stock_work, sample), sizes)
    bare_size = fastest(stopwatch, partial(bare_encoder, stock, sample), sizes[-3:])
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "in.jsonl"), Path(folder, "out.jsonl")
        source.write_text("".join(json.dumps(dialogue) + "\n" for dialogue in dialogues))
        sides: dict[str, Work] = {
            f"stock pipeline, batch {stock_size}": stock_work(texts, stock_size),
            f"bare encoder, sorted, batch {bare_size}": bare_encoder(stock, texts, bare_size),
            "pipeline": partial(ours, dialogues),
            "annotate, model loaded": partial(file_to_file, Labeller(ours.predictor), source, output),
            "the same with a forecast": partial(file_to_file, with_forecast, source, output),
            "mirer-fast": partial(load_pipeline("mirer-fast", device), dialogues),
        }
        if device.type == "cpu":
            sides |= {name: partial(exported, dialogues) for name, exported in onnx_pipelines(Path(folder))}
        seconds = stopwatch.interleaved(*sides.values())
    for row, own in zip(rows(sides, seconds, texts), seconds, strict=True):
        yield row | {"of_bare": seconds[1] / own}

    templated = with_templates(dialogues)
    sides = {
        "stock pipeline, templates": stock_work(texts_of(templated), stock_size),
        "pipeline, templates": partial(ours, templated),
    }
    yield from rows(sides, stopwatch.interleaved(*sides.values()), texts_of(templated))


def rows(names: Iterable[str], seconds: list[float], texts: list[str]) -> Iterator[dict[str, Any]]:
    repeats = 1 - len(set(texts)) / len(texts)
    for name, own in zip(names, seconds, strict=True):
        yield {"name": name, "speedup": seconds[0] / own, "turns_a_s": len(texts) / own, "repeats": repeats}


def texts_of(dialogues: list[dict[str, Any]]) -> list[str]:
    return [text for dialogue in dialogues for text in dialogue["utterances"]]


def with_templates(dialogues: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """As if the second speaker had only a few stock replies."""
    templates = cycle(random.Random(0).choices(texts_of(dialogues), k=TEMPLATES))
    return [
        dialogue
        | {"utterances": [next(templates) if turn % 2 else text for turn, text in enumerate(dialogue["utterances"])]}
        for dialogue in dialogues
    ]


def file_to_file(labeller: Labeller, source: Path, output: Path) -> None:
    """What `hf-dialog annotate` does once its models are loaded."""
    with open_turns(source) as turns:
        write(map(labeller, chunks(turns, TURNS_AT_ONCE)), output, title=turns.name)


def sample_dialogues(corpus: str, count: int, split: str = "test") -> list[dict[str, Any]]:
    return to_records(Source(corpus).split(split).table, [])[:count].to_pylist()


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

"""An engine's example on a local cluster, from Parquet to Parquet: two workers against one.

A job this short is much taken up with loading, so the rate is also given from when each worker has done a bucket.
"""

import os
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from hf_dialog_models.hub.loading import load_config

from .clusters import local_cluster
from .labelling import sample_dialogues

BUCKETS = 32  # So many that neither worker is left alone for long at the end.


def compare(engine: str, model: str, dialogues: int) -> Iterator[dict[str, Any]]:
    turns = pd.DataFrame(
        {"conversation": dialogue["id"], "turn": turn, "speaker": speaker, "text": text}
        for dialogue in sample_dialogues("dailydialog", dialogues)
        for turn, (speaker, text) in enumerate(zip(dialogue["speakers"], dialogue["utterances"], strict=True))
    )
    model, rates = str(load_config(model).name_or_path), []
    for workers in (1, 2):
        with ProcessPoolExecutor(1, get_context("fork")) as process:
            seconds, buckets = process.submit(job, engine, workers, model, turns).result()
        rates.append(loaded_rate(buckets, workers))
        found = {"workers": workers, "model_loads": buckets["process"].nunique(), "whole_job_s": seconds}
        yield found | {"loaded_turns_a_s": rates[-1], "speedup": rates[-1] / rates[0]}


def job(engine: str, workers: int, model: str, turns: pd.DataFrame) -> tuple[float, pd.DataFrame]:
    """Its seconds, and who labelled each bucket when."""
    with TemporaryDirectory() as folder, local_cluster(engine, workers) as example:
        source, notes, label = f"{folder}/in.parquet", Path(folder, "notes.csv"), example.label

        def timed_label(bucket: pd.DataFrame, model: str) -> pd.DataFrame:
            start, labelled = time.time(), label(bucket, model)
            with notes.open("a") as file:
                file.write(f"{os.getpid()},{start},{time.time()},{len(bucket)}\n")
            return labelled

        turns.to_parquet(source, index=False)
        example.label, start = timed_label, time.time()
        example.main(source, f"{folder}/out", model, len(turns) // BUCKETS + 1)
        return time.time() - start, pd.read_csv(notes, names=["process", "start", "end", "turns"])


def loaded_rate(buckets: pd.DataFrame, workers: int) -> float:
    """Turns a second, waits between buckets included. A bucket that was under way at the start counts in part."""
    loaded = buckets.groupby("process")["end"].min().nsmallest(workers).max()
    shares = ((buckets["end"] - loaded) / (buckets["end"] - buckets["start"])).clip(0, 1)
    return float((shares * buckets["turns"]).sum() / (buckets["end"].max() - loaded))

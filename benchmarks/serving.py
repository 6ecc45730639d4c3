"""`hf-dialog serve` under 32 clients, against the pipeline offline and against a plain FastAPI wrapper around it.

Servers run in processes of their own, on loopback. A request is one dialogue, and none is sent twice.
"""

import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import uvicorn
from fastapi import FastAPI

from hf_dialog_models.inference.loading import load_pipeline
from hf_dialog_models.inference.server.address import listen, url_of

from .labelling import sample_dialogues
from .timing import Stopwatch

CLIENTS = 32


def compare(stopwatch: Stopwatch, model: str, count: int) -> Iterator[dict[str, Any]]:
    dialogues = sample_dialogues("dailydialog", CLIENTS + count)
    warm_up, dialogues = dialogues[:CLIENTS], dialogues[CLIENTS:]
    turns, offline = sum(len(dialogue["utterances"]) for dialogue in dialogues), load_pipeline(model)
    offline(warm_up)
    least = stopwatch.seconds(partial(offline, dialogues))
    for name, words in {"hf-dialog serve": ours(model), "plain wrapper": [__name__, model]}.items():
        with running(words) as (process, port):
            send(port, warm_up)
            clock = (lambda: sum(process.cpu_times()[:2])) if stopwatch.cpu_time else time.perf_counter
            start = clock()
            p50, p99 = 1e3 * np.percentile(send(port, dialogues), [50, 99])
            seconds = clock() - start
        yield {"name": name, "turns_a_s": turns / seconds, "of_offline": least / seconds, "p50_ms": p50, "p99_ms": p99}


def memory(model: str, requests: int) -> Iterator[dict[str, Any]]:
    """Every request has a new text."""
    with running(ours(model)) as (process, port):
        for start in range(0, requests, step := max(1, requests // 10)):
            send(port, [[f"Where is order {number}?"] for number in range(start, start + step)])
            yield {"name": f"{start + step:,} requests", "resident_mib": process.memory_info().rss / 2**20}


def ours(model: str) -> list[str]:
    return ["hf_dialog_cli", "serve", "--model", model, "--port", "0"]


@contextmanager
def running(words: list[str]) -> Iterator[tuple[psutil.Process, int]]:
    command, root = [sys.executable, "-m", *words], Path(__file__).parents[1]
    with psutil.Popen(command, cwd=root, stderr=subprocess.PIPE, text=True) as process:
        try:
            found = (re.match(r"Serving on http://127\.0\.0\.1:(\d+)", line) for line in process.stderr)
            yield process, int(next(filter(None, found))[1])
        finally:
            process.terminate()


def send(port: int, dialogues: list[Any]) -> list[float]:
    """Each request's seconds. A client sends its next as soon as it has an answer."""
    waiting, seconds = iter(dialogues), []

    def client(_: int) -> None:
        with closing(HTTPConnection("127.0.0.1", port)) as connection:
            for dialogue in waiting:
                start, body = time.perf_counter(), json.dumps({"inputs": dialogue}).encode()
                connection.request("POST", "/annotate", body, {"Content-Type": "application/json"})
                if not isinstance(answer := json.load(connection.getresponse()), list):
                    raise RuntimeError(answer)
                seconds.append(time.perf_counter() - start)

    with ThreadPoolExecutor(CLIENTS) as threads:
        list(threads.map(client, range(CLIENTS)))
    return seconds


if __name__ == "__main__":
    app, pipeline, listener = FastAPI(), load_pipeline(sys.argv[1]), listen("127.0.0.1", 0, None)

    @app.post("/annotate")
    def annotate(body: dict) -> list:
        return pipeline(body["inputs"])

    print(f"Serving on {url_of(listener)}", file=sys.stderr)
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])

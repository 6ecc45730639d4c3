"""A whole `annotate` of nine turns, against processes that only load what it cannot do without."""

import os
import resource
import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hf_dialog_models import starter

from .timing import Stopwatch

CHAT = Path(__file__).parents[1] / "examples/support-chat.txt"
ANNOTATE = ["-m", "hf_dialog_cli", "annotate", str(CHAT)]
# Each step adds to those before. The garbage collector is off, and nothing is freed at the end.
FLOOR = {
    "import torch": "import torch",
    "and transformers' BERT": "from transformers import AutoTokenizer, BertModel",
    "and load the tokenizer": "words = AutoTokenizer.from_pretrained({folder!r})",
}


def compare(stopwatch: Stopwatch, rounds: int) -> Iterator[dict[str, Any]]:
    script, sides = "import gc, os; gc.disable()", {}
    for name, step in FLOOR.items():
        script += "; " + step.format(folder=starter("mirer"))
        sides[name] = ["-c", f"{script}; os._exit(0)"]
    starter("ceicg")
    sides |= {"annotate": ANNOTATE, "annotate --forecast": [*ANNOTATE, "--forecast"]}
    timings = [[seconds(stopwatch, words) for words in sides.values()] for _ in range(rounds)]
    for name, own in zip(sides, zip(*timings, strict=True), strict=True):
        yield {"name": name, "seconds": statistics.median(own)}


def seconds(stopwatch: Stopwatch, words: list[str]) -> float:
    def run() -> None:  # An installed package has its bytecode.
        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
        subprocess.run([sys.executable, *words], env=environment, input=b"", capture_output=True, check=True)

    before = children_s_cpu_time()
    elapsed = stopwatch.seconds(run)
    return children_s_cpu_time() - before if stopwatch.cpu_time else elapsed


def children_s_cpu_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime

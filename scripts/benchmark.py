"""Measure the package against what people would use instead. `benchmark.py --help` lists the comparisons."""

import json
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

import torch
import typer
from rich.console import Console
from rich.table import Table

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))  # `benchmarks` is not installed with the package.

from benchmarks.timing import Stopwatch

Device = Annotated[str, typer.Option(help="Where both sides run, such as cpu or cuda.")]
Threads = Annotated[int | None, typer.Option(min=1, help="Torch's threads, for both sides.")]
CpuTime = Annotated[bool, typer.Option("--cpu-time", help="On a busy machine: one thread, and only its own time.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print a JSON list in place of the table.")]

app = typer.Typer(add_completion=False, no_args_is_help=True)


# Each command imports its own comparison, so that none pays for another's peer.
@app.command()
def hgt(
    quick: Annotated[bool, typer.Option("--quick", help="Fewer rounds, and only the speed-ups.")] = False,
    device: Device = "cpu",
    threads: Threads = None,
    cpu_time: CpuTime = False,
    as_json: AsJson = False,
) -> None:
    """One HGT layer, forward and backward, against PyTorch Geometric's HGTConv."""
    from benchmarks.hgt import compare

    report(compare(set_up(device, threads, cpu_time), quick), as_json)


@app.command()
def epoch(
    batches: Annotated[int | None, typer.Option(min=1, help="Stop after this many batches.")] = None,
    batch_size: Annotated[int, typer.Option(min=1, help="Dialogues a batch.")] = 16,
    device: Device = "cpu",
    threads: Threads = None,
    cpu_time: CpuTime = False,
    as_json: AsJson = False,
) -> None:
    """A training epoch of MIRER (BiLSTM) on DailyDialog, against the same model from stock parts."""
    from benchmarks.epoch import compare

    report([compare(set_up(device, threads, cpu_time), batches, batch_size)], as_json)


@app.command()
def labelling(
    corpus: str = "dailydialog",
    dialogues: Annotated[int, typer.Option(min=1, help="How many of its test dialogues.")] = 250,
    device: Device = "cpu",
    threads: Threads = None,
    cpu_time: CpuTime = False,
    as_json: AsJson = False,
) -> None:
    """The pipeline, annotate, ONNX and mirer-fast, against a stock text-classification pipeline."""
    from benchmarks.labelling import compare

    report(compare(set_up(device, threads, cpu_time), corpus, dialogues), as_json)


@app.command()
def host(
    model: str = "mirer",
    corpus: str = "dailydialog",
    dialogues: Annotated[int, typer.Option(min=1, help="How many of its training dialogues.")] = 5000,
    cpu_time: CpuTime = False,
    as_json: AsJson = False,
) -> None:
    """Everything but the model, file to file, against the tokenizer alone."""
    from benchmarks.host import compare

    report(compare(set_up("cpu", None, cpu_time), model, corpus, dialogues), as_json)


@app.command()
def startup(
    rounds: Annotated[int, typer.Option(min=1)] = 3, cpu_time: CpuTime = False, as_json: AsJson = False
) -> None:
    """A whole annotate of nine turns, against loading torch, transformers and the tokenizer."""
    from benchmarks.startup import compare

    report(compare(set_up("cpu", None, cpu_time), rounds), as_json)


@app.command()
def scaling(
    engine: Annotated[Literal["ray", "spark"], typer.Argument()] = "ray",
    model: str = "mirer",
    dialogues: Annotated[int, typer.Option(min=1, help="How many of DailyDialog's test dialogues.")] = 300,
    as_json: AsJson = False,
) -> None:
    """Two workers of a local cluster, against one."""
    from benchmarks.scaling import compare

    set_up("cpu", 1)
    report(compare(engine, model, dialogues), as_json)


@app.command()
def serving(
    model: str = "mirer",
    dialogues: Annotated[int, typer.Option(min=1, help="How many of DailyDialog's test dialogues.")] = 500,
    memory: Annotated[int | None, typer.Option(min=1, help="Instead, watch memory over so many requests.")] = None,
    cpu_time: CpuTime = False,
    as_json: AsJson = False,
) -> None:
    """The server under 32 clients, against the pipeline offline and a plain FastAPI wrapper."""
    from benchmarks import serving

    stopwatch = set_up("cpu", None, cpu_time)
    if cpu_time:
        os.environ["OMP_NUM_THREADS"] = "1"  # For the servers.
    report(serving.memory(model, memory) if memory else serving.compare(stopwatch, model, dialogues), as_json)


@app.command()
def prefixes(dialogues: int = 10, device: Device = "cpu", threads: Threads = None, as_json: AsJson = False) -> None:
    """CEICG's forecast after each turn of Topical-Chat, against running each prefix alone."""
    from benchmarks import conversations

    report([conversations.prefixes(set_up(device, threads), dialogues)], as_json)


@app.command()
def live(device: Device = "cpu", threads: Threads = None, as_json: AsJson = False) -> None:
    """One new turn of a live conversation, against labelling the conversation again."""
    from benchmarks import conversations

    report(conversations.live(set_up(device, threads)), as_json)


@app.command()
def length(device: Device = "cpu", threads: Threads = None, as_json: AsJson = False) -> None:
    """One conversation of 10,000 turns, against one of 1,000."""
    from benchmarks import conversations

    report(conversations.length(set_up(device, threads)), as_json)


def set_up(device: str, threads: int | None, cpu_time: bool = False) -> Stopwatch:
    if cpu_time and (device != "cpu" or threads not in (None, 1)):
        raise typer.BadParameter("--cpu-time measures one CPU thread")
    if threads or cpu_time:
        torch.set_num_threads(threads or 1)
    return Stopwatch(device, cpu_time)


def report(results: Iterable[dict[str, Any]], as_json: bool) -> None:
    rows = [{key: round(cell, 2) if isinstance(cell, float) else cell for key, cell in row.items()} for row in results]
    if as_json:
        print(json.dumps(rows))
        return
    columns = list(dict.fromkeys(key for row in rows for key in row))
    table = Table(*columns, caption=f"torch {torch.__version__}, {torch.get_num_threads()} thread(s)")
    for row in rows:
        table.add_row(*(str(row.get(column, "")) for column in columns))
    Console().print(table)


if __name__ == "__main__":
    app()

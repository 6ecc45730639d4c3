"""Processor time of summaries, writers and the report, on generated support chats that are already labelled.

python -m benchmarks.reporting [order] [summaries] [writers] [report]
"""

import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
from playwright.sync_api import sync_playwright

from hf_dialog_models.core.turns import AGENT, CUSTOMER, chunks, with_columns
from hf_dialog_models.reporting import summarize, to_frame, write

TURNS_A_CHAT, WORDS_A_TURN, AGENTS = 10, 12, 50
TASKS = {"act": 4, "emotion": 7, "next_emotion": 7}


def chats(count: int) -> pa.Table:
    """`count` turns over a year, with a new customer in each chat and three columns of the user's own."""
    generator, row = np.random.default_rng(0), np.arange(count)
    chat, turn = np.divmod(row, TURNS_A_CHAT)
    words = np.array(["".join(generator.choice(list("aeioustnrl"), 2 + word % 6)) for word in range(5_000)], object)
    customers, agents = np.char.add("customer ", chat.astype(str)), np.char.add("agent ", (chat % AGENTS).astype(str))
    columns = {
        "dialogue_id": np.char.add("T-", chat.astype(str)),
        "turn": turn,
        "speaker": np.where(turn % 2, agents, customers),
        "role": np.where(turn % 2, AGENT, CUSTOMER),
        "time": np.datetime64("2026-01-01", "us") + (row * 365 * 86_400 // count).astype("timedelta64[s]"),
        "text": [" ".join(generator.choice(words, WORDS_A_TURN)) for _ in row],
        "addressee": np.where(turn % 2, customers, agents),
        "row": row,
        "input:product": words[chat % 20],
        "input:order": chat,
        "input:message": row.astype(str),
        "negativity": generator.beta(0.5, 3, count),
        "next_negativity": generator.beta(0.5, 3, count),
        "truncated": np.full(count, False),
    }
    for task, size in TASKS.items():
        scores, labels = generator.dirichlet(np.full(size, 0.5), count), words[:size]
        columns |= {task: labels[scores.argmax(1)], f"{task}_score": scores.max(1)}
        columns[f"{task}_scores"] = pa.StructArray.from_arrays(list(scores.T), list(labels))
    return pa.table(columns)


@contextmanager
def timed(name: str) -> Iterator[None]:
    start = time.process_time()
    yield
    print(f"{name}: {time.process_time() - start:.2f} s", flush=True)


def order(folder: Path) -> None:
    """The worst case: every chat's first turn comes before any chat's second. Arrow's peak is the process's own."""
    table = chats(2_000)
    chat, turn = np.divmod(np.arange(len(table)), TURNS_A_CHAT)
    for count in (100_000, 1_000_000):
        rows = (turn * count // TURNS_A_CHAT + first + chat for first in range(0, count // TURNS_A_CHAT, chat[-1] + 1))
        with timed(f"{count:,} interleaved turns to .parquet"):
            write((with_columns(table, {"row": row}) for row in rows), folder / "order.parquet", title="chats")
        print(f"  Arrow's peak memory: {pa.default_memory_pool().max_memory() / 2**20:.0f} MiB")


def summaries(_: Path) -> None:
    turns = to_frame(chats(1_000_000))
    for by in ("conversation", "speaker", "agent", "day", "week", "product"):
        with timed(f"1,000,000 turns by {by}"):
            summarize(turns, by)


def writers(folder: Path) -> None:
    table = chats(100_000)
    for suffix in (".jsonl", ".csv", ".parquet", ".xlsx", ".html"):
        with timed(f"100,000 turns to {suffix}"):
            write(chunks([table], 2_000), folder / f"turns{suffix}", title="chats")


def report(folder: Path) -> None:
    """Each step lasts until its result is laid out. Processor time is that of the page's process."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        for count in (10_000, 100_000):
            write([chats(count)], path := folder / f"{count}.html", title="chats")
            print(f"{count:,} turns, {path.stat().st_size / 1e6:.1f} MB, Chromium {browser.version}")
            page = browser.new_page(offline=True)
            session = page.context.new_cdp_session(page)
            session.send("Performance.enable")
            before = 0.0
            for name, place in {"open": "", "rank": "#sort=mean_negativity", "search": "#q=tun"}.items():
                start = time.perf_counter()
                page.goto(path.as_uri() + place)
                page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
                elapsed = time.perf_counter() - start
                metrics = session.send("Performance.getMetrics")["metrics"]
                used = next(metric["value"] for metric in metrics if metric["name"] == "ProcessTime")
                print(f"  {name}: {used - before:.2f} s of processor time, {elapsed:.2f} s on the clock")
                before = used


if __name__ == "__main__":
    parts = {part.__name__: part for part in (order, summaries, writers, report)}
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or parts:
            parts[name](Path(folder))

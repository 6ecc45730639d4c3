"""Label together the requests that arrived while the model was busy."""

import asyncio
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import pyarrow as pa

from ...core.turns import join
from ..dicts import Turn

MAX_WAITING = 256
BATCH_TURNS = 1024

Waiting = tuple[pa.Table, asyncio.Future[list[Turn]]]


class Batcher:
    """A lone request waits for nothing. The model runs on one thread, so that the event loop stays free."""

    def __init__(self, label: Callable[[pa.Table], list[Turn]]) -> None:
        self._label, self._thread = label, ThreadPoolExecutor(1)
        self._waiting: deque[Waiting] = deque()
        self._worker: asyncio.Task | None = None

    @property
    def is_full(self) -> bool:
        return len(self._waiting) >= MAX_WAITING

    async def __call__(self, table: pa.Table) -> list[Turn]:
        result = asyncio.get_running_loop().create_future()
        self._waiting.append((table, result))
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return await asyncio.shield(result)

    async def _work(self) -> None:
        while self._waiting:
            batch, turns = list[Waiting](), 0
            while self._waiting and (not batch or turns + len(self._waiting[0][0]) <= BATCH_TURNS):
                batch.append(self._waiting.popleft())
                turns += len(batch[-1][0])
            try:
                joined = join(table for table, _ in batch)
                answers = iter(await asyncio.get_running_loop().run_in_executor(self._thread, self._label, joined))
            except Exception as error:  # Those who wait are told, and later requests are still served.
                for _, result in batch:
                    result.set_exception(error)
            else:
                for table, result in batch:
                    result.set_result(list(islice(answers, len(table))))

"""Time competing pieces of work in turns, so that a machine's changing load falls on all alike."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch.profiler import ProfilerActivity, profile

Work = Callable[[], object]


@dataclass(frozen=True)
class Stopwatch:
    """`cpu_time` counts only this process's time. That suits a busy machine and one thread, and nothing else."""

    device: str = "cpu"
    cpu_time: bool = False

    def seconds(self, work: Work) -> float:
        start = self._now()
        work()
        return self._now() - start

    def interleaved(self, *sides: Work, rounds: int = 3, budget: float = 0) -> list[float]:
        """Each side's median seconds, after a warm-up: at least `rounds` calls, and more until `budget` is spent."""
        for side in sides:
            side()
        timings: list[list[float]] = []
        while len(timings) < rounds or sum(map(sum, timings)) < budget:
            timings.append([self.seconds(side) for side in sides])
        return [statistics.median(column) for column in zip(*timings, strict=True)]

    def _now(self) -> float:
        if self.device != "cpu":
            torch.accelerator.synchronize(self.device)
        return time.process_time() if self.cpu_time else time.perf_counter()


def peak_bytes(work: Work, device: str) -> int:
    """The most tensor memory that `work` holds at once, beyond what was held before."""
    if device != "cpu":
        torch.accelerator.reset_peak_memory_stats(device)
        before = torch.accelerator.memory_allocated(device)
        work()
        return torch.accelerator.max_memory_allocated(device) - before
    with profile(activities=[ProfilerActivity.CPU], profile_memory=True) as recording:
        work()
    changes = [event for event in recording.profiler.kineto_results.events() if event.name() == "[memory]"]
    return int(torch.tensor([event.nbytes() for event in sorted(changes, key=lambda e: e.start_ns())]).cumsum(0).max())

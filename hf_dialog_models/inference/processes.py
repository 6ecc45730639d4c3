"""Share the labelling among the processes of `accelerate launch`. Only the main one reads and writes."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

import pyarrow as pa
import torch
from accelerate import PartialState
from accelerate.utils import gather_object

from ..core.processes import close_group_at_exit


def join_processes() -> bool:
    """Whether this is the main one."""
    state = PartialState(cpu=not torch.accelerator.is_available())
    close_group_at_exit()
    return state.is_main_process


def label_on_all_processes(chunks: Iterable[pa.Table], label: Callable[[pa.Table], pa.Table]) -> Iterator[pa.Table]:
    """Deal out the main process's chunks, one to each process a round. The other processes pass no chunks.

    Chunks stay whole, so a model sees the same batches however many processes there are.
    """
    state, remaining = PartialState(), iter(chunks)
    while dealt := gather_object(list(islice(remaining, state.num_processes))):
        yield from gather_object([label(chunk) for chunk in dealt[state.process_index :][:1]])

"""Label the conversations of a file, a chunk at a time, on one process or several."""

import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Protocol

import torch
from accelerate import PartialState
from accelerate.utils import gather_object
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from ..core.processes import close_group_at_exit
from ..data.conversation import Conversation
from ..data.files import ReadOptions, open_conversations
from .output import Labelled, Results, check_output, needs_all_scores, open_writer

CHUNK_TURNS = 2_000
PLACES_IN_NOTICE = 3

Turns = list[dict[str, Any]]


class Labeller(Protocol):
    """A pipeline: dialogues in, one dict a turn out, holding `output_keys`."""

    @property
    def output_keys(self) -> list[str]: ...

    def __call__(self, dialogues: list[Turns], /, *, top_k: int | None) -> list[Turns]: ...


def annotate(
    source: str | Path,
    load_labellers: Callable[[], Sequence[Labeller]],
    output: Path | None = None,
    options: ReadOptions | None = None,
) -> None:
    """Label every turn of `source` and write the result to `output`, or else to standard output.

    `load_labellers` is called once the input and the output path have passed their checks. Under `accelerate launch`
    only the main process reads and writes; each process should load its labellers onto `PartialState().device`.
    """
    top_k = None if needs_all_scores(output) else 1
    state = PartialState(cpu=not torch.accelerator.is_available())
    close_group_at_exit()
    if not state.is_main_process:
        deque(label_on_all_processes([], partial(label_chunk, load_labellers(), top_k)), maxlen=0)
        return

    check_output(output, source)
    with open_conversations(source, options) as found, open_writer(output, found.paths) as write:
        labellers = load_labellers()
        labelled = label_on_all_processes(chunks(found), partial(label_chunk, labellers, top_k))
        with progress_bar() as progress:
            advance = partial(progress.advance, progress.add_task("Labelling turns", total=found.turn_count))
            keys = [key for labeller in labellers for key in labeller.output_keys]
            write(Results(Path(source).absolute().name, keys, found.extra_columns, with_notices(labelled, advance)))


def chunks(conversations: Iterable[Conversation]) -> Iterator[list[Conversation]]:
    """Whole conversations, about `CHUNK_TURNS` turns at a time."""
    chunk, turns = [], 0
    for conversation in conversations:
        chunk.append(conversation)
        turns += len(conversation.positions)
        if turns >= CHUNK_TURNS:
            yield chunk
            chunk, turns = [], 0
    if chunk:
        yield chunk


def label_on_all_processes(
    chunks: Iterable[list[Conversation]], label: Callable[[list[Conversation]], list[Labelled]]
) -> Iterator[Labelled]:
    """Deal out the main process's chunks, one to each process a round. The other processes pass no chunks.

    Chunks stay whole, so a model sees the same batches however many processes there are.
    """
    state, remaining = PartialState(), iter(chunks)
    while dealt := gather_object(list(islice(remaining, state.num_processes))):
        yield from gather_object(label(dealt[state.process_index]) if state.process_index < len(dealt) else [])


def label_chunk(labellers: Sequence[Labeller], top_k: int | None, chunk: list[Conversation]) -> list[Labelled]:
    dialogues = [to_turns(conversation) for conversation in chunk]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Only the start of", UserWarning)  # `with_notices` can name the places.
        answers = [labeller(dialogues, top_k=top_k) for labeller in labellers]
    return [
        Labelled(conversation, [merge(parts) for parts in zip(*versions, strict=True)])
        for conversation, *versions in zip(chunk, dialogues, *answers, strict=True)
    ]


def to_turns(conversation: Conversation) -> Turns:
    dialogue = conversation.dialogue
    turns = []
    for speaker, text, extras in zip(dialogue["speakers"], dialogue["utterances"], conversation.extras, strict=True):
        addressee = {} if extras.get("addressee") in (None, "") else {"addressee": str(extras["addressee"])}
        turns.append({"speaker": speaker, "text": text} | addressee)
    return turns


def merge(parts: Iterable[dict[str, Any]]) -> dict[str, Any]:
    return {key: value for part in parts for key, value in part.items()}


def progress_bar() -> Progress:
    # Rich lifts printed lines above its bar by moving them to the bar's stream, which must not happen to a pipe.
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    return Progress(*columns, console=Console(stderr=True), redirect_stdout=sys.stdout.isatty())


def with_notices(conversations: Iterable[Labelled], advance: Callable[[int], None]) -> Iterator[Labelled]:
    """Pass conversations through, moving the progress bar and ending with one notice about truncated turns."""
    truncated = 0
    places: list[str] = []
    for labelled in conversations:
        numbers = [number for number, turn in enumerate(labelled.turns) if turn.get("truncated")]
        truncated += len(numbers)
        places += [f"{labelled.id!r} turn {number}" for number in numbers[: PLACES_IN_NOTICE - len(places)]]
        advance(len(labelled.turns))
        yield labelled
    if truncated:
        count = "1 turn was" if truncated == 1 else f"{truncated:,} turns were"
        more = f" and {truncated - len(places):,} more" if truncated > len(places) else ""
        print(
            f"{count} longer than the model's window and labelled from the start only: {', '.join(places)}{more}.",
            file=sys.stderr,
        )

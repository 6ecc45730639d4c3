"""What one pass over a conversation saves: forecasts for every prefix, live turns, and very long conversations."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import torch

from hf_dialog_models import LiveConversation
from hf_dialog_models.inference.loading import load_pipeline

from .labelling import sample_dialogues
from .timing import Stopwatch, peak_bytes

LIVE_TURNS = 20


def prefixes(stopwatch: Stopwatch, count: int) -> dict[str, Any]:
    """The peer is the same pipeline, handed all the prefixes at once so that it batches them well."""
    forecast = load_pipeline("ceicg", torch.device(stopwatch.device))
    dialogues = [dialogue["utterances"] for dialogue in sample_dialogues("topical_chat", count)]
    each_prefix = [turns[:end] for turns in dialogues for end in range(1, len(turns) + 1)]
    torch.testing.assert_close(
        [turn["next_emotion_score"] for turn in forecast(dialogues[0])],
        [turns[-1]["next_emotion_score"] for turns in forecast(each_prefix[: len(dialogues[0])])],
        atol=1e-3,
        rtol=0,
    )
    ours, peer = stopwatch.interleaved(partial(forecast, dialogues), partial(forecast, each_prefix))
    return {"name": f"{len(each_prefix)} forecasts", "speedup": peer / ours, "ours_s": ours, "peer_s": peer}


def live(stopwatch: Stopwatch) -> Iterator[dict[str, Any]]:
    """Both conversations get the same new turns. The peer labels the shorter one again."""
    label = load_pipeline("mirer", torch.device(stopwatch.device))
    texts = one_conversation(2000 + LIVE_TURNS)
    conversations = {earlier: LiveConversation(label) for earlier in (200, 2000)}
    for earlier, conversation in conversations.items():
        for text in texts[:earlier]:
            conversation.add(text)

    def add_turns(conversation: LiveConversation) -> None:
        for text in texts[-LIVE_TURNS:]:
            conversation.add(text)

    sides = [partial(add_turns, conversation) for conversation in conversations.values()]
    peer, *totals = stopwatch.interleaved(partial(label, texts[:201]), *sides, rounds=5)
    for earlier, total in zip(conversations, totals, strict=True):
        ours = total / LIVE_TURNS
        yield {"name": f"after {earlier} turns", "speedup": peer / ours, "ours_ms": 1e3 * ours, "peer_ms": 1e3 * peer}


def length(stopwatch: Stopwatch) -> Iterator[dict[str, Any]]:
    """The long conversation is the short one ten times over, so that its turns are no longer or shorter."""
    texts = one_conversation(1000)
    for name in ("mirer", "ceicg"):
        read = load_pipeline(name, torch.device(stopwatch.device))
        sides = [partial(read, texts), partial(read, texts * 10)]
        short, long = stopwatch.interleaved(*sides, rounds=1)
        small, large = (peak_bytes(side, stopwatch.device) / 2**20 for side in sides)
        yield {
            "name": name,
            "time_ratio": long / short,
            "long_s": long,
            "memory_ratio": large / small,
            "long_mib": large,
        }


def one_conversation(turns: int) -> list[str]:
    return [text for dialogue in sample_dialogues("dailydialog", turns) for text in dialogue["utterances"]][:turns]

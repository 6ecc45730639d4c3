"""Pad processed dialogues into a batch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor

NO_LABEL = -100
PADDING = -1
LIST_PADDING = {"class_ids": NO_LABEL, "class_votes": 0, "own_class_ids": NO_LABEL, "knowledge_ids": PADDING}
LABEL_KEYS = {"labels", "class_ids", "class_votes", "own_class_ids", "task_key"}


@dataclass
class DialogueCollator:
    """Makes the tensors that the models' `forward` describes. Use it as a `Trainer`'s `data_collator`."""

    pad_token_id: int

    def __call__(self, dialogues: Sequence[Mapping[str, Any]]) -> dict[str, Tensor]:
        lengths = torch.tensor([len(dialogue["speaker_ids"]) for dialogue in dialogues])
        turn_mask = torch.arange(int(lengths.max())) < lengths.unsqueeze(1)

        def turns(key: str) -> list[Any]:
            return [turn for dialogue in dialogues for turn in dialogue[key]]

        def spread(values: Tensor, padding: int) -> Tensor:
            return values.new_full((*turn_mask.shape, *values.shape[1:]), padding).index_put_((turn_mask,), values)

        batch, present = {}, dialogues[0].keys()
        for key, padding in (("speaker_ids", PADDING), ("addressee_ids", PADDING), ("labels", NO_LABEL)):
            if key in present:
                batch[key] = spread(torch.from_numpy(np.array(turns(key), dtype=np.int64)), padding)
        for key, padding in LIST_PADDING.items():
            if key in present:  # Several lists a turn.
                lists, _ = pad_tokens(list(chain.from_iterable(turns(key))), padding)
                batch[key] = spread(lists.unflatten(0, (int(lengths.sum()), -1)), padding)
        if "task_key" in present:
            batch["task_key"] = torch.tensor([int(dialogue["task_key"]) for dialogue in dialogues])
        if "turn_vectors" in present:
            batch["turn_vectors"] = spread(torch.cat([torch.as_tensor(row["turn_vectors"]) for row in dialogues]), 0)
        else:
            input_ids, attention_mask = pad_tokens(turns("input_ids"), self.pad_token_id)
            batch |= {"input_ids": spread(input_ids, self.pad_token_id), "attention_mask": spread(attention_mask, 0)}
        return batch


def pad_tokens(texts: Sequence[Sequence[int]], padding: int) -> tuple[Tensor, Tensor]:
    """Token ids padded on the right, and their mask: (texts, tokens) each."""
    lengths = np.fromiter(map(len, texts), dtype=np.int64, count=len(texts))
    mask = np.arange(lengths.max()) < lengths[:, None]
    ids = np.full(mask.shape, padding, dtype=np.int64)
    ids[mask] = np.fromiter(chain.from_iterable(texts), dtype=np.int64, count=lengths.sum())
    return torch.from_numpy(ids), torch.from_numpy(mask).long()

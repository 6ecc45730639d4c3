"""Group items of similar length, so that little work is spent on padding."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor


def length_groups(lengths: Sequence[int] | Tensor, max_tokens: int) -> list[tuple[Tensor, int]]:
    """The indices and the width of each group, longest first.

    A group is padded to at most `max_tokens`, or holds one item. It ends early where padding would pass a sixteenth
    of that, which is about what one more call costs.
    """
    ordered, order = torch.as_tensor(lengths, device="cpu").sort(descending=True, stable=True)
    widths = ordered.numpy()
    groups, start = [], 0
    while start < len(widths):
        width = int(widths[start])
        padding = np.cumsum(width - widths[start : start + max(1, max_tokens // max(1, width))])
        size = int(np.searchsorted(padding, max_tokens // 16, side="right"))
        groups.append((order[start : start + size], width))
        start += size
    return groups

"""LSTMs on right-padded batches."""

import torch
from torch import Tensor, nn

from ..kernels.backends import autocasts_lstm


class Lstm(nn.LSTM):
    """(batch, steps, inputs) -> (batch, steps, size), in the weights' precision unless bf16 is native."""

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__(inputs, size, batch_first=True)

    def forward(self, states: Tensor) -> Tensor:  # type: ignore[override]
        states = states.to(self.get_parameter("weight_ih_l0").dtype)
        if autocasts_lstm(states.device):
            return super().forward(states)[0].to(states.dtype)
        with torch.autocast(states.device.type, enabled=False):
            return super().forward(states)[0]


class BiLstm(nn.Module):
    """A BiLSTM that padding cannot reach. Reversing each row in place is faster than packing, and exports to ONNX."""

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.forwards = Lstm(inputs, size // 2)
        self.backwards = Lstm(inputs, size // 2)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        """states: (batch, steps, inputs). mask: (batch, steps). Result: (batch, steps, size)."""
        batch, steps = mask.shape
        mirrored = (mask.sum(1, keepdim=True) - 1 - torch.arange(steps, device=mask.device)).clamp(min=0)
        mirrored = (mirrored + steps * torch.arange(batch, device=mask.device).unsqueeze(1)).flatten()

        def reverse(rows: Tensor) -> Tensor:
            return rows.flatten(0, 1).index_select(0, mirrored).view(rows.shape)

        return torch.cat([self.forwards(states), reverse(self.backwards(reverse(states)))], dim=-1)

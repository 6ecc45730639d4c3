"""Dialogue understanding (MIRER, 3.2): each turn in the light of its neighbours and speakers."""

from torch import Tensor, nn
from torch.nn.functional import avg_pool1d

from ..hgt import Graph, HgtLayer
from .configuration import MirerConfig
from .graphs import SPEAKER_RELATIONS

CNN_GROUPS = 3


class Understanding(nn.Module):
    def __init__(self, config: MirerConfig) -> None:
        super().__init__()
        size = config.hidden_size
        self.projection = nn.Linear(config.encoder_config.hidden_size, size)
        self.cnn = nn.ModuleList(CnnGroup(size, config.hlu_slope) for _ in range(CNN_GROUPS if config.use_cnn else 0))
        self.hgt = None
        if config.use_speaker_graph:
            self.hgt = HgtLayer(size, config.num_heads, 2, SPEAKER_RELATIONS, activation=False, gated=True)

    def forward(self, vectors: Tensor, turn_mask: Tensor, graph: Graph | None) -> Tensor:
        """Eq. 12. (dialogues, turns, encoder size) -> (dialogues, turns, size)."""
        states = self.projection(vectors)
        context = self.hgt(states, graph) if self.hgt is not None else states
        if not self.cnn:
            return context
        local, mask = states.transpose(1, 2), turn_mask.unsqueeze(1).to(states.dtype)
        for group in self.cnn:
            local = group(local, mask)
        return context + local.transpose(1, 2)


class CnnGroup(nn.Module):
    """Eq. 1-3, along the turns: (dialogues, size, turns) in and out."""

    def __init__(self, size: int, slope: float) -> None:
        super().__init__()
        self.convolution = nn.Conv1d(size, size, kernel_size=3, padding=1)
        self.slope = slope

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        convolved = self.convolution(states * mask) * mask
        real_share = avg_pool1d(mask, 3, stride=1, padding=1).clamp(min=1 / 3)
        return hlu(avg_pool1d(convolved, 3, stride=1, padding=1) / real_share, self.slope)


def hlu(x: Tensor, slope: float) -> Tensor:
    """The hyperbolic linear unit, Eq. 4."""
    negative = x.clamp(max=0)
    return x.relu() + slope * negative / (1 - negative)
